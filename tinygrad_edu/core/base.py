"""What a tensor holds. The `Tensor` class adds the methods, several floors up."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import count
from typing import TYPE_CHECKING, Any, ClassVar

from numpy.typing import NDArray

from tinygrad_edu.core.observers.events import current_tracer

if TYPE_CHECKING:
    from tinygrad_edu._tensor import Tensor as Tensor
    from tinygrad_edu.core.node import Node
    from tinygrad_edu.core.observers.provenance import Cut, Place
    from tinygrad_edu.core.recording.views import View
else:  # The real class is built on this file. Until then, annotations use this name for it.
    type Tensor = TensorBase._public_class

type Array = NDArray[Any]
type Shape = tuple[int, ...]
type Value = Any
"""An array or a tensor. Code written for values computes on arrays, and records on tensors."""

type Hooks = dict[int, Callable[..., Any]]

tick = count(1).__next__
"""One clock for operations and writes, so that we can tell which came first."""


class Version:
    """When a block of memory was last written. All tensors that view the block share one."""

    written_at = 0
    written_from: Place | None = None
    # A write through `.data` hides from backward, as in PyTorch, but not from a drawing.
    touched_at = assigned_at = 0  # the second is when `.data =` put this memory in place
    touched_from: Place | None = None
    hides_from: Version | None = None
    cut_by: str | None = None  # what took this value out of a graph, for drawings

    def mark_written(self, place: Place | None) -> None:
        self.written_at = self.touched_at = tick()
        self.written_from = self.touched_from = place
        if self.hides_from is not None:
            self.hides_from.touched_at, self.hides_from.touched_from = self.touched_at, place

    def changed_since(self, moment: int) -> bool:
        """Whether any write came after `moment`, through `.data` or not."""
        return (self.hides_from or self).touched_at > moment


@dataclass(slots=True)
class Received:
    """The gradient that the latest backward pass brought to a leaf, for drawings and checks."""

    moment: int
    grad: Any


class TensorBase:
    """An array, and where it stands in the computation graph."""

    _array: Array
    _version: Version
    _requires_grad = False
    _node: Node | None = None  # the operation that made it; a leaf has none
    _view: View | None = None  # set if it looks into another tensor's memory
    _grad: Tensor | None = None
    _hooks: Hooks | None = None
    _received: Received | None = None
    _cut: Cut | None = None  # where it, or what it was computed from, lost its history

    _public_class: ClassVar[type[Tensor]]

    def __init_subclass__(cls) -> None:
        # This is how the floors below `Tensor` make one without importing it.
        if not hasattr(TensorBase, "_public_class"):
            TensorBase._public_class = cls  # type: ignore[assignment]


def wrap(array: Array, version: Version | None = None, node: Node | None = None) -> Tensor:
    """Make a tensor around `array`, without copying it."""
    tensor = object.__new__(TensorBase._public_class)
    tensor._array = array
    tensor._version = version or Version()
    tensor._node, tensor._requires_grad, tensor._view = node, node is not None, None
    return tensor


def read(tensor: TensorBase) -> Array:
    """Hand a tensor's numbers to Python. No gradient can follow them from here."""
    if tracer := current_tracer.get():
        tracer.read(tensor)
    return tensor._array


def raw(value: Value) -> Any:
    """The array behind a value, for a look at its shape or dtype."""
    return value._array if isinstance(value, TensorBase) else value
