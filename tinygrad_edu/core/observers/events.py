"""Moments that higher floors can listen for, so that the engine need not know about them."""

from collections.abc import Callable, Mapping
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any, Protocol

from tinygrad_edu.core.recording.switches import Switch, Switched

if TYPE_CHECKING:
    from tinygrad_edu._tensor import Tensor
    from tinygrad_edu.core.primitive import Primitive

before_backward: list[Callable[[list[Tensor], dict[Any, Any]], None]] = []
"""Called with the tensors that `backward` starts from, and the gradient that each starts with."""

after_backward: list[Callable[[list[Tensor], dict[Any, Any]], None]] = []
"""Called with the same tensors, and the gradient that reached each leaf."""

accumulating: list[Callable[[Tensor], None]] = []
"""Called with a leaf, just before backward adds to a gradient that it has already."""

bad_number: list[Callable[[], None]] = []
"""Called when a derivative rule divides by zero, overflows, or makes a NaN."""

loss_broadcasts: list[Callable[[str, Tensor, Tensor], None]] = []
"""Called with a loss's name, input and target, if those broadcast to more than either."""

weighted_mean: list[Callable[[Tensor], None]] = []
"""Called with the labels of a loss that divides by the sum of their class weights."""

graph_cut: list[Callable[[Tensor, str], None]] = []
"""Called with a tensor whose value goes on without its history, and how, such as ".item()"."""

model_called: list[Callable[[Any, tuple[Any, ...], Any], None]] = []
"""Called with a module that was called from outside any other, its arguments and its result."""

nothing_loaded: list[Callable[[Any, Mapping[str, Any]], None]] = []
"""Called with a module and a state_dict that it was given to load, if they share no key."""

optimizer_made: list[Callable[[Any], None]] = []
before_step: list[Callable[[Any], None]] = []
"""Both are called with the optimizer."""

is_muted = Switch(False)
"""On while listeners should let everything pass, as when the package runs a model for itself."""


def muted() -> Switched:
    return Switched(is_muted, True)


class Tracer(Protocol):
    """Sees every computation on tensors, as the compiler must."""

    def computed(self, primitive: Primitive, args: tuple[Any, ...], result: Tensor) -> None: ...

    def read(self, tensor: Any) -> None: ...


current_tracer: ContextVar[Tracer | None] = ContextVar("tracer", default=None)
