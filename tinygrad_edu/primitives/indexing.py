"""Picking elements out, and putting them in. Each is the other's derivative.

A `key` is what stands between the square brackets. Index arrays are inputs of their own, so in
the key each is replaced by `INDEX`.
"""

import math
from typing import Any

import numpy as np

from tinygrad_edu.core.base import Array, Shape, Value
from tinygrad_edu.core.primitive import primitive
from tinygrad_edu.primitives.comparison import keep

type Key = tuple[Any, ...]
INDEX = "index"


def _fill_in(key: Key, indices: tuple[Array, ...]) -> Key:
    remaining = iter(indices)
    return tuple(next(remaining) if item is INDEX else item for item in key)


@primitive(view=True, name="index", notation="{x}[{key}]")
def subarray(x: Array, key: Key) -> Array:
    """Index by integers and slices. The key holds a `...`, so even one element is a view."""
    return x[key]


@subarray.rule("x", formula="add_at({grad}, {x_shape}, {key})")
def _(grad: Value, x_shape: Shape, key: Key) -> Value:
    return scatter_add(grad, x_shape, key)


@primitive(notation="{x}[{key}]")
def index(x: Array, key: Key, *indices: Array) -> Array:
    """Index by arrays of positions or by masks. The result is a copy."""
    if key == (INDEX,) and indices[0].dtype.kind == "i" and x.ndim and x.flags.c_contiguous:
        return x.take(indices[0], 0)  # whole rows, as for a batch: the same, several times as fast
    return np.asarray(x[_fill_in(key, indices)], order="C")


@index.rule("x", formula="add_at({grad}, {x_shape}, {key})")
def _(grad: Value, x_shape: Shape, key: Key, indices: list[Value]) -> Value:
    return scatter_add(grad, x_shape, key, *indices)


@primitive(notation="add_at({values}, {shape}, {key})")
def scatter_add(values: Array, shape: Shape, key: Key, *indices: Array) -> Array:
    """Zeros of `shape`, with `values` added at the key. A place named twice gets both."""
    out = np.zeros(shape, values.dtype)
    if all(index.dtype == bool for index in indices):  # no place can repeat
        out[_fill_in(key, indices)] = values
    elif len(indices) == 1 and key[0] is INDEX and key[1:] in ((), (...,)):
        # Whole rows, as for an embedding. np.add.at is fast only with one flat index.
        width = math.prod(shape[1:])
        places = (indices[0].astype(np.int64)[..., None] * width + np.arange(width)).ravel()
        values = np.broadcast_to(values, indices[0].shape + shape[1:])
        np.add.at(out.reshape(-1), places, values.ravel())
    else:
        np.add.at(out, _fill_in(key, indices), values)
    return out


@scatter_add.rule("values", formula="{grad}[{key}]")
def _(grad: Value, key: Key, indices: list[Value]) -> Value:
    return index(grad, key, *indices) if indices else subarray(grad, key)


@primitive()
def assign(target: Array, values: Array, key: Key, *indices: Array) -> Array:
    """Write into `target` itself. This is the only primitive that changes an input."""
    target[_fill_in(key, indices)] = values
    return target


@primitive(notation="put({x}, {values}, {key})")
def index_put(x: Array, values: Array, key: Key, *indices: Array) -> Value:
    """A copy of `x`, with `values` written at the key."""
    return assign(np.array(x, order="C"), values, key, *indices)


@index_put.rule("x", formula="put({grad}, 0, {key})")
def _(grad: Value, key: Key, indices: list[Value]) -> Value:
    return index_put(grad, 0, key, *indices)


def _unless_overwritten(x_shape: Shape, key: Key, indices: list[Array]) -> Any:
    if (stays := np.asarray(last_writes(x_shape, key, *indices))).all():
        return "{grad}[{key}]"
    return "{grad}[{key}] · {stays}", {"stays": {"0 where a later value took the place": stays * 1}}


@index_put.rule("values", formula=_unless_overwritten)
def _(grad: Value, x_shape: Shape, key: Key, indices: list[Value]) -> Value:
    return keep(index(grad, key, *indices), last_writes(x_shape, key, *indices))


@assign.on_failure
@index_put.on_failure
def _(x: Array, values: Array, key: Key, *indices: Array) -> str | None:
    place, shape = list(x[_fill_in(key, indices)].shape), list(np.shape(values))
    return f"cannot write values of shape {shape} into a place of shape {place}."


@primitive()
def last_writes(shape: Shape, key: Key, *indices: Array) -> Value:
    """Which values stay when written at the key: of two for one place, only the later one."""
    places, key = np.empty(shape, np.int64), _fill_in(key, indices)
    picked = places[key]
    turns = np.arange(picked.size).reshape(picked.shape)
    places[key] = turns
    return places[key] == turns


@primitive()
def nonzero(x: Array) -> Array:
    return np.ascontiguousarray(np.argwhere(x))
