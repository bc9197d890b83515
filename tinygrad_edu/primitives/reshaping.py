"""Operations that only move elements about. Each one's rule moves the gradient back."""

import math
from typing import Any

import numpy as np

from tinygrad_edu.core.base import Array, Shape, Value
from tinygrad_edu.core.primitive import primitive
from tinygrad_edu.core.values.promotion import common
from tinygrad_edu.primitives.indexing import subarray


@primitive(elementwise=True)
def clone(x: Array, order: Any) -> Array:
    """A copy, laid out by rows (order "C") or like the original ("K")."""
    return np.array(x, order=order)


@clone.rule("x", formula="{grad} · 1")
def _(grad: Value) -> Value:
    return grad


@primitive(view=True)
def reshape(x: Array, shape: Shape) -> Array:
    return x.reshape(shape)


@reshape.rule("x", formula="{grad}, put back into the shape of {x}")
def _(grad: Value, x_shape: Shape) -> Value:
    return reshape(grad, x_shape)


@reshape.on_failure
def _(x: Array, shape: Shape) -> str:
    known = math.prod(size for size in shape if size != -1)
    need = f"a multiple of {known}" if -1 in shape else f"{known}"
    need = "at most one -1" if shape.count(-1) > 1 else need
    return (
        f"shape '{list(shape)}' is invalid for input of size {x.size}. The input has shape "
        f"{list(x.shape)}, and the new shape needs {need}."
    )


@primitive(view=True, name="transpose")
def permute(x: Array, axes: Shape) -> Array:
    return x.transpose(axes)


@permute.rule("x", formula="{grad}, transposed back")
def _(grad: Value, axes: Shape) -> Value:
    return permute(grad, tuple(axes.index(axis) for axis in range(len(axes))))


@primitive()
def flip(x: Array, axes: Shape) -> Array:
    return np.flip(x, axes).copy()


@flip.rule("x", formula="{grad}, flipped back")
def _(grad: Value, axes: Shape) -> Value:
    return flip(grad, axes)


def _promote_parts(values: list[Any]) -> list[Any]:
    return [*values[:2], *common(values[2:])]


@primitive(promote=_promote_parts)
def cat(axis: int, starts: Shape, *parts: Array) -> Array:
    """Join `parts` along `axis`. Part i fills the places from starts[i] up to starts[i + 1]."""
    return np.ascontiguousarray(np.concatenate(parts, axis))


@cat.rule("parts", formula="the part of {grad} that {parts} filled")
def _(grad: Value, axis: int, starts: Shape, position: int) -> Value:
    return subarray(grad, (slice(None),) * axis + (slice(*starts[position : position + 2]), ...))


@cat.on_failure
def _(axis: int, starts: Shape, *parts: Array) -> str:
    shapes = ", ".join(dict.fromkeys(str(list(part.shape)) for part in parts))
    return f"sizes must match in every dimension but {axis}, and the shapes are {shapes}."
