"""Whether operations are being recorded. Each thread has its own answer."""

import functools
import inspect
from collections.abc import Callable, Generator
from contextvars import ContextVar
from typing import Any, cast

grad_enabled: ContextVar[bool] = ContextVar("grad_enabled", default=True)


def is_grad_enabled() -> bool:
    """Whether operations on tensors that require a gradient are being recorded."""
    return grad_enabled.get()


class _GradMode:
    """Sets the mode inside a `with` block, or inside each call of a decorated function."""

    mode: bool

    def __new__(cls, *args: Any, **kwargs: Any) -> Any:
        if args and callable(args[0]):  # used as `@no_grad`, without the brackets
            return cls()(args[0])  # type: ignore[call-arg]
        return super().__new__(cls)

    def __init__(self, mode: bool) -> None:
        self.mode = mode
        self.outer_modes: list[bool] = []

    def __enter__(self) -> None:
        self.outer_modes.append(grad_enabled.get())
        grad_enabled.set(self.mode)

    def __exit__(self, *_: object) -> None:
        grad_enabled.set(self.outer_modes.pop())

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


class set_grad_enabled(_GradMode):
    """Switch recording on or off, for a `with` block or, called alone, from here on."""

    def __init__(self, mode: bool) -> None:
        super().__init__(bool(mode))
        super().__enter__()

    def __enter__(self) -> None:
        pass

    def __call__[Function: Callable[..., Any]](self, function: Function) -> Function:
        self.__exit__()
        return super().__call__(function)
