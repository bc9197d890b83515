"""Functions that act on each element by itself."""

from tinygrad_edu.core.apply import apply
from tinygrad_edu.core.base import Tensor
from tinygrad_edu.core.observers.provenance import composite
from tinygrad_edu.operations.making.creation import as_tensor
from tinygrad_edu.operations.pointwise.masking import where
from tinygrad_edu.operations.support.flat import with_zero_slope
from tinygrad_edu.operations.support.precision import as_floating, promoted
from tinygrad_edu.primitives import arithmetic, special
from tinygrad_edu.primitives.layers import activations, gaussian


def exp(input: Tensor) -> Tensor:
    """e to the power of each element."""
    return apply(arithmetic.exp, input)


def log(input: Tensor) -> Tensor:
    """The natural logarithm. It is -inf at 0, and NaN below."""
    return apply(arithmetic.log, input)


def log1p(input: Tensor) -> Tensor:
    """``log(1 + input)``, accurate for small inputs."""
    return apply(arithmetic.log1p, input)


def sqrt(input: Tensor) -> Tensor:
    """The square root. It is NaN below 0."""
    return apply(arithmetic.sqrt, input)


def sin(input: Tensor) -> Tensor:
    """The sine, of an angle in radians."""
    return apply(arithmetic.sin, input)


def cos(input: Tensor) -> Tensor:
    """The cosine, of an angle in radians."""
    return apply(arithmetic.cos, input)


def abs(input: Tensor) -> Tensor:
    """The absolute value. Its slope at 0 is taken as 0."""
    return apply(arithmetic.abs, input)


def sign(input: Tensor) -> Tensor:
    """-1, 0 or 1, by the sign of each element."""
    return apply(arithmetic.sign, input)


def signbit(input: Tensor) -> Tensor:
    """Which elements are negative. That includes -0.0."""
    return apply(special.signbit, input)


@composite
def copysign(input: Tensor, other: Tensor | float) -> Tensor:
    """The size of `input`, with the sign of `other`."""
    size = abs(as_floating(promoted(input, other)[0], "copysign"))
    return with_zero_slope(where(signbit(as_tensor(other)), -size, size), other)


@composite
def heaviside(input: Tensor, values: Tensor) -> Tensor:
    """The step function: 0 below zero, 1 above it, and `values` at it."""
    return with_zero_slope(where(input == 0, values, (input > 0).to(input)), input)


def erf(input: Tensor) -> Tensor:
    """The error function."""
    return apply(gaussian.erf, input)


def relu(input: Tensor) -> Tensor:
    """``max(input, 0)``. Its slope at 0 is taken as 0.

    >>> tg.tensor([-1.0, 2.0]).relu()
    tensor([0., 2.])
    """
    return apply(activations.relu, input)


def tanh(input: Tensor) -> Tensor:
    """Squash each element into (-1, 1)."""
    return apply(activations.tanh, input)


def sigmoid(input: Tensor) -> Tensor:
    """Squash each element into (0, 1): ``1 / (1 + exp(-input))``.

    >>> tg.tensor([-1000.0, 0.0, 2.0]).sigmoid()
    tensor([0.0000, 0.5000, 0.8808])
    """
    return apply(activations.sigmoid, input)


def square(input: Tensor) -> Tensor:
    """``input ** 2``."""
    return apply(arithmetic.pow, input, 2)


def reciprocal(input: Tensor) -> Tensor:
    """``1 / input``."""
    return apply(arithmetic.div, 1, input)


@composite
def rsqrt(input: Tensor) -> Tensor:
    """``1 / sqrt(input)``."""
    return reciprocal(sqrt(input))
