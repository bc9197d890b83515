"""Running a script as `python script.py` would, but with `torch` meaning this package."""

import builtins
import os
import sys
from collections.abc import Sequence
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import ModuleType

from tinygrad_edu.compat.alias import alias_torch


def run_script(path: str | os.PathLike[str], args: Sequence[str] = ()) -> int:
    """Run a script as `__main__`, and return the exit code that Python would give.

    An uncaught exception is printed, not raised. The script takes the process over: `sys.argv`,
    `sys.path` and `__main__` stay its own afterwards, for its threads and exit handlers.
    """
    script = Path(path).absolute()
    try:
        source = script.read_bytes()
    except OSError as error:
        print(f"Cannot open {script}: {error.strerror}.", file=sys.stderr)
        return 2
    alias_torch()
    main = sys.modules["__main__"] = ModuleType("__main__")
    loader = SourceFileLoader("__main__", str(script))
    vars(main).update(__file__=str(script), __loader__=loader, __builtins__=builtins)
    sys.argv = [os.fspath(path), *args]
    if not sys.flags.safe_path:
        sys.path[0] = str(script.resolve().parent)
    try:
        exec(compile(source, script, "exec", dont_inherit=True), vars(main))
    except SystemExit as request:
        if request.code is None or isinstance(request.code, int):
            return request.code or 0
        print(request.code, file=sys.stderr)
        return 1
    except BaseException as error:
        below_us = error.__traceback__ and error.__traceback__.tb_next
        sys.excepthook(type(error), error.with_traceback(below_us), below_us)
        return 130 if isinstance(error, KeyboardInterrupt) else 1
    return 0
