"""The error function, which NumPy lacks, and the activation that is made of it."""

import math
from typing import Any

import numpy as np

from tinygrad_edu.core.base import Array, Value
from tinygrad_edu.core.primitive import primitive
from tinygrad_edu.core.values.promotion import floating
from tinygrad_edu.primitives.arithmetic import exp

# erf(x) ≈ x · top(x²) / bottom(x²), highest power first. The fit is within a share of 2e-8 up to
# the point from which float32 cannot tell erf from 1.
_TOP = 2.05008379e-6, 2.84883852e-4, 3.76565566e-3, 5.27488424e-2, 0.190407334, 1.12837915
_BOTTOM = 3.80917382e-5, 1.1625454e-3, 1.49692935e-2, 0.114109475, 0.502076847, 1
_FLAT_FROM = 3.92


def _polynomial(coefficients: tuple[float, ...], x: Array) -> Array:
    """By Horner's rule, in place: `np.polyval` makes two new arrays for each term."""
    total = coefficients[0] * x + coefficients[1]
    for coefficient in coefficients[2:]:
        total *= x
        total += coefficient
    return total


@primitive(promote=floating, elementwise=True)
def erf(x: Array) -> Value:
    if x.dtype == np.float64:
        return np.vectorize(math.erf, otypes=[x.dtype])(x)
    near = x.astype(np.float32, copy=False).clip(-_FLAT_FROM, _FLAT_FROM)
    squared = near * near
    ratio = near * _polynomial(_TOP, squared) / _polynomial(_BOTTOM, squared)
    return ratio.clip(-1, 1).astype(x.dtype, copy=False)


@erf.rule("x", formula="{grad} · 2/√π · exp(−{x}²)")
def _(grad: Value, x: Value) -> Value:
    return grad * (2 / math.sqrt(math.pi)) * exp(-x * x)


@primitive(notation="{x} · Φ({x})", promote=floating, elementwise=True, fused=True, keeps="below")
def gelu(x: Value) -> Value:
    """`x`, times the share of a normal distribution that lies below it."""
    below = 0.5 + 0.5 * erf(x * math.sqrt(0.5))
    return x * below, below


def _gelu_formula(below: Array) -> Any:
    share = {"the share of a standard normal distribution below the input": below}
    return "{grad} · ({Φ} + {x} · exp(−{x}² / 2) / √(2 · π))", {"Φ": share}


@gelu.rule("x", formula=_gelu_formula)
def _(grad: Value, x: Value, below: Value) -> Value:
    return grad * (below + x * exp(-0.5 * x * x) * (1 / math.sqrt(2 * math.pi)))
