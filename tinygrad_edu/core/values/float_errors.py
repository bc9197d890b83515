"""What NumPy does on an overflow, a division by zero or a NaN. Left alone, it prints a warning.

Today it keeps that setting in a context variable. Setting the variable ourselves is several times
cheaper than `with np.errstate(...)`, which matters for something that every operation does. NumPy
does not promise the variable, so we try it first, and use `np.errstate` if it does not work.
"""

from collections.abc import Callable
from contextvars import Context, ContextVar, copy_context
from typing import Any, Self

import numpy as np

from tinygrad_edu.core.observers import events


def _report(*_: object) -> None:
    for listener in events.bad_number:
        listener()


def _context_with(settings: dict[str, Any]) -> Context | None:
    """A context whose one variable gives NumPy these settings, if there is such a thing."""

    def capture() -> Context:
        with np.errstate(**settings):
            return copy_context()

    context = Context().run(capture)
    works = len(context) == 1 and context.run(np.geterr)["over"] == settings["all"]
    return context if works else None


class _ByErrstate:
    """What we ask of a context and of its variable, done the slow and public way."""

    def copy(self) -> Self:
        return self

    def run(self, function: Callable[..., Any], *args: Any) -> Any:
        with np.errstate(all="ignore"):
            return function(*args)

    def set(self, settings: dict[str, Any]) -> Any:
        state = np.errstate(**settings)
        state.__enter__()
        return state

    def reset(self, state: Any) -> None:
        state.__exit__(None, None, None)


QUIET: Context | _ByErrstate = _context_with({"all": "ignore"}) or _ByErrstate()
"""In a copy of this context, 1/0 is quietly inf, as in PyTorch."""

# In a backward pass, the listeners hear of it instead: `numpy_setting.set(REPORTING)`.
numpy_setting: ContextVar[Any] | _ByErrstate = _ByErrstate()
REPORTING: Any = {"all": "call", "under": "ignore", "call": _report}
if _reporting := _context_with(REPORTING):
    ((numpy_setting, REPORTING),) = _reporting.items()
