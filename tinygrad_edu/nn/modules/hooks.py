"""Functions that run each time a module does."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from typing import Any

from tinygrad_edu.core.base import Hooks
from tinygrad_edu.core.hooks import RemovableHandle


class HasHooks:
    """The part of `Module` that keeps hooks and calls them."""

    forward: Callable[..., Any]
    _hooks: dict[str, Hooks] | None = None

    def _add_hook(self, kind: str, hook: Callable[..., Any]) -> RemovableHandle:
        if self._hooks is None:
            self._hooks = defaultdict(dict)
        return RemovableHandle(self._hooks[kind], hook)

    def register_forward_hook(self, hook: Callable[..., Any]) -> RemovableHandle:
        """Call ``hook(module, args, output)`` after `forward`. It may return another output."""
        return self._add_hook("forward", hook)

    def _forward_with_hooks(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        assert self._hooks is not None
        output = self.forward(*args, **kwargs)
        for hook in list(self._hooks["forward"].values()):
            replacement = hook(self, args, output)
            output = output if replacement is None else replacement
        return output
