"""Operations that only move elements about. Each one's rule moves the gradient back."""

import math
from typing import Any

import numpy as np

from tinygrad_edu.core.base import Array, Shape, Value
from tinygrad_edu.core.primitive import primitive
from tinygrad_edu.core.values.promotion import common
from tinygrad_edu.primitives.indexing import subarray


@primitive(elementwise=True, moves=True)
def clone(x: Array, order: Any) -> Array:
    """A copy, laid out by rows (order "C") or like the original ("K")."""
    return np.array(x, order=order)


@clone.rule("x", formula="{grad} · 1")
def _(grad: Value) -> Value:
    return grad


@primitive(view=True, definition="reshape({x}, {out_shape})")
def reshape(x: Array, shape: Shape) -> Array:
    return x.reshape(shape)


@reshape.rule("x", formula="reshape({grad}, {x_shape})")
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


@primitive(view=True, name="transpose", definition="permute({x}, {axes})")
def permute(x: Array, axes: Shape) -> Array:
    return x.transpose(axes)


def _undoing(axes: Shape) -> Shape:
    return tuple(axes.index(axis) for axis in range(len(axes)))


@permute.rule("x", formula=lambda axes: ("permute({grad}, {back})", {"back": _undoing(axes)}))
def _(grad: Value, axes: Shape) -> Value:
    return permute(grad, _undoing(axes))


@primitive()
def flip(x: Array, axes: Shape) -> Array:
    return np.flip(x, axes).copy()


@flip.rule("x", formula="flip({grad}, dim={axes})")
def _(grad: Value, axes: Shape) -> Value:
    return flip(grad, axes)


def _promote_parts(values: list[Any]) -> list[Any]:
    return [*values[:2], *common(values[2:])]


@primitive(promote=_promote_parts, moves=True)
def cat(axis: int, starts: Shape, *parts: Array) -> Array:
    """Join `parts` along `axis`. Part i fills the places from starts[i] up to starts[i + 1]."""
    return np.ascontiguousarray(np.concatenate(parts, axis))


def _its_part(axis: int, starts: Shape, position: int) -> str:
    return f"{{grad}}[{':, ' * axis}{starts[position]}:{starts[position + 1]}]"


@cat.rule("parts", formula=_its_part)
def _(grad: Value, axis: int, starts: Shape, position: int) -> Value:
    return subarray(grad, (slice(None),) * axis + (slice(*starts[position : position + 2]), ...))


@cat.on_failure
def _(axis: int, starts: Shape, *parts: Array) -> str:
    shapes = ", ".join(dict.fromkeys(str(list(part.shape)) for part in parts))
    return f"sizes must match in every dimension but {axis}, and the shapes are {shapes}."
