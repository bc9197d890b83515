"""The warning, and how it comes to point at the user's line."""

import linecache
import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from tinygrad_edu.core.observers.provenance import Place, line_of, user_place


class MistakeWarning(UserWarning):
    """The program runs, but almost surely does not do what was meant. `kind` names the mistake."""

    __module__ = "tinygrad_edu"
    kind = ""


_registries: dict[tuple[str, str, int], dict[Any, Any]] = {}
_held: ContextVar[dict[str, str | None] | None] = ContextVar("held", default=None)


def warn(kind: str, message: str, place: Place | None = None) -> None:
    """Warn at a line. Python's filters decide whether it shows; by default it does so once."""
    line = line_of(place or user_place())
    if (held := _held.get()) is not None and kind in held:
        held[kind] = held[kind] or f"{message} ({line})"
        return
    if line.text and not linecache.getline(line.path, line.number):
        message += f"\n  {line.text.strip()}"  # Python shows no line under a warning at its prompt
    key = kind, line.path, line.number
    registry = _registries.setdefault(key, {})
    if len(registry) > 1:  # Python tells warnings apart by their text, and ours holds numbers
        seen = message, MistakeWarning, line.number
        registry = _registries[key] = {"version": registry.get("version"), seen: True}
    warning = MistakeWarning(message)
    warning.kind = kind
    module = os.path.splitext(os.path.basename(line.path))[0]
    warnings.warn_explicit(warning, MistakeWarning, line.path, line.number, module, registry)


@contextmanager
def holding_back(held: dict[str, str | None]) -> Iterator[None]:
    """Inside the block, the first message of each kind that is a key of `held` goes there."""
    token = _held.set(held)
    try:
        yield
    finally:
        _held.reset(token)
