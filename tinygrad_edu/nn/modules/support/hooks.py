"""Functions that run each time a module does, or each time a gradient passes back through it."""

import warnings
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from tinygrad_edu._tensor import Tensor
from tinygrad_edu.core.base import Value, raw, wrap
from tinygrad_edu.core.recording.custom_nodes import JointNode, Label
from tinygrad_edu.core.recording.grad_mode import grad_enabled
from tinygrad_edu.core.recording.hooks import RemovableHandle

type Function = Callable[..., Any]
type Gradients = tuple[Tensor | None, ...]


@dataclass
class Hook:
    function: Function
    with_kwargs: bool = False
    always_call: bool = False

    def __call__(self, module: Any, args: Any, kwargs: Any, *output: Any) -> Any:
        given = (args, kwargs) if self.with_kwargs else (args,)
        return self.function(module, *given, *output)


class HasHooks:
    """The part of `Module` that keeps hooks and calls them."""

    forward: Function
    _hooks: dict[str, dict[int, Any]] | None = None

    def _add_hook(self, kind: str, hook: Function, prepend: bool) -> RemovableHandle:
        if self._hooks is None:
            self._hooks = defaultdict(dict)
        hooks = self._hooks[kind]
        handle = RemovableHandle(hooks, hook)
        if prepend:
            for earlier in list(hooks)[:-1]:
                hooks[earlier] = hooks.pop(earlier)
        return handle

    def _hooks_of(self, kind: str) -> list[Any]:
        return list(self._hooks[kind].values()) if self._hooks else []

    def register_forward_pre_hook(
        self, hook: Function, *, prepend: bool = False, with_kwargs: bool = False
    ) -> RemovableHandle:
        """Call ``hook(module, args)`` before `forward`. It may return other arguments."""
        return self._add_hook("before forward", Hook(hook, with_kwargs), prepend)

    def register_forward_hook(
        self,
        hook: Function,
        *,
        prepend: bool = False,
        with_kwargs: bool = False,
        always_call: bool = False,
    ) -> RemovableHandle:
        """Call ``hook(module, args, output)`` after `forward`. It may return another output.

        >>> layer = nn.Linear(4, 3)
        >>> with layer.register_forward_hook(lambda module, args, output: print(output.shape)):
        ...     y = layer(tg.ones(8, 4))
        torch.Size([8, 3])
        """
        return self._add_hook("forward", Hook(hook, with_kwargs, always_call), prepend)

    def register_full_backward_pre_hook(
        self, hook: Function, prepend: bool = False
    ) -> RemovableHandle:
        """Call ``hook(module, grad_output)`` when backward arrives. It may return another."""
        return self._add_hook("before backward", hook, prepend)

    def register_full_backward_hook(self, hook: Function, prepend: bool = False) -> RemovableHandle:
        """Call ``hook(module, grad_input, grad_output)``. It may return another `grad_input`."""
        return self._add_hook("backward", hook, prepend)

    def register_backward_hook(self, hook: Function) -> RemovableHandle:
        """The old spelling of `register_full_backward_hook`."""
        warnings.warn(
            "register_backward_hook is an old spelling. Here it is register_full_backward_hook, "
            "so grad_input belongs to the module's inputs, not to those of its last operation.",
            FutureWarning,
            stacklevel=2,
        )
        return self.register_full_backward_hook(hook)

    def _forward_with_hooks(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        for hook in self._hooks_of("before forward"):
            if (changed := hook(self, args, kwargs)) is not None:
                args, kwargs = changed if hook.with_kwargs else (_as_tuple(changed), kwargs)
        watch = None
        if grad_enabled.on and (self._hooks_of("before backward") or self._hooks_of("backward")):
            watch = _BackwardWatch(self, args)
            args = watch.args
        try:
            output = self.forward(*args, **kwargs)
        except Exception:
            for hook in self._hooks_of("forward"):
                if hook.always_call:
                    hook(self, args, kwargs, None)
            raise
        for hook in self._hooks_of("forward"):
            if (changed := hook(self, args, kwargs, output)) is not None:
                output = changed
        return output if watch is None else watch.around(output)


class _BackwardWatch:
    """Puts a node before and after one call of a module, from which its backward hooks run."""

    def __init__(self, module: HasHooks, args: tuple[Any, ...]) -> None:
        self.module, self.inputs = module, len(args)
        self.inputs_need_grad = any(map(_needs_grad, args))
        self.grad_output: Gradients = ()
        self.args = _intercept(args, self._at_inputs)

    def around(self, output: Any) -> Any:
        self.args = ()  # or the graph would hold its own tensors, and never be freed
        watched = _intercept(_as_tuple(output), self._at_outputs)
        if not isinstance(output, tuple):
            return watched[0]
        return watched if type(output) is tuple else type(output)(*watched)

    def _at_outputs(self, gradients: Gradients) -> Gradients:
        for hook in self.module._hooks_of("before backward"):
            gradients = _replaced(gradients, hook(self.module, gradients))
        self.grad_output = gradients
        if not self.inputs_need_grad:  # backward will never get as far as the inputs
            self._at_inputs((None,) * self.inputs)
        return gradients

    def _at_inputs(self, gradients: Gradients) -> Gradients:
        grad_output, self.grad_output = self.grad_output, ()
        # A second derivative can reach the inputs without having passed the outputs.
        for hook in self.module._hooks_of("backward") if grad_output else []:
            gradients = _replaced(gradients, hook(self.module, gradients, grad_output))
        return gradients


def _intercept(
    values: tuple[Any, ...], on_gradients: Callable[[Gradients], Gradients]
) -> tuple[Any, ...]:
    """Copies of the values, whose gradients pass through `on_gradients` on their way back."""

    def pull_back(grads: list[Value]) -> list[Value]:
        shown = (g if g is None or isinstance(g, Tensor) else wrap(np.array(g)) for g in grads)
        passed_on = on_gradients(tuple(shown))
        return list(passed_on if grad_enabled.on else map(raw, passed_on))

    copies = [value.clone() if _needs_grad(value) else None for value in values]
    if any(copy is not None for copy in copies):
        label = Label("backward_hook", [f"x{i}" for i in range(len(values))], "hook({grad})")
        JointNode(label, values, copies, pull_back)
    return tuple(old if new is None else new for old, new in zip(values, copies, strict=True))


def _replaced(gradients: Gradients, replacement: Gradients | None) -> Gradients:
    if replacement is None:
        return gradients
    if isinstance(replacement, Tensor) or len(replacement) != len(gradients):
        raise RuntimeError(f"This backward hook must return None or a tuple of {len(gradients)}.")
    return tuple(replacement)


def _needs_grad(value: Any) -> bool:
    return isinstance(value, Tensor) and value.requires_grad


def _as_tuple(value: Any) -> tuple[Any, ...]:
    return value if isinstance(value, tuple) else (value,)
