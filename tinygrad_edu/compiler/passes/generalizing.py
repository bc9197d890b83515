"""Join the traces of several batch sizes into one program that takes any batch size."""

import math
from collections.abc import Sequence
from itertools import zip_longest
from typing import Any

import numpy as np

from tinygrad_edu.compiler.program import N, NotCompilable, Op, Program, given_n

_DIFFERS = (
    "a second trace differs from the first, as it does with Python or NumPy randomness, a counter, "
    "or a branch on the batch size"
)
_NO_WORK = ("input", "constant", "number", "reshape", "permute", "broadcast", "cast", "clone")


class _Differs(Exception):
    pass


def generalize(traces: Sequence[Program], sizes: Sequence[int]) -> Program:
    """Whatever differs between the traces has to follow from the batch size, in a simple way."""
    program, joined = Program(), dict[Op, Op]()
    for number in range(max(len(trace.ops) for trace in traces)):
        alike = [trace.ops[number] for trace in traces if number < len(trace.ops)]
        try:
            if len(alike) < len(traces):
                raise _Differs
            op = _join(program, alike, sizes, _same([[joined[a] for a in op.args] for op in alike]))
        except _Differs:
            raise NotCompilable(_DIFFERS, alike[0].place) from None
        joined.update(dict.fromkeys(alike, op))
    program.writes = {joined[old]: joined[new] for old, new in traces[0].writes.items()}
    program.loss = traces[0].loss and joined[traces[0].loss]
    return program


def require_same_forward(
    traces: Sequence[Program], sizes: Sequence[int], small: Program, rows: int
) -> None:
    """A trace of a row or two is too small to join, but it has to do the same work."""
    for op, *alike in zip_longest(*map(_forward, (small, *traces))):
        if op is None or alike[0] is None or op.name != alike[0].name:
            raise NotCompilable(_DIFFERS, (alike[0] or op).place)
        shape = _option([other.shape for other in alike], sizes)
        if op.size != math.prod(given_n(size, rows) for size in shape):
            raise NotCompilable(_DIFFERS, op.place)


def _forward(trace: Program) -> list[Op]:
    """Less the division in a loss's mean, which one squeezed row goes without."""
    assert trace.loss is not None
    ops = trace.ops[: trace.ops.index(trace.loss) + 1]
    return [op for op in ops if op.name not in _NO_WORK and (op.name, op.shape) != ("div", ())]


def _join(program: Program, alike: list[Op], sizes: Sequence[int], args: list[Op]) -> Op:
    name, dtype = _same([(op.name, op.dtype) for op in alike])
    shape = _option([op.shape for op in alike], sizes)
    options = [op.option for op in alike]
    if name == "number":
        return _number(program, options, sizes, dtype)
    if name != "constant":
        return program.add(name, args, shape, dtype, _option(options, sizes))
    first = options[0]
    if first.size and all((array == array.flat[0]).all() for array in options):
        value = _number(program, [array.flat[0].item() for array in options], sizes, dtype)
        return program.add("broadcast", [value], shape, dtype)
    if all(np.array_equal(array, first, equal_nan=True) for array in options):
        return program.add(name, (), shape, dtype, first)
    if all(np.array_equal(array.ravel(), np.arange(array.size)) for array in options):
        counting = program.add("positions", (), (math.prod(shape),), dtype, 0)
        return program.add("reshape", [counting], shape, dtype)
    raise _Differs


def _same(values: list[Any]) -> Any:
    if any(value != values[0] for value in values):
        raise _Differs
    return values[0]


def _line_through(values: list[Any], sizes: Sequence[int]) -> tuple[float, float] | None:
    """(a, b) such that each value is a + b · size, if there are such."""
    slope = (values[-1] - values[0]) / (sizes[-1] - sizes[0])
    start = values[0] - slope * sizes[0]
    fits = all(
        math.isclose(v, start + slope * n, rel_tol=1e-12)
        for v, n in zip(values, sizes, strict=True)
    )
    return (start, slope) if fits else None


def _tidied(start: float, slope: float) -> tuple[float, float]:
    """Without the noise of fitting, at whatever scale the numbers are."""
    tidy = float(f"{slope:.12g}")
    return round(start / slope, 9) * tidy if slope else start, tidy


def _option(values: list[Any], sizes: Sequence[int]) -> Any:
    first = values[0]
    if isinstance(first, slice):
        return slice(*_option([(v.start, v.stop, v.step) for v in values], sizes))
    if type(first) is tuple:
        _same([len(value) for value in values])
        return tuple(_option(list(items), sizes) for items in zip(*values, strict=True))
    if type(first) is int and any(value != first for value in values):
        line = _line_through(values, sizes)
        if line is not None and line[1].is_integer():
            return round(line[0]) + round(line[1]) * N
        if len({value / size**2 for value, size in zip(values, sizes, strict=True)}) == 1:
            return first // sizes[0] ** 2 * N * N
    return _same(values)


def _number(program: Program, values: list[Any], sizes: Sequence[int], dtype: Any) -> Op:
    def number(value: float) -> Op:
        return program.add("number", (), (), np.float64, value)

    if all(value == values[0] or value != value for value in values):
        return program.add("number", (), (), dtype, values[0])
    inverses = [1 / value if value else math.inf for value in values]
    squares = [size**2 for size in sizes]
    for shown, against in ((values, sizes), (inverses, sizes), (values, squares)):
        if line := _line_through(shown, against):  # such as the n − 1 of a variance, or 1 / n
            start, slope = _tidied(*line)
            op = program.add("size", (), (), np.float64, N * N if against is squares else N)
            op = program.add("mul", [op, number(slope)], (), np.float64)
            op = program.add("add", [op, number(start)], (), np.float64)
            op = program.add("div", [number(1), op], (), np.float64) if shown is inverses else op
            return program.add("cast", [op], (), dtype)
    raise _Differs
