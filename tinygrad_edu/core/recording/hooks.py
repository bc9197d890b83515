"""Functions that users attach to tensors and modules."""

from collections.abc import Callable
from typing import Any

import numpy as np

from tinygrad_edu.core.base import Hooks, TensorBase, Value, raw, tick, wrap


class RemovableHandle:
    """Detaches a hook: call `remove()`, or use it in a `with` block."""

    def __init__(self, hooks: Hooks, hook: Callable[..., Any]) -> None:
        self.hooks, self.id = hooks, tick()
        hooks[self.id] = hook

    def remove(self) -> None:
        self.hooks.pop(self.id, None)

    def __enter__(self) -> RemovableHandle:
        return self

    def __exit__(self, *_: object) -> None:
        self.remove()


def run_gradient_hooks(hooks: Hooks, grad: Value) -> Value:
    """Show a gradient to each hook. One that returns a tensor replaces it."""
    recording = isinstance(grad, TensorBase)
    tensor = grad if recording else wrap(np.array(grad))
    for hook in list(hooks.values()):
        replacement = hook(tensor)
        if replacement is None:
            continue
        if not isinstance(replacement, TensorBase):
            raise TypeError(f"A hook returns a tensor or None, not {type(replacement).__name__}.")
        new, old = replacement._array, raw(grad)
        if (new.shape, new.dtype) != (old.shape, old.dtype):
            raise RuntimeError(
                f"A hook turned a gradient of {old.dtype} {list(old.shape)} into "
                f"{new.dtype} {list(new.shape)}. It must keep the shape and the dtype."
            )
        tensor = replacement
    return tensor if recording else tensor._array.copy()
