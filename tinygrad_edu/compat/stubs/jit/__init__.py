"""What other packages ask of `torch.jit`. Nothing here is ever compiled to TorchScript."""

from collections.abc import Callable
from typing import Any

from tinygrad_edu.core.messages.missing import explain_missing_names, refusing
from tinygrad_edu.nn import Module

__all__ = ["ScriptModule", "export", "ignore", "is_scripting", "is_tracing", "unused"]


class ScriptModule(Module):
    """The type of a TorchScript model. It is here for `isinstance`, which is never true."""

    __init__ = refusing("jit.ScriptModule")


def is_scripting() -> bool:
    """Whether TorchScript is running this code: never."""
    return False


def unused[Function](fn: Function) -> Function:
    """A decorator that tells TorchScript how to treat a function. Here it changes nothing."""
    return fn


def ignore(drop: Callable[..., Any] | bool = False, **kwargs: Any) -> Callable[..., Any]:
    """Like `unused`, and it may be written with brackets."""
    return drop if callable(drop) else unused


is_tracing = is_scripting
export = unused

explain_missing_names(__name__)
