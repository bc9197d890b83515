"""Share a large step between two threads, by giving each one half of a hidden layer's units.

Both run the same program. Each holds half of every value that has that axis: of the weights on
either side, their gradients and the optimizer's state. So no weight ever passes between the cores.
A sum along the axis is then only half a sum, and the threads swap those. The rest, both compute.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TypeAlias

from tinygrad_edu.codegen.program import N, Op, Program, connected, multiplications
from tinygrad_edu.codegen.scalars import ELEMENTWISE
from tinygrad_edu.core.shapes import squeezed

SECOND_HALF = ("half",)
"""The key of the input that tells a thread which of the two it is."""

_NARROWEST = 32  # units
_WORTH_SHARING = 3_000_000  # multiplications in a step. With fewer, the swaps take the gain.

Axis: TypeAlias = tuple[Op, int] | None
"""An axis of a value. Those that are tied to None have to stay whole."""


def choose_axes(program: Program, batch_size: int) -> dict[Op, int]:
    """The values to halve, each with its axis. The layers with the most work have first choice."""
    if any(op.name == "call" for op in program.ops):
        return {}

    def work(layer: dict[Op, int]) -> int:
        return sum(multiplications(op, batch_size) for op in program.ops if _touches(op, layer))

    chosen: dict[Op, int] = {}
    for layer in sorted(_layers(program), key=work, reverse=True):
        if work(layer) >= _WORTH_SHARING and chosen.keys().isdisjoint(layer):
            chosen |= layer
    return chosen


def _touches(op: Op, layer: dict[Op, int]) -> bool:
    return any(value in layer for value in (op, *op.args))


def _layers(program: Program) -> Iterator[dict[Op, int]]:
    """Each set of axes that count the same units, if it can be cut in two."""
    ties = [tie for op in program.ops for tie in _ties(op)]
    ties += [tie for old, new in program.writes.items() for tie in _lined_up(old, new)]
    for group in connected(ties):
        layer = dict(axis for axis in group if axis is not None)
        width = next(op.shape[axis] for op, axis in layer.items())
        # The lengths differ if None is among them, or if one value has two of the axes.
        if len(layer) == len(group) and _NARROWEST <= width < N // 2 and width % 2 == 0:
            yield layer


def _ties(op: Op) -> list[tuple[Axis, Axis]]:
    """The pairs of axes, of an operation and its arguments, that must be cut alike."""
    if op.name == "matmul":
        a, b = op.args
        return [((op, 0), (a, 0)), ((op, 1), (b, 1)), ((a, 1), (b, 0))]
    if op.name == "permute":
        return [((op, new), (op.args[0], old)) for new, old in enumerate(op.option)]
    if op.name == "reshape" and squeezed(op.shape) == squeezed(op.args[0].shape):
        return list(zip(_long_axes(op), _long_axes(op.args[0]), strict=True))
    if op.name in (*ELEMENTWISE, "broadcast", "sum", "slice", "paste"):
        return [tie for arg in op.args for tie in _lined_up(op, arg)]
    if op.name == "random" or (op.name == "input" and op.option[0] != "batch"):
        return []
    return [(axis, None) for value in (op, *op.args) for axis in _long_axes(value)]


def _long_axes(op: Op) -> list[Axis]:
    return [(op, axis) for axis, size in enumerate(op.shape) if size != 1]


def _lined_up(op: Op, arg: Op) -> Iterator[tuple[Axis, Axis]]:
    """From the right, as in broadcasting. An axis that is sliced or joined stays whole."""
    for axis, size in enumerate(arg.shape):
        own = axis + len(op.shape) - len(arg.shape)
        if op.shape[own] == size:
            yield (op, own), (arg, axis)
        elif op.name in ("slice", "paste"):
            yield from (((op, own), None), ((arg, axis), None))


def halve(program: Program, axes: dict[Op, int]) -> Program:
    """The program that each of the two threads runs."""
    half, new = Program(), dict[Op, Op]()
    is_second = half.add("input", (), (), bool, SECOND_HALF)
    for op in program.ops:
        shape = tuple(size // 2 if i == axes.get(op) else size for i, size in enumerate(op.shape))
        if op.name == "random" and op in axes:  # both draw all, so that the masks stay the same
            draws = half.add("random", (), op.shape, op.dtype)
            later = tuple((whole - size, 1) for whole, size in zip(op.shape, shape, strict=True))
            cuts = later, ((0, 1),) * len(shape)
            parts = [half.add("slice", [draws], shape, op.dtype, cut) for cut in cuts]
            new[op] = half.add("where", [is_second, *parts], shape, op.dtype)
            continue
        new[op] = mine = half.add(op.name, map(new.get, op.args), shape, op.dtype, op.option)
        if op not in axes and _touches(op, axes):  # the axis has been summed away
            theirs = half.add("swap", [mine], shape, op.dtype)
            new[op] = half.add("add", [mine, theirs], shape, op.dtype)
    half.writes = {new[old]: new[value] for old, value in program.writes.items()}
    half.loss = program.loss and new[program.loss]
    return half
