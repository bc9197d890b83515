"""A view looks into another tensor's memory, so a write to either changes the history of both."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from tinygrad_edu.core.base import Tensor, TensorBase, Value
from tinygrad_edu.core.recording.grad_mode import enable_grad, grad_enabled

if TYPE_CHECKING:
    from tinygrad_edu.core.primitive import Primitive


class View:
    """The tensor that owns the memory, and the operations that lead from it to the view."""

    __slots__ = ("base", "base_node", "earlier", "options", "primitive")

    def __init__(self, source: Tensor, primitive: Primitive, options: tuple[Any, ...]) -> None:
        self.earlier: View | None = source._view
        self.base: Tensor = source if self.earlier is None else self.earlier.base
        self.base_node = self.base._node
        self.primitive, self.options = primitive, options

    def replay(self, value: Value, run: Callable[..., Value]) -> Value:
        """Take the same view of another value, with `run(primitive, value, *options)`."""
        steps = []
        step: View | None = self
        while step is not None:
            steps.append(step)
            step = step.earlier
        for step in reversed(steps):
            value = run(step.primitive, value, *step.options)
        return value

    def catch_up(self, view: TensorBase, run: Callable[..., Value]) -> None:
        """If a write has given the base a new history, derive the view's from it again."""
        while self.base._view is not None:  # it was reshaped in place, and is a view itself now
            self.base = self.base._view.base
        if self.base._node is not self.base_node:
            self.base_node = self.base._node
            with enable_grad():
                rebind(view, self.replay(self.base, run))


def link_view(result: Tensor, primitive: Primitive, args: tuple[Any, ...]) -> None:
    """Tie the result of a view operation to its input, unless NumPy had to copy."""
    source = args[0]
    if not np.may_share_memory(result._array, source._array) and result._array.size:
        return
    result._version = source._version
    if source._requires_grad and not grad_enabled.on:
        # As in PyTorch. It is a leaf, so no recorded write can get at the base behind its back.
        result._requires_grad = True
    else:
        result._view = View(source, primitive, args[1:])


def rebind(tensor: TensorBase, result: TensorBase) -> None:
    """Give `tensor` the history of `result`."""
    old, new = tensor._node, result._node
    if old is not None and new is not None and old.retained_by is not None:
        new.retained_by, old.retained_by = old.retained_by, None
    tensor._node, tensor._requires_grad = new, new is not None
