"""Reading the data in a pickle without running the pickle.

A pickle is a program for a small stack machine, and may call any function that it names. Here a
name is only looked up in a fixed table, so nothing is imported. The steps are first written down
as a tree of `Call`s, and values are built from that tree within limits.
"""

import io
import pickletools
import re
import sys
from collections import Counter, OrderedDict
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from tinygrad_edu.core.base import Array
from tinygrad_edu.serialization.container import Unreadable
from tinygrad_edu.serialization.structure import MAX_DEPTH, NeedsPickle

MAX_STEPS = 2_000_000  # a number in a list takes one, and a tensor about 30

_LITERALS = re.compile(r"INT\d?|LONG\d?|FLOAT|STRING|UNICODE8?|BYTES8?|BYTEARRAY8")
_CONSTANTS = {"NONE": None, "NEWTRUE": True, "NEWFALSE": False}
_EMPTY = {"EMPTY_LIST": list, "EMPTY_DICT": dict, "EMPTY_SET": set, "EMPTY_TUPLE": tuple}
_STEPS = {
    opcode: "LITERAL" if _LITERALS.fullmatch(name) else name
    for opcode in pickletools.opcodes
    for name in [re.sub("^(SHORT_|LONG_)?BIN", "", opcode.name)]
}
_ARGUMENTS = {op.code.encode("latin-1"): op.arg for op in _STEPS if op.name != "STOP"}


class PastLimit(Unreadable):
    """The pickle is too long or too deep to read step by step."""


@dataclass(repr=False, eq=False, slots=True)
class Call:
    """A value that a pickle asks for: `function(*arguments)`, then given items and a state."""

    function: Any
    arguments: list[Any]
    items: list[Any] | None = None
    state: Any = None


def read_pickle(
    file: io.BytesIO, look_up: Callable[[str], Any], storage: Callable[[Any], Any] | None = None
) -> Any:
    """The value of the next pickle in `file`. `storage` gives what is kept outside the pickle."""
    start = file.tell()
    _require_few_steps(file)
    file.seek(start)
    tree = _write_down(file, look_up, storage)
    allowance = MAX_STEPS + (file.tell() - start) // 64
    built: dict[Call, Any] = {}
    costs: dict[tuple[Call, int], int] = {}

    def build(node: Any, depth: int) -> Any:
        # A shared value is paid for at each use: a few bytes can describe a vast tree otherwise.
        nonlocal allowance
        is_known, before = isinstance(node, Call) and (node, depth) in costs, allowance
        size = sys.getsizeof(node) if isinstance(node, str | bytes | int) else 0
        allowance -= costs[node, depth] if is_known else 1 + size // 64
        if allowance < 0:
            raise PastLimit(f"it repeats its values past the limit of {MAX_STEPS:,} steps.")
        if depth > MAX_DEPTH:
            raise PastLimit(f"its values are nested more than {MAX_DEPTH} deep, the limit.")
        if not isinstance(node, Call):
            return node
        if is_known:
            return built[node]
        arguments = [build(part, depth + 1) for part in node.arguments]
        items = [build(part, depth + 1) for part in node.items or ()]
        state = {} if node.state is None else {"state": build(node.state, depth + 1)}
        if node not in built:
            built[node] = _filled(node.function(*arguments, **state), items)
        costs[node, depth] = before - allowance
        return built[node]

    return build(tree, 0)


def _require_few_steps(file: io.BytesIO) -> None:
    """Count the steps before taking any, which is far quicker."""
    for _ in range(MAX_STEPS + 1):
        if (code := file.read(1)) not in _ARGUMENTS:  # the end, or damage that `genops` will name
            return
        if argument := _ARGUMENTS[code]:
            file.read(argument.n) if argument.n > 0 else argument.reader(file)
    raise PastLimit(f"its pickle has more than the limit of {MAX_STEPS:,} steps.")


def _write_down(file: io.BytesIO, look_up: Callable[[str], Any], storage: Any) -> Any:
    stack: list[Any] = []
    marks: list[int] = []
    memo: dict[Any, Any] = {}

    def take(count: int | None = None) -> list[Any]:
        """Pop that many values, or all since the last mark."""
        start = marks.pop() if count is None else len(stack) - count
        taken, stack[start:] = stack[start:], []
        return taken

    for opcode, argument, _ in pickletools.genops(file):
        match step := _STEPS[opcode]:
            case "LITERAL":
                stack.append(argument)
            case "PUT" | "MEMOIZE":
                memo[len(memo) if argument is None else argument] = stack[-1]
            case "GET":
                stack.append(memo[argument])
            case "MARK":
                marks.append(len(stack))
            case "TUPLE" | "TUPLE1" | "TUPLE2" | "TUPLE3" | "FROZENSET":
                items = take(int(step[-1]) if step[-1].isdigit() else None)
                stack.append(Call(frozenset if step == "FROZENSET" else tuple, [], items))
            case "APPEND" | "APPENDS" | "SETITEM" | "SETITEMS" | "ADDITEMS":
                items = take({"APPEND": 1, "SETITEM": 2}.get(step))
                stack[-1].items = stack[-1].items or []
                stack[-1].items += items
            case "GLOBAL" | "STACK_GLOBAL":
                stack.append(look_up(".".join(take(2) if argument is None else argument.split())))
            case "REDUCE" | "NEWOBJ":
                function, arguments = take(2)
                stack.append(Call(function, arguments.items or []))
            case "BUILD":
                (state,) = take(1)
                stack[-1].state = state
            case "PERSID":
                stack.append(Call(storage, take(1)[0].items))
            case _ if step in _CONSTANTS:
                stack.append(_CONSTANTS[step])
            case _ if step in _EMPTY:
                stack.append(Call(_EMPTY[step], []))
            case "PROTO" | "FRAME" | "READONLY_BUFFER" | "STOP":
                pass
            case _:
                raise NeedsPickle(f"step of the kind {opcode.name}")
    return stack.pop()


def _filled(value: Any, items: list[Any]) -> Any:
    if not items:
        return value
    if isinstance(value, dict):
        for key, item in zip(items[::2], items[1::2], strict=True):
            value[key] = item
        return value
    return type(expect(value, list, tuple, set, frozenset))([*value, *items])


def expect(value: Any, *kinds: type) -> Any:
    """Check an argument from a pickle. A wrong one can be costly, as in `bytes(2**40)`."""
    if type(value) not in kinds:
        raise TypeError(f"a {type(value).__name__} stands where a {kinds[0].__name__} belongs")
    return value


def _bytes(data: Any = b"", encoding: str = "latin1") -> bytes:
    """Python 2, and the older protocols, write bytes as text."""
    is_text = type(expect(data, bytes, bytearray, str)) is str
    return data.encode("latin-1") if is_text else bytes(data)


def _ordered_dict(pairs: Any = (), state: Any = None) -> OrderedDict[Any, Any]:
    """The state is the `_metadata` of a state_dict, which our modules do without."""
    return OrderedDict(expect(pair, list, tuple) for pair in expect(pairs, list, tuple))


def _dtype(code: str, align: bool, copy: bool, state: Any) -> np.dtype[Any]:
    if not re.fullmatch(r"[biufcSU][1-9]\d*", code):
        raise NeedsPickle(f"NumPy array of dtype {code:.20}")
    return np.dtype(code).newbyteorder(state[1])


def _array(data: Any, dtype: Any, shape: Any, order: Any) -> Array:
    if not isinstance(dtype, np.dtype):
        raise TypeError("an array has no dtype")
    flat = np.frombuffer(_bytes(data), dtype)
    return flat.reshape(expect(shape, tuple), order=order).copy(order="K")


def _array_from_state(kind: Any, shape: Any, code: Any, state: Any) -> Array:
    _, shape, dtype, is_by_columns, data = expect(state, tuple)
    return _array(data, dtype, shape, "F" if is_by_columns else "C")


_PLAIN_NAMES: dict[str, Any] = {
    "_codecs.encode": _bytes,
    "builtins.bytes": _bytes,
    "builtins.bytearray": lambda *arguments: bytearray(_bytes(*arguments)),
    "builtins.complex": lambda *parts: complex(*(expect(part, float) for part in parts)),
    "builtins.frozenset": lambda items: frozenset(expect(items, list)),
    "builtins.set": lambda items: set(expect(items, list)),
    "collections.Counter": lambda counts: Counter(expect(counts, dict)),
    "collections.OrderedDict": _ordered_dict,
    "numpy.dtype": _dtype,
    "numpy.ndarray": "ndarray",  # only ever an argument
    "numpy._core.multiarray._reconstruct": _array_from_state,
    "numpy._core.multiarray.scalar": lambda dtype, data: _array(data, dtype, (), "C")[()],
    "numpy._core.numeric._frombuffer": _array,
}


def plain_name(name: str) -> Any:
    """What stands in for one of Python's or NumPy's names. Any other name is refused."""
    name = name.replace("__builtin__.", "builtins.").replace("numpy.core.", "numpy._core.")
    if name not in _PLAIN_NAMES:
        raise NeedsPickle(f"{name:.200}")
    return _PLAIN_NAMES[name]
