"""Comparing values, and choosing between them."""

from typing import Any

import numpy as np

from tinygrad_edu.core.base import Array, Value
from tinygrad_edu.core.primitive import primitive
from tinygrad_edu.core.values.promotion import common

_SAME_WIDTH_INTEGER = {1: np.int8, 2: np.int16, 4: np.int32, 8: np.int64}


@primitive(notation="[{a} = {b}]", promote=common, elementwise=True)
def eq(a: Array, b: Array) -> Value:
    return a == b


@primitive(notation="[{a} ≠ {b}]", promote=common, elementwise=True)
def ne(a: Array, b: Array) -> Value:
    return a != b


@primitive(notation="[{a} < {b}]", promote=common, elementwise=True)
def lt(a: Array, b: Array) -> Value:
    return a < b


@primitive(notation="[{a} ≤ {b}]", promote=common, elementwise=True)
def le(a: Array, b: Array) -> Value:
    return a <= b


@primitive(promote=common, elementwise=True)
def bitwise_and(a: Array, b: Array) -> Value:
    return a & b


@primitive(promote=common, elementwise=True)
def bitwise_or(a: Array, b: Array) -> Value:
    return a | b


@primitive(promote=common, elementwise=True)
def bitwise_xor(a: Array, b: Array) -> Value:
    return a ^ b


@primitive(notation="{x} · [{mask}]", elementwise=True)
def keep(x: Array, mask: Array) -> Value:
    """`x` where the mask holds, and 0 elsewhere, even in place of an infinity or a NaN."""
    # Multiplying the bits does not branch, which makes it several times faster than np.where.
    return (x.view(_SAME_WIDTH_INTEGER[x.itemsize]) * mask).view(x.dtype)


@keep.rule("x", formula="{grad} · [{mask}]")
def _(grad: Value, mask: Value) -> Value:
    return keep(grad, mask)


def _promote_choices(values: list[Any]) -> list[Any]:
    return [values[0], *common(values[1:])]


@primitive(promote=_promote_choices, elementwise=True)
def where(condition: Array, a: Array, b: Array) -> Array:
    return np.where(condition, a, b)


@where.rule("a", formula="{grad} · [{condition}]")
def _(grad: Value, condition: Value) -> Value:
    return keep(grad, condition)


@where.rule("b", formula="{grad} · [not {condition}]")
def _(grad: Value, condition: Value) -> Value:
    return keep(grad, ~condition)


@primitive(promote=common, elementwise=True)
def maximum(a: Array, b: Array) -> Value:
    return np.maximum(a, b)


@primitive(promote=common, elementwise=True)
def minimum(a: Array, b: Array) -> Value:
    return np.minimum(a, b)


@maximum.rule("a", formula="{grad} · ([{a} > {b}] + [{a} = {b}] / 2)")
@minimum.rule("b", formula="{grad} · ([{b} < {a}] + [{a} = {b}] / 2)")
def _(grad: Value, a: Value, b: Value) -> Value:
    return keep(where(a == b, grad / 2, grad), ~(a < b))


@maximum.rule("b", formula="{grad} · ([{b} > {a}] + [{a} = {b}] / 2)")
@minimum.rule("a", formula="{grad} · ([{a} < {b}] + [{a} = {b}] / 2)")
def _(grad: Value, a: Value, b: Value) -> Value:
    return keep(where(a == b, grad / 2, grad), ~(b < a))


@primitive(notation="clamp({x}, {low}, {high})", promote=common, elementwise=True)
def clamp(x: Array, low: float, high: float) -> Value:
    """It does not open into `maximum` and `minimum`, which would pass half the slope at a limit."""
    return np.minimum(np.maximum(x, low), high)


@clamp.rule("x", formula="{grad} · [{low} < {x} < {high}]")
def _(grad: Value, x: Value, low: float, high: float) -> Value:
    return keep(grad, (x > low) & (x < high))


@primitive(notation="clamp_min({x}, {low})", promote=common, elementwise=True)
def clamp_min(x: Array, low: float) -> Value:
    return np.maximum(x, low)


@clamp_min.rule("x", formula="{grad} · [{x} > {low}]")
def _(grad: Value, x: Value, low: float) -> Value:
    return keep(grad, x > low)


@primitive(notation="clamp_max({x}, {high})", promote=common, elementwise=True)
def clamp_max(x: Array, high: float) -> Value:
    return np.minimum(x, high)


@clamp_max.rule("x", formula="{grad} · [{x} < {high}]")
def _(grad: Value, x: Value, high: float) -> Value:
    return keep(grad, x < high)


@primitive(promote=common, elementwise=True)
def clamp_between(x: Array, low: Array, high: Array) -> Value:
    """`clamp` with tensors as limits. An element that is on a limit shares the gradient with it."""
    return np.minimum(np.maximum(x, low), high)


@clamp_between.rule(
    "x",
    formula="{grad} · ([{low} ≤ {x} ≤ {high}] − tie / 2), "
    "where tie = [{low} = {x} < {high}] + [{low} < {x} = {high}]",
)
def _(grad: Value, x: Value, low: Value, high: Value) -> Value:
    tie = ((x == low) | (x == high)) & (low < high)
    return keep(where(tie, grad / 2, grad), ~((x < low) | (x > high)))


@clamp_between.rule("low", formula="{grad} · ([{x} < {low} ≤ {high}] + [{x} = {low} < {high}] / 2)")
def _(grad: Value, x: Value, low: Value, high: Value) -> Value:
    tie = (x == low) & (low < high)
    return keep(where(tie, grad / 2, grad), tie | ((x < low) & (low <= high)))


@clamp_between.rule(
    "high", formula="{grad} · (max([{x} > {high}], [{high} < {low}]) + [{low} < {high} = {x}] / 2)"
)
def _(grad: Value, x: Value, low: Value, high: Value) -> Value:
    tie = (x == high) & (low < high)
    return keep(where(tie, grad / 2, grad), tie | (x > high) | (high < low))


@primitive()
def check_range(x: Array, low: float, high: float, error: type[Exception], message: str) -> Value:
    """Raise unless every element is within [low, high]. `message` may name the first `{found}`."""
    if x.size and not (low <= np.minimum.reduce(x, None) and np.maximum.reduce(x, None) <= high):
        raise error(message.format(found=x[~((x >= low) & (x <= high))].flat[0]))
    return np.True_
