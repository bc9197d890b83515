"""Reading the data in a pickle without unpickling it.

A pickle is a program for a small stack machine. Here its steps that build plain values are
followed, and a step that would call a function only writes down the call. So nothing is imported,
and nothing runs.
"""

import pickletools
from dataclasses import dataclass
from typing import Any

import numpy as np

from tinygrad_edu.core.base import Array

MAX_STEPS = 1_000_000  # a batch of CIFAR-10 takes about 3 for each of its 10,000 images

_LITERALS = ("INT", "LONG", "LONG1", "STRING", "BYTES", "BYTEARRAY8", "UNICODE", "FLOAT")
_CONSTANTS = {"NONE": None, "NEWTRUE": True, "NEWFALSE": False}


@dataclass(repr=False, eq=False)
class Call:
    """A call that the pickle asked for, and the state that it wanted to give the result."""

    function: str
    arguments: Any
    state: Any = None


def read_pickle(data: bytes) -> Any:
    """The value in a pickle. Bytes come back as Latin-1 text, and tuples as lists."""
    stack: list[Any] = []
    marks: list[int] = []
    memo: dict[Any, Any] = {}

    def take(count: int | None = None) -> list[Any]:
        """Pop that many values, or all since the last mark."""
        start = marks.pop() if count is None else len(stack) - count
        taken, stack[start:] = stack[start:], []
        return taken

    for steps, (opcode, argument, _) in enumerate(pickletools.genops(data)):
        if steps > MAX_STEPS:
            raise ValueError(f"its pickle has more than the limit of {MAX_STEPS:,} steps")
        match step := opcode.name.removeprefix("SHORT_").removeprefix("LONG_").removeprefix("BIN"):
            case _ if step in _LITERALS or step in ("INT1", "INT2"):
                is_bytes = isinstance(argument, bytes | bytearray)
                stack.append(argument.decode("latin-1") if is_bytes else argument)  # type: ignore[union-attr]
            case _ if step in _CONSTANTS:
                stack.append(_CONSTANTS[step])
            case "PROTO" | "FRAME" | "READONLY_BUFFER" | "STOP":
                pass
            case "MARK":
                marks.append(len(stack))
            case "PUT" | "MEMOIZE":
                memo[len(memo) if argument is None else argument] = stack[-1]
            case "GET":
                stack.append(memo[argument])
            case "EMPTY_DICT":
                stack.append({})
            case "EMPTY_LIST" | "EMPTY_TUPLE":
                stack.append([])
            case "TUPLE" | "TUPLE1" | "TUPLE2" | "TUPLE3":
                stack.append(take(None if step == "TUPLE" else int(step[-1])))
            case "APPEND" | "APPENDS":
                items = take(1 if step == "APPEND" else None)
                stack[-1].extend(items)
            case "SETITEM" | "SETITEMS":
                items = take(2 if step == "SETITEM" else None)
                stack[-1].update(zip(items[::2], items[1::2], strict=True))
            case "GLOBAL" | "STACK_GLOBAL":
                stack.append(argument.split()[-1] if argument else take(2)[1])
            case "REDUCE":
                function, arguments = take(2)
                # Older protocols write bytes as encode(text, "latin1").
                stack.append(arguments[0] if function == "encode" else Call(function, arguments))
            case "BUILD":
                (state,) = take(1)
                stack[-1].state = state
            case _:
                raise ValueError(
                    f"its pickle has the step {opcode.name}, which data has no use for"
                )
    return stack.pop()


def array_of_bytes(call: Any) -> Array:
    """The uint8 array that NumPy would make from one of its own pickled calls."""
    match call:
        case Call("_reconstruct", _, [_, shape, Call("dtype", ["u1", *_]), by_columns, str(text)]):
            pass
        case Call("_frombuffer", [str(text), Call("dtype", ["u1", *_]), shape, order]):
            by_columns = order == "F"
        case _:
            raise ValueError("its images are not a NumPy array of uint8")
    flat = np.frombuffer(text.encode("latin-1"), np.uint8)
    return flat.reshape(shape, order="F" if by_columns else "C")
