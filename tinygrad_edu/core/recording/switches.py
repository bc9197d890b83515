"""A switch that each thread has for itself, and the `with` block that sets it.

A context variable would not do: a notebook runs each cell in a context of its own.
"""

import threading
import weakref
from collections.abc import Callable
from functools import partial
from typing import Any


class Switch(threading.local):
    def __init__(self, on: bool) -> None:
        self.on = on


class _SafeFromCtrlC:
    """Python can raise Ctrl-C on its way into `__exit__`, before the first line there has run.

    The `with` statement then drops the method that it looked up, and that restores the switch.
    """

    def __init__(self, method: Callable[..., None]) -> None:
        self.method = method

    def __get__(self, block: Switched | None, owner: type) -> Callable[..., None]:
        if block is None:
            return self.method
        leave, switch = partial(self.method, block), block.switch
        block.mode_outside = switch.on
        block.guard = weakref.ref(leave, lambda _: setattr(switch, "on", block.mode_outside))
        return leave


class Switched:
    """Sets a switch inside a `with` block."""

    guard: object = None
    mode_outside: bool

    def __init__(self, switch: Switch, mode: bool) -> None:
        self.switch, self.mode = switch, mode
        self.outer_modes: list[bool] = []

    def __enter__(self) -> None:
        self.outer_modes.append(self.switch.on)
        self.switch.on = self.mode

    @_SafeFromCtrlC
    def __exit__(self, *_: Any) -> None:
        self.switch.on = self.outer_modes[-1]
        self.guard = None
        self.outer_modes.pop()


class SwitchedAtOnce(Switched):
    """Sets a switch from here on. Used in a `with` statement, it does so only for that block."""

    def __init__(self, switch: Switch, mode: bool) -> None:
        super().__init__(switch, mode)
        super().__enter__()

    def __enter__(self) -> None:
        self.mode_outside = self.outer_modes[-1]
