"""Softmax and its relatives, which exponentiate along a dimension without overflow."""

from tinygrad_edu.core.apply import apply
from tinygrad_edu.core.base import Tensor
from tinygrad_edu.core.observers.provenance import composite
from tinygrad_edu.core.values import dtypes
from tinygrad_edu.core.values.shapes import Dims, accepts_axis
from tinygrad_edu.operations.along_dims.reductions import as_floats, axes_of, sum
from tinygrad_edu.operations.pointwise.masking import where
from tinygrad_edu.operations.support.precision import as_floating
from tinygrad_edu.primitives import reductions
from tinygrad_edu.primitives.layers import activations


@accepts_axis
@composite
def logsumexp(input: Tensor, dim: Dims, keepdim: bool = False) -> Tensor:
    """``log(sum(exp(input)))``, without overflow."""
    input = as_floating(input, "logsumexp")
    peak = apply(reductions.shift_for_exp, input, axes_of(input, dim, "logsumexp"))
    peak = where(peak.isinf(), 0, peak)
    total = sum((input - peak).exp(), dim, keepdim)
    return total.log() + peak.reshape(total.shape)


@accepts_axis
def softmax(input: Tensor, dim: int, dtype: dtypes.dtype | None = None) -> Tensor:
    """Turn scores into probabilities that sum to 1 along `dim`: ``exp(x) / Σ exp(x)``.

    >>> tg.tensor([1.0, 2.0, 1000.0]).softmax(dim=0)
    tensor([0., 0., 1.])
    """
    axes = axes_of(input, dim, "softmax")
    return apply(activations.softmax, as_floats(input, dtype, "softmax").contiguous(), axes)


@accepts_axis
def log_softmax(input: Tensor, dim: int, dtype: dtypes.dtype | None = None) -> Tensor:
    """The logarithm of `softmax`, which stays accurate where a probability would round to 0."""
    axes = axes_of(input, dim, "log_softmax")
    return apply(activations.log_softmax, as_floats(input, dtype, "log_softmax").contiguous(), axes)
