"""Angles, and the hyperbolic functions. `sin`, `cos` and `tanh` are in `elementwise`."""

import math

from tinygrad_edu.core.apply import apply
from tinygrad_edu.core.base import Tensor
from tinygrad_edu.operations.pointwise.masking import where
from tinygrad_edu.operations.support.precision import in_float64
from tinygrad_edu.primitives import special


@in_float64
def tan(input: Tensor) -> Tensor:
    """The tangent, of an angle in radians."""
    return input.sin() / input.cos()


def atan2(input: Tensor, other: Tensor) -> Tensor:
    """The angle, from -π to π, of the point whose y is `input` and whose x is `other`.

    >>> tg.atan2(tg.tensor(1.0), tg.tensor(-1.0)).rad2deg()
    tensor(135.)
    """
    return apply(special.atan2, input, other)


def atan(input: Tensor) -> Tensor:
    """The angle, from -π/2 to π/2, that has this tangent."""
    return apply(special.atan2, input, 1)


@in_float64
def asin(input: Tensor) -> Tensor:
    """The angle, from -π/2 to π/2, that has this sine."""
    return atan2(input, (1 - input**2).sqrt())


@in_float64
def acos(input: Tensor) -> Tensor:
    """The angle, from 0 to π, that has this cosine."""
    return atan2((1 - input**2).sqrt(), input)


@in_float64
def sinh(input: Tensor) -> Tensor:
    """``(exp(x) - exp(-x)) / 2``."""
    return (input.expm1() - (-input).expm1()) / 2


@in_float64
def cosh(input: Tensor) -> Tensor:
    """``(exp(x) + exp(-x)) / 2``."""
    return (input.exp() + (-input).exp()) / 2


@in_float64
def asinh(input: Tensor) -> Tensor:
    """The inverse of `sinh`: ``log(x + sqrt(x² + 1))``."""
    sign = where(input < 0, -1, 1)  # left of 0 the two terms would cancel
    size = where(input.isinf(), 0, sign * input)  # the slope at ∞ would be ∞ / ∞
    excess = size * (size / (hypot(size, size.new_ones(())) + 1))  # √(x² + 1) − 1
    return where(input.isinf(), input.detach(), sign * (size + excess).log1p())


@in_float64
def acosh(input: Tensor) -> Tensor:
    """The inverse of `cosh`: ``log(x + sqrt(x² - 1))``."""
    x = where(input.isposinf(), 2, input)  # the slope at ∞ would be 0 · ∞
    return where(input.isposinf(), math.inf, (x + (x - 1).sqrt() * (x + 1).sqrt()).log())


@in_float64
def atanh(input: Tensor) -> Tensor:
    """The inverse of `tanh`: ``log((1 + x) / (1 - x)) / 2``."""
    return (input.log1p() - (-input).log1p()) / 2


@in_float64
def sinc(input: Tensor) -> Tensor:
    """``sin(πx) / (πx)``, and 1 at 0."""
    is_tiny = input.abs() < 1e-5  # there, the quotient's slope is lost to rounding
    angle, tiny = math.pi * where(is_tiny, 1, input), math.pi * where(is_tiny, input, 0)
    return where(is_tiny, 1 - tiny**2 / 6, angle.sin() / angle)


@in_float64
def hypot(input: Tensor, other: Tensor) -> Tensor:
    """The distance of the point (`input`, `other`) from the origin."""
    unit = input.detach().abs().maximum(other.detach().abs())  # so that no square overflows
    unit = where(unit.isfinite() & (unit > 0), unit, 1)
    return ((input / unit) ** 2 + (other / unit) ** 2).sqrt() * unit


def deg2rad(input: Tensor) -> Tensor:
    """Degrees as radians."""
    return input * (math.pi / 180)


def rad2deg(input: Tensor) -> Tensor:
    """Radians as degrees."""
    return input * (180 / math.pi)
