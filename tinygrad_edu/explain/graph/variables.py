"""Look at the variables of the calling code, without running any of it or keeping anything alive.

Each dict is copied before it is read, since another thread may be adding to it.
"""

import sys
from collections import defaultdict, deque
from collections.abc import Iterator
from itertools import count, islice
from types import FrameType, ModuleType
from typing import Any

from tinygrad_edu import nn
from tinygrad_edu._tensor import Tensor
from tinygrad_edu.core.observers.provenance import is_ours
from tinygrad_edu.explain.formulas.numbers import subscripted

type Variables = list[tuple[str, Any]]

_MOST_ITEMS = 200  # of a list or dict that are looked at
_MOST_OBJECTS = 5000


def calling_frames() -> Iterator[FrameType]:
    """The frames of the call stack that are outside this package, innermost first."""
    frame: FrameType | None = sys._getframe(1)
    while frame is not None:
        if not is_ours(frame.f_code):
            yield frame
        frame = frame.f_back


def attributes_of(value: Any) -> dict[str, Any]:
    try:  # not `vars`, which would run a proxy's own `__getattribute__`
        return dict(object.__getattribute__(value, "__dict__"))
    except AttributeError:
        return {}


def variables_of_caller() -> Variables:
    """The tensors and modules that the calling code can name, best names first."""
    own: Variables = []
    passed: Variables = []  # a function's parameter often has a vaguer name than its caller's
    spaces = {}
    for frame in calling_frames():
        code = frame.f_code
        arguments = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
        for name, value in dict(frame.f_locals).items():
            (passed if name in arguments else own).append((name, value))
        spaces[id(frame.f_globals)] = frame.f_globals
    global_ones = [pair for space in spaces.values() for pair in space.copy().items()]
    everything = own + passed[::-1] + global_ones
    public = [(name, v) for name, v in everything if name.isidentifier() and name[0] != "_"]
    # A notebook keeps every cell's result in `Out`.
    members = [
        member for name, value in public if name != "Out" for member in _members(name, value)
    ]
    deep = _numbered([pair for pair in _attributes_within(public) if type(pair[1]) is Tensor])
    found = public + members + deep
    return [pair for pair in found if issubclass(type(pair[1]), Tensor | nn.Module)]


def own_variables() -> dict[str, Any]:
    """Every variable of the calling script or notebook, whatever it holds."""
    frames = list(calling_frames())
    own = [frame for frame in frames if frame.f_globals is frames[0].f_globals]
    found = own[0].f_globals.copy() if own else {}
    for frame in reversed(own):
        found |= dict(frame.f_locals)
    return found


def _attributes_within(variables: Variables) -> Iterator[tuple[str, Any]]:
    """What lies deep in objects of the user's own, named by its attribute alone.

    A network in micrograd's style has `net.layers[0].neurons[1].w[0]`, too long for a box.
    """
    # Not the user's file, since each cell of a notebook and each input at a prompt is a new one.
    users_globals = next(calling_frames(), sys._getframe()).f_globals
    waiting = deque(("", value) for _, value in variables)
    for _ in range(_MOST_OBJECTS):
        if not waiting:
            return
        attribute, value = waiting.popleft()
        if type(value) in (list, tuple):
            waiting += ((attribute, item) for item in value[:_MOST_ITEMS])
        elif getattr(type(value).__init__, "__globals__", None) is users_globals:
            waiting += ((name[1:], item) for name, item in _members("", value))
        elif attribute:
            yield attribute, value


def _numbered(variables: Variables) -> Variables:
    """w₁, w₂ and so on, each tensor once."""
    counters: dict[str, Iterator[int]] = defaultdict(lambda: count(1))
    stems = {tensor: stem for stem, tensor in variables}
    return [(subscripted(stem, next(counters[stem])), tensor) for tensor, stem in stems.items()]


def _members(name: str, value: Any) -> Iterator[tuple[str, Any]]:
    if type(value) in (list, tuple):
        yield from ((f"{name}[{i}]", item) for i, item in enumerate(value[:_MOST_ITEMS]))
    elif type(value) is dict:
        items = islice(value.copy().items(), _MOST_ITEMS)
        yield from ((f"{name}[{key!r}]", item) for key, item in items if type(key) in (str, int))
    elif not issubclass(type(value), ModuleType | type | Tensor):
        attributes = attributes_of(value).items()
        yield from ((f"{name}.{key}", item) for key, item in attributes if str(key)[:1] != "_")
