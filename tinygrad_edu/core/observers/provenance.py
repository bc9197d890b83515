"""Where an operation came from: the user's line, and the modules and functions around it."""

import functools
import linecache
import os
import sys
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass
from types import CodeType
from typing import Any, NamedTuple, cast

from tinygrad_edu.core.base import TensorBase, Version

_PACKAGE_FOLDER = os.path.dirname(os.path.dirname(os.path.dirname(__file__))) + os.sep
_DEMO = os.path.join(_PACKAGE_FOLDER, "cli", "demo.py")  # it plays the part of a user's script


@dataclass(slots=True, unsafe_hash=True)
class Place:
    """A point in the user's code. Finding its line is slow, so `line_of` does that on request."""

    code: CodeType
    offset: int


@dataclass(slots=True, eq=False)
class Scope:
    """One call of a module or of a composed function."""

    outer: Scope | None
    owner: Any  # a `Module` or a `Call`
    place: Place | None  # the user's line, if the code inside is ours
    symbols: tuple[
        tuple[str, Version, int], ...
    ] = ()  # from `called`: (name, memory, the array's id)


class Cut(NamedTuple):
    """What took a value out of its graph, such as ".detach()", and where."""

    how: str
    place: Place


current_scope: ContextVar[Scope | None] = ContextVar("scope", default=None)


class Call(NamedTuple):
    """A call of a composed function, and the memory of the tensors that it was given."""

    name: str
    given: list[Version]
    time: int | None = None  # the step of a loop over time, from 1
    layer: int | None = None  # of a stack, from 1
    is_reversed: bool = False


def composite[Function: Callable[..., Any]](function: Function) -> Function:
    """Mark a function that is made of several operations, so that it is drawn as one."""
    name = function.__name__.strip("_")

    @functools.wraps(function)
    def scoped(*args: Any, **kwargs: Any) -> Any:
        given = []
        for arg in (*args, *kwargs.values()):
            for item in arg if type(arg) in (tuple, list) else (arg,):
                if isinstance(item, TensorBase):
                    given.append(item._version)
        outer = current_scope.get()
        try:
            current_scope.set(Scope(outer, Call(name, given), place_within(outer)))
            result = function(*args, **kwargs)
        finally:
            current_scope.set(outer)
        _free_from_hidden_bases(result if isinstance(result, tuple) else (result,), given)
        return result

    return cast(Function, scoped)


class stage:
    """Mark a block of a layer's code as one time step, or as one layer of a stack."""

    def __init__(
        self, time: int | None = None, layer: int | None = None, is_reversed: bool = False
    ) -> None:
        self.call = Call("stage", [], time, layer, is_reversed)

    def __enter__(self) -> None:
        self.outer = outer = current_scope.get()
        current_scope.set(Scope(outer, self.call, place_within(outer)))

    def __exit__(self, *_: object) -> None:
        current_scope.set(self.outer)


def called[Named](symbol: str, tensor: Named) -> Named:
    """Give a value inside a layer the name that textbooks have for it.

    Inside a `stage` it gets that time step and layer. ``"h@0"`` names its time step itself.
    """
    if isinstance(tensor, TensorBase):
        if tensor._node is not None:
            tensor._node.symbol = symbol
        elif (scope := current_scope.get()) is not None:
            scope.symbols += ((symbol, tensor._version, id(tensor._array)),)
    return tensor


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
        found.append(scope.owner)
        scope = scope.outer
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
    return Place(frame.f_code, frame.f_lasti)


def place_within(scope: Scope | None) -> Place:
    """The user's line for an operation. Inside one of our layers, the scope already has it."""
    return (scope and scope.place) or user_place(3)


class Line(NamedTuple):
    """A line of the user's source."""

    path: str
    number: int
    text: str

    def __str__(self) -> str:
        where = f"{os.path.basename(self.path)}, line {self.number}"
        return f"{where}: {self.text.strip()}" if self.text else where


def line_of(place: Place) -> Line:
    code, offset = place.code, place.offset
    numbers = (number for start, end, number in code.co_lines() if start <= offset < end)
    number = next(numbers, None) or code.co_firstlineno
    return Line(code.co_filename, number, text_of(code, number))


def text_of(code: CodeType, number: int) -> str:
    """A line of the source of `code`, or "" if Python has not kept it."""
    text = linecache.getline(code.co_filename, number)
    # What was typed at a prompt, or given to `python -c`, is kept by its code and not by a file.
    if not text and (typed := getattr(linecache, "_getline_from_code", None)):
        text = typed(code, number)
    return text.rstrip()
