"""The activation functions."""

from __future__ import annotations

import math
import warnings

from tinygrad_edu._tensor import Tensor
from tinygrad_edu.core import dtypes
from tinygrad_edu.core.apply import apply
from tinygrad_edu.core.provenance import composite
from tinygrad_edu.operations import reductions
from tinygrad_edu.operations.comparison import where
from tinygrad_edu.operations.inplace import in_place
from tinygrad_edu.primitives import activations


def relu(input: Tensor, inplace: bool = False) -> Tensor:
    """``max(x, 0)``."""
    return input.relu_() if inplace else apply(activations.relu, input)


@composite
def leaky_relu(input: Tensor, negative_slope: float = 0.01, inplace: bool = False) -> Tensor:
    """``x`` above 0, and ``negative_slope * x`` below."""
    if inplace:
        return in_place(leaky_relu)(input, negative_slope)
    return where(input > 0, input, input * negative_slope)


@composite
def elu(input: Tensor, alpha: float = 1.0, inplace: bool = False) -> Tensor:
    """``x`` above 0, and ``alpha * (exp(x) - 1)`` below."""
    if inplace:
        return in_place(elu)(input, alpha)
    # Clamped, or the branch that is not taken overflows and sends back 0 · ∞.
    return where(input > 0, input, alpha * (input.clamp(max=0).exp() - 1))


@composite
def silu(input: Tensor, inplace: bool = False) -> Tensor:
    """``x * sigmoid(x)``."""
    return in_place(silu)(input) if inplace else input * input.sigmoid()


@composite
def gelu(input: Tensor, *, approximate: str = "none") -> Tensor:
    """``x * Φ(x)``, where Φ is the normal distribution function, or its "tanh" approximation."""
    if approximate == "none":
        return input * 0.5 * (1 + (input / math.sqrt(2)).erf())
    if approximate == "tanh":
        cubic = input + 0.044715 * input * input * input
        return input * 0.5 * (1 + (math.sqrt(2 / math.pi) * cubic).tanh())
    raise RuntimeError(f"approximate must be 'none' or 'tanh', not {approximate!r}.")


@composite
def softplus(input: Tensor, beta: float = 1.0, threshold: float = 20.0) -> Tensor:
    """``log(1 + exp(beta * x)) / beta``, or ``x`` once ``beta * x`` passes `threshold`."""
    scaled = input * beta
    return where(scaled > threshold, input, apply(activations.softplus, scaled) / beta)


@composite
def logsigmoid(input: Tensor) -> Tensor:
    """``log(sigmoid(x))``, accurate far below 0."""
    return -apply(activations.softplus, -input)


def softmax(
    input: Tensor, dim: int | None = None, _stacklevel: int = 3, dtype: dtypes.dtype | None = None
) -> Tensor:
    """Turn scores into probabilities that sum to 1 along `dim`."""
    return reductions.softmax(input, _class_dim(input, dim, _stacklevel), dtype)


def log_softmax(
    input: Tensor, dim: int | None = None, _stacklevel: int = 3, dtype: dtypes.dtype | None = None
) -> Tensor:
    """Turn scores into log-probabilities along `dim`."""
    return reductions.log_softmax(input, _class_dim(input, dim, _stacklevel), dtype)


def _class_dim(input: Tensor, dim: int | None, stacklevel: int) -> int:
    if dim is None:
        dim = 0 if input.ndim in (0, 1, 3) else 1  # PyTorch's guess
        message = f"softmax was given no `dim`, so it uses dim={dim}. Say which holds the classes."
        warnings.warn(message, stacklevel=stacklevel)
    return dim
