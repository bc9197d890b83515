"""Whether operations are being recorded. Each thread has its own answer."""

import functools
import inspect
from collections.abc import Callable, Generator
from typing import Any, cast

from tinygrad_edu.core.recording.switches import Switch, Switched, SwitchedAtOnce

grad_enabled = Switch(True)


def is_grad_enabled() -> bool:
    """Whether operations on tensors that require a gradient are being recorded."""
    return grad_enabled.on


class _GradMode(Switched):
    """Sets the mode inside a `with` block, or inside each call of a decorated function."""

    def __new__(cls, *args: Any, **kwargs: Any) -> Any:
        if args and callable(args[0]):  # used as `@no_grad`, without the brackets
            return cls()(args[0])  # type: ignore[call-arg]
        return super().__new__(cls)

    def __init__(self, mode: bool) -> None:
        super().__init__(grad_enabled, mode)

    def __call__[Function: Callable[..., Any]](self, function: Function) -> Function:
        def call(*args: Any, **kwargs: Any) -> Any:
            with _GradMode(self.mode):
                return function(*args, **kwargs)

        def generate(*args: Any, **kwargs: Any) -> Generator[Any, Any, Any]:
            # The mode holds while the generator runs, and not while its caller does.
            generator = function(*args, **kwargs)
            resume, message = generator.send, None
            while True:
                try:
                    with _GradMode(self.mode):
                        item = resume(message)
                except StopIteration as stop:
                    return stop.value
                try:
                    resume, message = generator.send, (yield item)
                except BaseException as error:
                    resume, message = generator.throw, error

        wrapper = generate if inspect.isgeneratorfunction(function) else call
        return cast(Function, functools.wraps(function)(wrapper))


class no_grad(_GradMode):
    """Record nothing: for evaluation, and for changing weights by hand.

    >>> w = tg.ones(2, requires_grad=True)
    >>> with tg.no_grad():
    ...     (w * 2).requires_grad
    False
    """

    def __init__(self) -> None:
        super().__init__(False)


class enable_grad(_GradMode):
    """Record again inside `no_grad`."""

    def __init__(self) -> None:
        super().__init__(True)


class inference_mode(_GradMode):
    """The same as `no_grad` here. In PyTorch it is a stricter and faster form of it."""

    def __init__(self, mode: bool = True) -> None:
        super().__init__(not mode)


class set_grad_enabled(_GradMode, SwitchedAtOnce):
    """Switch recording on or off, for a `with` block or, called alone, from here on."""

    def __init__(self, mode: bool) -> None:
        super().__init__(bool(mode))

    def __call__[Function: Callable[..., Any]](self, function: Function) -> Function:
        self.__exit__()
        return super().__call__(function)
