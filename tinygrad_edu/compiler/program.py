"""A program: a list of operations on arrays, each of which makes a new value."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from tinygrad_edu.core.base import Shape
from tinygrad_edu.core.observers.provenance import Place, line_of

N = 10**12
"""Stands for the batch size, so that sizes can stay plain integers: 3 * N is three times it."""

VIEWS = ("reshape", "permute", "broadcast", "slice")
REDUCTIONS = ("sum", "amax", "amin")
EFFECTS = ("check", "random", "call")  # these run in order, whether or not their result is used

OUTSIDE = (
    "next_word",
    "random_state",
    "call_numpy",
    "sgemm",
    "dgemm",
    "my_note",
    "their_note",
    "give_way",
)
"""What machine code reaches outside itself. Its array `outside` holds their addresses, in order."""


class NotCompilable(RuntimeError):
    """The step does something that a fixed program cannot."""

    def __init__(self, why: str, place: Place | None = None) -> None:
        super().__init__(f"{why} ({line_of(place)})" if place else why)


@dataclass(eq=False, slots=True)
class Op:
    name: str
    args: tuple[Op, ...]
    shape: Shape
    dtype: np.dtype[Any]
    option: Any = None
    place: Place | None = None

    @property
    def size(self) -> int:
        return math.prod(self.shape)


@dataclass
class Program:
    """After the operations, each input in `writes` takes its new value, for the next step."""

    ops: list[Op] = field(default_factory=list)
    writes: dict[Op, Op] = field(default_factory=dict)
    loss: Op | None = None

    def add(self, name: str, args: Any, shape: Shape, dtype: Any, option: Any = None) -> Op:
        self.ops.append(Op(name, tuple(args), tuple(shape), np.dtype(dtype), option))
        return self.ops[-1]

    def signature(self) -> Any:
        """Equal for two programs only if they do the same."""
        number = {op: i for i, op in enumerate(self.ops)}
        options = [
            op.option.tobytes() if op.name == "constant" else repr(op.option) for op in self.ops
        ]
        ops = tuple((op.name, op.shape, op.dtype, *map(number.get, op.args)) for op in self.ops)
        ends = tuple(number[op] for op in (*self.writes.values(), self.loss) if op is not None)
        return ops, tuple(options), ends

    def __str__(self) -> str:
        names = {op: f"v{number}" for number, op in enumerate(self.ops)}
        lines = []
        for op in self.ops:
            option = getattr(op.option, "shape", op.option)
            parts = [names[arg] for arg in op.args] + [str(option)] * (option is not None)
            kind = f"{op.dtype}[{', '.join(map(in_terms_of_n, op.shape))}]"
            lines.append(f"{names[op]}: {kind} = {op.name}({', '.join(parts)})")
        lines += [f"{names[old]} <- {names[new]}" for old, new in self.writes.items()]
        return "\n".join([*lines, f"loss: {self.loss and names[self.loss]}"])


def _coefficients(size: int) -> list[int]:
    """Of 1, n, n² and so on."""
    found = []
    while size:
        size, rest = divmod(size + N // 2, N)
        found.append(rest - N // 2)
    return found


def in_terms_of_n(size: int) -> str:
    """
    >>> in_terms_of_n(3 * N - 1)
    '(-1 + 3 * n)'
    """
    terms = [
        " * ".join([str(factor)] * (factor != 1 or not power) + ["n"] * power)
        for power, factor in enumerate(_coefficients(size))
        if factor
    ]
    return f"({' + '.join(terms)})" if len(terms) > 1 else "".join(terms) or "0"


def given_n(size: int, n: int) -> int:
    return sum(factor * n**power for power, factor in enumerate(_coefficients(size)))


def multiplications(op: Op, n: int) -> int:
    """Of a matrix product, at batch size `n`. Other operations count for none."""
    return given_n(op.size * op.args[0].shape[1], n) if op.name == "matmul" else 0


def connected[Item](links: Iterable[tuple[Item, Item]]) -> Iterator[list[Item]]:
    """The groups that the links join, in an order that depends on the links alone.

    >>> list(connected([("a", "b"), ("c", "d"), ("e", "b")]))
    [['a', 'b', 'e'], ['c', 'd']]
    """
    neighbours = defaultdict(list)
    for a, b in links:
        neighbours[a].append(b)
        neighbours[b].append(a)
    seen = set()
    for start in neighbours:
        group, unvisited = [], [start]
        while unvisited:
            if (item := unvisited.pop()) not in seen:
                seen.add(item)
                group.append(item)
                unvisited += neighbours[item]
        if group:
            yield group
