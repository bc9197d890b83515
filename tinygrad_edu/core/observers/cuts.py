"""Remember where a value lost its history, so that an error can point to that line."""

from typing import TYPE_CHECKING, Any

from tinygrad_edu.core.base import TensorBase
from tinygrad_edu.core.observers import events
from tinygrad_edu.core.observers.provenance import Cut, current_scope, place_within, user_place
from tinygrad_edu.core.recording.grad_mode import grad_enabled

if TYPE_CHECKING:
    from tinygrad_edu.core.primitive import Primitive


def report_cut(tensor: Any, how: str) -> None:
    """Tell the listeners that a value goes on without its history."""
    for listener in events.graph_cut if tensor._requires_grad else ():
        listener(tensor, how)


def cut_from(tensor: Any, how: str) -> Cut | None:
    """The same, for a value that goes into another tensor. Returns the cut for that one."""
    if not tensor._requires_grad:
        return tensor._cut  # type: ignore[no-any-return]
    if how == ".detach()":  # the result shares the version
        tensor._version.cut_by = how
    report_cut(tensor, how)
    return Cut(how, user_place())


def pass_on_cut(primitive: Primitive, args: tuple[Any, ...], result: TensorBase) -> None:
    """Give a result with no history the cut of an input, or else the one that it makes itself."""
    for arg in args:
        if isinstance(arg, TensorBase):
            if not arg._requires_grad:
                result._cut = result._cut or arg._cut
            elif grad_enabled.on:
                result._cut = cut_from(arg, primitive.name)
            elif result._cut is None:
                result._cut = Cut("no_grad", place_within(current_scope.get()))
    if result._cut is not None:
        result._version.cut_by = result._cut.how
