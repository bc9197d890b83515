"""Remember where a value lost its history, so that an error can point to that line."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from tinygrad_edu.core import events
from tinygrad_edu.core.base import TensorBase
from tinygrad_edu.core.grad_mode import grad_enabled
from tinygrad_edu.core.provenance import Cut, current_scope, user_place

if TYPE_CHECKING:
    from tinygrad_edu.core.primitive import Primitive


def cut_from(tensor: Any, how: str) -> Cut | None:
    """Note that the value of `tensor` goes on without its history."""
    if not tensor._requires_grad:
        return tensor._cut  # type: ignore[no-any-return]
    if how == ".detach()":  # the result shares the version
        tensor._version.cut_by = how
    for listener in events.graph_cut:
        listener(tensor, how)
    return how, user_place()


def pass_on_cut(primitive: Primitive, args: tuple[Any, ...], result: TensorBase) -> None:
    """Give a result with no history the cut of an input, or else the one that it makes itself."""
    for arg in args:
        if isinstance(arg, TensorBase):
            if not arg._requires_grad:
                result._cut = result._cut or arg._cut
            elif grad_enabled.get():
                result._cut = cut_from(arg, primitive.name)
            elif result._cut is None:
                scope = current_scope.get()
                result._cut = "no_grad", (scope and scope[2]) or user_place()
    if result._cut is not None:
        result._version.cut_by = result._cut[0]
