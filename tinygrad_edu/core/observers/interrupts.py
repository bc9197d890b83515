"""Make Ctrl-C wait for a moment, where it would leave something half done.

It waits inside ``with held:``, while a library is being imported, and in a finalizer, where Python
would drop it. A second Ctrl-C never waits.
"""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from types import FrameType, ModuleType
from typing import Any


class _Held(threading.local):
    depth = 0
    waiting: Any = None  # the function that delivers a Ctrl-C which has come
    is_watching = False
    delivered = 0  # how many have been

    def __enter__(self) -> None:
        self.depth += 1

    def __exit__(self, *_: object) -> None:
        self.depth -= 1
        if self.waiting and not self.depth:
            self.waiting()


held = _Held()


@contextmanager
def watching() -> Iterator[None]:
    """Ctrl-C can be held inside this block. Only the main thread ever gets one."""
    usual = signal.getsignal(signal.SIGINT)
    is_main = threading.current_thread() is threading.main_thread()
    if held.is_watching or not is_main or not callable(usual):
        yield
        return
    fragile_outside = _fragile_calls(sys._getframe())

    def deliver() -> None:
        held.waiting, held.delivered = None, held.delivered + 1
        usual(signal.SIGINT, None)

    def on_signal(_: int, frame: FrameType | None) -> None:
        if held.waiting or not (held.depth or _fragile_calls(frame) > fragile_outside):
            deliver()
        else:
            held.waiting = deliver

    try:
        held.is_watching, held.depth = True, 0
        signal.signal(signal.SIGINT, on_signal)
        yield
    finally:
        held.is_watching, held.depth = False, 1  # it waits until the usual handler is back
        if signal.getsignal(signal.SIGINT) is on_signal:
            signal.signal(signal.SIGINT, usual)
        held.depth = 0
        if held.waiting:
            deliver()


def _fragile_calls(frame: FrameType | None) -> int:
    count = 0
    while frame is not None:
        file, name = frame.f_code.co_filename, frame.f_code.co_name
        count += file.startswith("<frozen importlib") or name == "__del__"
        count += file.endswith(("weakref.py", "_weakrefset.py"))
        frame = frame.f_back
    return count


def import_whole(name: str) -> ModuleType:
    """Import a module. Cut short, a large library often cannot be imported again."""
    if name in sys.modules:
        return import_module(name)
    with watching(), held:
        return import_module(name)
