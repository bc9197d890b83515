"""What a graph keeps so that it can be drawn later: small arrays, and a trace of large ones."""

import weakref

import numpy as np

from tinygrad_edu.core.base import Array, Shape, TensorBase, Value

SMALL = 16384
"""Values and gradients of up to this many elements stay on their node."""


class Dropped:
    """Stands in for a large array, which can still be found while something else holds it."""

    __slots__ = ("dtype", "find", "shape", "square_sum")

    def __init__(self, array: Array, square_sum: float | None = None) -> None:
        self.shape: Shape = array.shape
        self.dtype = array.dtype
        self.find = weakref.ref(array)
        self.square_sum = square_sum


def for_drawings(grad: Value) -> Value:
    """A small gradient is kept. Of a large one, only its size is."""
    if type(grad) is not np.ndarray:
        return for_drawings(grad._array) if isinstance(grad, TensorBase) else grad
    if grad.size <= SMALL:
        return grad
    flat = grad.ravel(order="K")
    return Dropped(grad, float(flat @ flat))
