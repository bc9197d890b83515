"""Broadcasting copies a value along new axes, so its gradient is summed along them."""

from functools import lru_cache
from typing import Any

import numpy as np

from tinygrad_edu.core.base import Array, Shape, Value, raw
from tinygrad_edu.core.primitive import primitive
from tinygrad_edu.core.values.constants import filled
from tinygrad_edu.core.values.promotion import converted

LONG_SUM = 4096
"""Past this many terms, adding float32 numbers one by one starts to lose digits."""

_add_up: Any = np.add.reduce


@primitive(view=True, name="expand")
def broadcast(x: Array, shape: Shape) -> Array:
    """Repeat `x` along new axes and axes of size one, without copying."""
    out = np.broadcast_to(x, shape)
    out.flags.writeable = x.flags.writeable
    return out


@broadcast.rule("x", formula="{grad}")
def _(grad: Value) -> Value:
    return grad  # the engine does the summing


@primitive()
def sum(x: Array, axes: Shape, keepdim: bool) -> Any:
    """Add up along `axes`."""
    if is_along_rows(x, axes):
        return sum.forward(as_rows(x), (1,), False).reshape(x.shape[:-1] + (1,) * keepdim)
    ones = _ones_to_sum_with(x.shape, axes, x.dtype)
    if ones is not None:
        total = x.dot(ones) if axes[0] else ones.dot(x)
        return (total[:, None] if axes[0] else total[None]) if keepdim else total
    if x.dtype.kind != "f":
        return _add_up(x, axes, np.int64, keepdims=keepdim)
    if x.itemsize == 2 or (x.size > LONG_SUM and _adds_one_by_one(x, axes)):
        return _add_up(x, axes, np.float64, keepdims=keepdim).astype(x.dtype)
    return _add_up(x, axes, keepdims=keepdim)


@sum.rule("x", formula="repeat({grad}, dim={axes}, {x_shape})")
def _(grad: Value, x_shape: Shape, axes: Shape) -> Value:
    return broadcast(restore_axes(grad, x_shape, axes), x_shape)


def is_along_rows(x: Array, axes: Shape) -> bool:
    """Whether this is the last of many axes. NumPy is much faster on them as one matrix."""
    return x.ndim > 2 and axes == (x.ndim - 1,) and x.flags.c_contiguous and x.size > 0


def as_rows(x: Array) -> Array:
    return x.reshape(-1, x.shape[-1])


@lru_cache(maxsize=64)
def _ones_to_sum_with(shape: Shape, axes: Shape, dtype: np.dtype[Any]) -> Array | None:
    """Along a short axis of a matrix, a product with ones is far faster than NumPy's sum."""
    is_short = len(axes) == 1 and len(shape) <= 2 and shape[axes[0]] <= LONG_SUM
    return filled((shape[axes[0]],), 1, dtype) if is_short and dtype.char in "fd" else None


def _adds_one_by_one(x: Array, axes: Shape) -> bool:
    """NumPy sums pairwise only along memory. Across it, a long float32 sum loses digits."""
    return any(x.shape[axis] > LONG_SUM and x.strides[axis] != x.itemsize for axis in axes)


def restore_axes(reduced: Value, shape: Shape, axes: Shape) -> Value:
    """Put the reduced axes back with size one, so that the value broadcasts against `shape`."""
    return reduced.reshape(tuple(1 if axis in axes else size for axis, size in enumerate(shape)))


@primitive(name="to", elementwise=True, moves=True)
def cast(x: Array, dtype: np.dtype[Any]) -> Array:
    """A copy in another dtype."""
    return converted(x, dtype, copy=True)


@cast.rule("x", formula="{grad}")
def _(grad: Value) -> Value:
    return grad  # the engine casts it back


def broadcast_axes(shape: Shape, wider: Shape) -> Shape:
    """The axes of `wider` along which a value of `shape` was repeated."""
    added = len(wider) - len(shape)
    stretched = (added + axis for axis, size in enumerate(shape) if size != wider[added + axis])
    return (*range(added), *stretched)


def fit_gradient(grad: Value, shape: Shape, dtype: np.dtype[Any]) -> Value:
    """Give a gradient the shape and dtype of the input that it belongs to."""
    if grad.shape != shape:
        if grad.shape[1:] == shape:  # a bias, or anything else shared by a batch
            grad = sum(grad, (0,), False)
        else:
            grad = sum(grad, broadcast_axes(shape, grad.shape), True).reshape(shape)
    return grad if grad.dtype is dtype or raw(grad).dtype == dtype else cast(grad, dtype)
