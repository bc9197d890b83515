"""Less common logarithms and exponentials, and the special functions of statistics."""

import math

from tinygrad_edu.core.apply import apply
from tinygrad_edu.core.base import Tensor
from tinygrad_edu.core.observers.provenance import composite
from tinygrad_edu.operations.pointwise.arithmetic import Operand, pow
from tinygrad_edu.operations.pointwise.elementwise import log
from tinygrad_edu.operations.pointwise.masking import where
from tinygrad_edu.operations.support.precision import as_floating, promoted
from tinygrad_edu.primitives import special
from tinygrad_edu.primitives.layers import activations


def expm1(input: Tensor) -> Tensor:
    """``exp(input) - 1``, accurate for small inputs."""
    return apply(special.expm1, input)


def exp2(input: Tensor) -> Tensor:
    """2 to the power of each element."""
    return pow(2.0, input)


def log2(input: Tensor) -> Tensor:
    """The logarithm to base 2."""
    return apply(special.log_base, as_floating(input, "log2"), 2)


def log10(input: Tensor) -> Tensor:
    """The logarithm to base 10."""
    return apply(special.log_base, as_floating(input, "log10"), 10)


@composite
def logit(input: Tensor, eps: float | None = None) -> Tensor:
    """The inverse of `sigmoid`: ``log(p / (1 - p))``. With `eps`, p is kept in [eps, 1 - eps]."""
    p = as_floating(input, "logit")
    if eps is not None:  # Unlike `clamp`, this keeps the slope of a p that is on a limit.
        p = where(p < eps, eps, where(p > 1 - eps, 1 - eps, p))
    return (p / (1 - p)).log()


@composite
def logaddexp(input: Tensor, other: Tensor) -> Tensor:
    """``log(exp(input) + exp(other))``, without overflow."""
    ordered = input >= other
    high, low = where(ordered, input, other), where(ordered, other, input)
    gap = where(high.isinf() & (low == high), 0, low - high)  # ∞ − ∞ would be NaN
    return high + apply(activations.softplus, gap)


@composite
def xlogy(input: Operand, other: Operand) -> Tensor:
    """``input * log(other)``, with 0 · log(0) taken as 0, as an entropy needs.

    >>> p = tg.tensor([0.0, 0.5])
    >>> tg.xlogy(p, p)
    tensor([ 0.0000, -0.3466])
    """
    if isinstance(other, int | float):
        other = as_floating(input, "xlogy").new_full((), other)  # type: ignore[arg-type]
    input, other = promoted(input, other)
    moot = ((other <= 0) | (other == math.inf)) & (input == 0)
    return input * log(where(moot, 1, other))


def erfc(input: Tensor) -> Tensor:
    """``1 - erf(input)``, accurate far into the tail."""
    return apply(special.erfc, input)


def erfinv(input: Tensor) -> Tensor:
    """The inverse of `erf`."""
    return apply(special.erfinv, input)


def lgamma(input: Tensor) -> Tensor:
    """``log|Γ(input)|``. For a whole number n, that is the logarithm of (n - 1)!."""
    return apply(special.lgamma, input)


def digamma(input: Tensor) -> Tensor:
    """The derivative of `lgamma`."""
    return apply(special.polygamma, as_floating(input, "digamma"), 0)
