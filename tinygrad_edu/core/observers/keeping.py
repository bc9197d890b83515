"""What a graph keeps so that it can be drawn later: small arrays, and a trace of large ones.

Backward needs only some of a node's values. The others share one budget, newest graphs first.
"""

import math
import threading
import weakref
from typing import TYPE_CHECKING

import numpy as np

from tinygrad_edu.core.base import Array, Shape, TensorBase, Value

if TYPE_CHECKING:
    from tinygrad_edu.core.node import Node

SMALL = 16384
"""Values and gradients of up to this many elements stay on their node, while the budget lasts."""

TINY = 256
"""An array of up to this many elements takes no more memory than its node, so it always stays."""

BUDGET = 64 * 2**20
"""In bytes."""


class Dropped:
    """Stands in for a large array, which can still be found while something else holds it."""

    __slots__ = ("dtype", "find", "rms", "shape")

    def __init__(self, array: Array, rms: float | None = None) -> None:
        self.shape: Shape = array.shape
        self.dtype = array.dtype
        self.find = weakref.ref(array)
        self.rms = rms


def for_drawings(grad: Value, limit: int = SMALL) -> Value:
    """A small gradient is kept. Of a large one, only its root mean square is."""
    if type(grad) is not np.ndarray:
        return for_drawings(grad._array, limit) if isinstance(grad, TensorBase) else grad
    return grad if grad.size <= limit else Dropped(grad, rms_of(grad))


def rms_of(array: Array) -> float:
    flat = array.ravel(order="K")
    squares = float(np.vdot(flat, flat))
    if not 1e-25 < squares < 1e30 or flat.itemsize < 4:  # the squares left the dtype's range
        wide = flat.astype(np.float64)
        largest = float(np.abs(wide).max(initial=0))
        if not 0 < largest < np.inf:
            return largest
        return largest * math.sqrt(np.square(wide / largest).mean())
    return math.sqrt(squares / flat.size)


class _Budget:
    """Most graphs are freed within a step. So the nodes that live on are counted only at times."""

    def __init__(self) -> None:
        self.new: list[weakref.ref[Node]] = []
        self.counted: list[tuple[weakref.ref[Node], int]] = []  # with their bytes, oldest first
        self.elements_to_next_count = 0
        self.lock = threading.Lock()

    def admit(self, node: Node, elements: int) -> None:
        self.new.append(weakref.ref(node))
        self.elements_to_next_count -= elements
        if self.elements_to_next_count < 0 and self.lock.acquire(blocking=False):
            try:
                self._enforce()
            finally:
                self.lock.release()

    def _enforce(self) -> None:
        new, self.new, self.elements_to_next_count = self.new, [], BUDGET // 64
        counted = [entry for entry in self.counted if entry[0]() is not None]
        counted += [(ref, _bytes_of(node)) for ref in new if (node := ref()) is not None]
        excess, oldest = sum(size for _, size in counted) - BUDGET, 0
        while excess > 0:
            ref, size = counted[oldest]
            if (node := ref()) is not None:
                node.keep_at_most(TINY)
            excess, oldest = excess - size, oldest + 1
        self.counted = counted[oldest:]


def _bytes_of(node: Node) -> int:
    """An input with an edge is counted where it was made. The result has a gradient too."""
    elsewhere = {edge.position for edge in node.edges}
    own = [value for slot, value in enumerate(node.values) if slot not in elsewhere]
    arrays = [value for value in (*own, node.values[-1]) if isinstance(value, np.ndarray)]
    return sum(array.nbytes for array in arrays if array.size <= SMALL)


budget = _Budget()
