"""Share a large step between two threads, by giving each one half of a hidden layer's units.

Both run the same program. Each holds half of every value that has that axis: of the weights on
either side, their gradients and the optimizer's state. So no weight ever passes between the cores.
A sum along the axis is then only half a sum, and the threads swap those. The rest, both compute.
"""

import math
from collections.abc import Iterator

from tinygrad_edu.compiler.cpu.scalars import ELEMENTWISE
from tinygrad_edu.compiler.program import N, Op, Program, connected, multiplications
from tinygrad_edu.core.base import Shape
from tinygrad_edu.core.values.shapes import squeezed

SECOND_HALF = ("half",)
"""The key of the input that tells a thread which of the two it is."""

_NARROWEST, _VECTOR = 32, 8  # units
# Multiplications. With fewer, waiting for a swap, or waking the threads, takes the gain.
_LEAST_IN_A_STEP, _LEAST_IN_AN_EPOCH = 3e6, 2e8
_LEAST_AFTER_BLAS = 1e10  # after a product in NumPy, BLAS's threads hold the cores for about 0.1 s

type Axis = tuple[Op, int] | None
"""An axis of a value. Those that are tied to None have to stay whole."""


def least_to_split(steps: int, follows_blas: bool) -> float:
    """The work that a layer needs in each of an epoch's steps, to be worth two threads."""
    in_an_epoch = _LEAST_AFTER_BLAS if follows_blas else _LEAST_IN_AN_EPOCH
    return max(_LEAST_IN_A_STEP, in_an_epoch / steps)


def choose_axes(program: Program, batch_size: int, least: float) -> dict[Op, int]:
    """The values to halve, each with its axis. The layers with the most work have first choice."""
    if any(op.name == "call" for op in program.ops):
        return {}

    def work(layer: dict[Op, int]) -> int:
        return sum(multiplications(op, batch_size) for op in program.ops if _touches(op, layer))

    chosen: dict[Op, int] = {}
    for layer in sorted(_layers(program), key=work, reverse=True):
        if work(layer) >= least and chosen.keys().isdisjoint(layer):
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
        if len(layer) == len(group) and _NARROWEST <= width < N // 2:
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
        shape = tuple(_half_of(n) if i == axes.get(op) else n for i, n in enumerate(op.shape))
        args = [new[arg] for arg in op.args]
        if op.name == "random" and op in axes:
            new[op] = _own_draws(half, op, shape, is_second)
        elif op not in axes and _touches(op, axes):  # the axis is summed away
            terms, axis = op.args[0], axes[op.args[0]]
            if overlap := 2 * args[0].shape[axis] - terms.shape[axis]:
                args[0] = _counted_once(half, args[0], axis, overlap, is_second)
            mine = half.add(op.name, args, shape, op.dtype)
            theirs = half.add("swap", [mine], shape, op.dtype)
            new[op] = half.add("add", [mine, theirs], shape, op.dtype)
        else:
            new[op] = half.add(op.name, args, shape, op.dtype, op.option)
    half.writes = {new[old]: new[value] for old, value in program.writes.items()}
    half.loss = program.loss and new[program.loss]
    return half


def _half_of(units: int) -> int:
    """Rounded up to whole vectors, which load faster. Both threads then hold the middle units."""
    return math.ceil(units / 2 / _VECTOR) * _VECTOR


def _own_draws(half: Program, op: Op, shape: Shape, is_second: Op) -> Op:
    """Both threads draw for all the units, so that dropout's masks stay the plain Trainer's."""
    draws = half.add("random", (), op.shape, op.dtype)
    later = tuple((whole - size, 1) for whole, size in zip(op.shape, shape, strict=True))
    cuts = later, ((0, 1),) * len(shape)
    parts = [half.add("slice", [draws], shape, op.dtype, cut) for cut in cuts]
    return half.add("where", [is_second, *parts], shape, op.dtype)


def _counted_once(half: Program, terms: Op, axis: int, overlap: int, is_second: Op) -> Op:
    """The second thread leaves out its first units, which are the other's last."""
    line = tuple(size if other == axis else 1 for other, size in enumerate(terms.shape))
    first = half.add("keep", [half.add("number", (), (), int, overlap), is_second], (), int)
    counts = half.add("le", [first, half.add("positions", (), line, int, axis)], line, bool)
    return half.add("keep", [terms, counts], terms.shape, terms.dtype)
