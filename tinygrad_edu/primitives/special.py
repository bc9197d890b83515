"""Functions of one element that lose their accuracy, or have no formula, if composed of others."""

import math
from collections.abc import Callable

import numpy as np

from tinygrad_edu.core.base import Array, Value
from tinygrad_edu.core.primitive import primitive
from tinygrad_edu.core.values.promotion import floating
from tinygrad_edu.primitives.arithmetic import exp, flat
from tinygrad_edu.primitives.comparison import where

_BERNOULLI = {2: 1 / 6, 4: -1 / 30, 6: 1 / 42, 8: -1 / 30, 10: 5 / 66, 12: -691 / 2730}
_FAR_ENOUGH = 15  # from here on, the series in those numbers is exact to float64


def _each(function: Callable[[float], float], x: Array) -> Value:
    """Python has some functions that NumPy lacks."""
    return np.fromiter(map(function, x.ravel().tolist()), np.float64).reshape(x.shape)


@primitive(elementwise=True)
def round(x: Array) -> Value:
    return np.rint(x) if x.dtype.kind == "f" else x.copy()


round.rule("x", formula="{grad} · 0")(flat)


@primitive(elementwise=True)
def signbit(x: Array) -> Value:
    """No comparison can tell the sign of −0.0 or of NaN."""
    return np.signbit(x)


@primitive(promote=floating, elementwise=True)
def expm1(x: Array) -> Value:
    """eˣ − 1, without losing a small x to rounding."""
    return np.expm1(x)


@expm1.rule("x", formula="{grad} · ({out} + 1)")
def _(grad: Value, out: Value) -> Value:
    return grad * (out + 1)


@primitive(
    name="log",
    notation=lambda base: f"log{base}({{x}})",
    definition="ln({x}) / ln({base})",
    elementwise=True,
)
def log_base(x: Array, base: int) -> Value:
    """The logarithm to base 2 or 10. Unlike ln(x) / ln(base), it is exact at whole powers."""
    return np.log2(x) if base == 2 else np.log10(x)


@log_base.rule("x", formula="{grad} / ({x} · ln({base}))")
def _(grad: Value, x: Value, base: int) -> Value:
    return grad / (x * math.log(base))


@primitive(promote=floating, elementwise=True)
def atan2(y: Array, x: Array) -> Value:
    """The angle of the point (x, y). The other inverse trigonometric functions are made of it."""
    return np.arctan2(y, x)


def _squared_radius(y: Value, x: Value) -> Value:
    squared = x * x + y * y
    return where(squared == 0, 1, squared)  # the slope at the origin is taken as 0


@atan2.rule("y", formula="{grad} · {x} / ({x}² + {y}²)")
def _(grad: Value, y: Value, x: Value) -> Value:
    return grad * x / _squared_radius(y, x)


@atan2.rule("x", formula="{grad} · (−{y}) / ({x}² + {y}²)")
def _(grad: Value, y: Value, x: Value) -> Value:
    return grad * -y / _squared_radius(y, x)


@primitive(promote=floating, elementwise=True)
def erfc(x: Array) -> Value:
    """1 − erf(x), without losing the tail to rounding."""
    return _each(math.erfc, x).astype(x.dtype)


@erfc.rule("x", formula="{grad} · (−2/√π) · exp(−{x}²)")
def _(grad: Value, x: Value) -> Value:
    return grad * (-2 / math.sqrt(math.pi)) * exp(-x * x)


@primitive(promote=floating, elementwise=True)
def erfinv(x: Array) -> Value:
    from statistics import NormalDist  # slow to import, and seldom needed

    size = np.abs(x, dtype=np.float64)
    out = -_each(NormalDist().inv_cdf, np.where(size < 1, (1 - size) / 2, 0.5)) / math.sqrt(2)
    out = np.where(size < 1e-6, size * math.sqrt(math.pi) / 2, out)  # `1 - size` has lost these
    return np.copysign(np.select([size < 1, size == 1], [out, np.inf], np.nan), x).astype(x.dtype)


@erfinv.rule("x", formula="{grad} · √π/2 · exp({out}²)")
def _(grad: Value, out: Value) -> Value:
    return grad * (math.sqrt(math.pi) / 2) * exp(out * out)


def _is_pole(x: Array) -> Value:
    return (x <= 0) & (x == np.floor(x))


@primitive(promote=floating, elementwise=True)
def lgamma(x: Array) -> Value:
    """ln |Γ(x)|."""
    too_large = _is_pole(x) | (x > np.float64(1e305))
    return _each(math.lgamma, np.where(too_large, np.inf, x)).astype(x.dtype)


@lgamma.rule("x", formula="{grad} · polygamma({x}, 0)")
def _(grad: Value, x: Value) -> Value:
    return grad * polygamma(x, 0)


@primitive(notation="polygamma({x}, {n})", elementwise=True)
def polygamma(x: Array, n: int) -> Value:
    """Derivative number n + 1 of `lgamma`."""
    wide = x.astype(np.float64)
    z = np.where(wide < 0, 1 - wide, wide)
    # Step far to the right, by ψ(z + 1) = ψ(z) + 1/z, and use Stirling's series there.
    steps = [z, *(z + step for step in range(1, _FAR_ENOUGH))]
    out: Value = math.factorial(n) * sum(place ** -(n + 1.0) for place in steps)
    z = z + _FAR_ENOUGH
    out += math.factorial(n - 1) / z**n if n else -np.log(z)
    out += math.factorial(n) / (2 * z ** (n + 1))
    for k, bernoulli in _BERNOULLI.items():
        out += bernoulli * (math.factorial(k + n - 1) / math.factorial(k)) / z ** (k + n)
    out *= (-1) ** (n + 1)
    # Left of 0, ψ(x) = ψ(1 − x) − π cot(πx). Each derivative of cot is a polynomial in cot.
    slope = np.poly1d([1, 0])
    for _ in range(n):
        slope = np.poly1d([-1, 0, -1]) * slope.deriv()
    reflected = (-1) ** n * out - math.pi ** (n + 1) * slope(1 / np.tan(math.pi * wide))
    reflected = np.where(_is_pole(x), (-1) ** (n + 1) * np.inf if n else np.nan, reflected)
    return np.where(wide < 0, reflected, out).astype(x.dtype)


@polygamma.rule("x", formula="{grad} · polygamma({x}, {n} + 1)")
def _(grad: Value, x: Value, n: int) -> Value:
    return grad * polygamma(x, n + 1)
