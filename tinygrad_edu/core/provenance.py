"""Where an operation came from: the user's line, and the modules and functions around it."""

import functools
import linecache
import os
import sys
from collections.abc import Callable
from contextvars import ContextVar
from types import CodeType
from typing import Any, NamedTuple

from tinygrad_edu.core.base import TensorBase, Version

_PACKAGE_FOLDER = os.path.dirname(os.path.dirname(__file__)) + os.sep
_DEMO = os.path.join(_PACKAGE_FOLDER, "cli", "demo.py")  # it plays the part of a user's script

type Place = tuple[CodeType, int]
"""A function's code and an offset into it. Finding the line is slow, so that waits until asked."""

type Scope = tuple[Scope | None, Any, Place | None]
"""(the enclosing scope, a `Module` or a `Call`, the user's place if the code inside is ours).

Each call makes a tuple of its own.
"""

type Cut = tuple[str, Place]
"""What took a value out of its graph, such as ".detach()", and where."""

current_scope: ContextVar[Scope | None] = ContextVar("scope", default=None)


class Call(NamedTuple):
    """A call of a composed function, and the memory of the tensors that it was given."""

    name: str
    given: list[Version]


def composite[**Params, Result](function: Callable[Params, Result]) -> Callable[Params, Result]:
    """Mark a function that is made of several operations, so that it is drawn as one."""
    name = function.__name__.strip("_")

    @functools.wraps(function)
    def scoped(*args: Params.args, **kwargs: Params.kwargs) -> Result:
        given = []
        for arg in (*args, *kwargs.values()):
            for item in arg if type(arg) in (tuple, list) else (arg,):  # type: ignore[attr-defined]
                if isinstance(item, TensorBase):
                    given.append(item._version)
        outer = current_scope.get()
        token = current_scope.set((outer, Call(name, given), (outer and outer[2]) or user_place()))
        try:
            result = function(*args, **kwargs)
        finally:
            current_scope.reset(token)
        _free_from_hidden_bases(result if isinstance(result, tuple) else (result,), given)
        return result

    return scoped


def _free_from_hidden_bases(results: tuple[Any, ...], given: list[Version]) -> None:
    """A view of a tensor that nobody else can reach stands alone."""
    for result in results:
        if isinstance(result, TensorBase) and result._view and result._version not in given:
            sharing = [
                other for other in results if getattr(other, "_version", 0) is result._version
            ]
            result._view = None if len(sharing) == 1 else result._view


def owners(scope: Scope | None) -> list[Any]:
    """The modules and calls that a scope lies in, outermost first."""
    found = []
    while scope is not None:
        scope, owner, _ = scope
        found.append(owner)
    return found[::-1]


def layer_of(scope: Scope | None) -> str | None:
    """The innermost module of a scope in words, such as "layer `fc1` (Linear) of Net"."""
    modules = [owner for owner in owners(scope) if not isinstance(owner, Call)]
    if len(modules) < 2:
        return None
    model, layer = modules[0], modules[-1]
    path = next((f"`{path}` " for path, inner in model.named_modules() if inner is layer), "")
    return f"layer {path}({type(layer).__name__}) of {type(model).__name__}"


@functools.cache  # it is asked for every operation
def _is_our_file(path: str) -> bool:
    return path.startswith(_PACKAGE_FOLDER) and path != _DEMO


def is_ours(code: CodeType) -> bool:
    return _is_our_file(code.co_filename)


def user_place(depth: int = 2) -> Place:
    """The innermost point of the call stack, from `depth` outward, that is not in this package."""
    frame = sys._getframe(depth)
    while _is_our_file(frame.f_code.co_filename) and frame.f_back is not None:
        frame = frame.f_back
    return frame.f_code, frame.f_lasti


class Line(NamedTuple):
    """A line of the user's source."""

    path: str
    number: int
    text: str

    def __str__(self) -> str:
        where = f"{os.path.basename(self.path)}, line {self.number}"
        return f"{where}: {self.text.strip()}" if self.text else where


def line_of(place: Place) -> Line:
    code, offset = place
    numbers = (number for start, end, number in code.co_lines() if start <= offset < end)
    number = next(numbers, None) or code.co_firstlineno
    return Line(code.co_filename, number, linecache.getline(code.co_filename, number).rstrip())
