"""Operations that run along axes. `sum` is in `core.broadcasting`, because the engine needs it."""

import math
from functools import lru_cache

import numpy as np

from tinygrad_edu.core.base import Array, Shape, Value, raw
from tinygrad_edu.core.primitive import primitive
from tinygrad_edu.core.values.broadcasting import (
    as_rows,
    broadcast,
    cast,
    is_along_rows,
    restore_axes,
    sum,
)
from tinygrad_edu.core.values.constants import row_starts
from tinygrad_edu.primitives.comparison import keep
from tinygrad_edu.primitives.reshaping import flip

_HALF, _FLOAT = np.dtype(np.float16), np.dtype(np.float32)


def at_least_float32(x: Value) -> Value:
    """float16 ends at 65,504, which a sum or a count soon passes."""
    return cast(x, _FLOAT) if raw(x).dtype is _HALF else x


@lru_cache(maxsize=64)
def _count(shape: Shape, axes: Shape) -> int:
    return math.prod(shape[axis] for axis in axes)


@primitive(fused=True)
def mean(x: Value, axes: Shape, keepdim: bool) -> Value:
    wide = at_least_float32(x)
    average = sum(wide, axes, keepdim) / _count(x.shape, axes)
    return average if wide is x else cast(average, _HALF)


@mean.rule(
    "x",
    formula=lambda x_shape, axes: (
        f"repeat({{grad}} / {_count(x_shape, axes)}, dim={{axes}}, {{x_shape}})"
    ),
)
def _(grad: Value, x_shape: Shape, axes: Shape) -> Value:
    return broadcast(
        restore_axes(at_least_float32(grad) / _count(x_shape, axes), x_shape, axes), x_shape
    )


@primitive(name="max")
def amax(x: Array, axes: Shape, keepdim: bool) -> Value:
    return x.max(axes, keepdims=keepdim)  # type: ignore[call-overload]


@primitive(name="min")
def amin(x: Array, axes: Shape, keepdim: bool) -> Value:
    return x.min(axes, keepdims=keepdim)  # type: ignore[call-overload]


_SHARED = "repeat({grad}, dim={axes}, {x_shape}) · wins / Σ(wins, dim={axes}), where wins = "


@amax.rule("x", formula=_SHARED + "[{x} = largest({x}, dim={axes})]")
@amin.rule("x", formula=_SHARED + "[{x} = smallest({x}, dim={axes})]")
def _(grad: Value, x: Value, out: Value, axes: Shape) -> Value:
    winners = (x == restore_axes(out, x.shape, axes)) | (x != x)
    return keep(restore_axes(grad, x.shape, axes) / sum(winners, axes, True), winners)


@primitive(name="peak")
def shift_for_exp(x: Array, axes: Shape) -> Value:
    """The maximum, taken off so that `exp` cannot overflow. It cancels, so it has no rule."""
    if is_along_rows(x, axes):
        return shift_for_exp.forward(as_rows(x), (1,)).reshape(*x.shape[:-1], 1)
    if x.ndim == 2 and axes == (1,) and x.size:  # NumPy's maximum is slow along short rows
        return x.take(x.argmax(1) + row_starts(x.shape))[:, None]
    return np.maximum.reduce(x, axes, keepdims=True, initial=-np.inf)


@primitive()
def argmax(x: Array, axis: int | None, keepdim: bool) -> Value:
    return np.argmax(x, axis, keepdims=keepdim)  # type: ignore[call-overload]


@primitive()
def argmin(x: Array, axis: int | None, keepdim: bool) -> Value:
    return np.argmin(x, axis, keepdims=keepdim)  # type: ignore[call-overload]


@primitive()
def cumsum(x: Array, axis: int) -> Array:
    total = np.cumsum(x, axis, np.float64 if x.dtype.kind == "f" else np.int64)
    return np.asarray(total, x.dtype if x.dtype.kind == "f" else None, order="C")


@cumsum.rule("x", formula="flip(cumsum(flip({grad}, dim={axis}), dim={axis}), dim={axis})")
def _(grad: Value, axis: int) -> Value:
    return flip(cumsum(flip(grad, (axis,)), axis), (axis,))
