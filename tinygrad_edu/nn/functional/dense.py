"""The fully connected layer, as a function."""

from __future__ import annotations

from tinygrad_edu._tensor import Tensor
from tinygrad_edu.core.apply import apply
from tinygrad_edu.core.errors import require_tensor
from tinygrad_edu.primitives import matrices


def linear(input: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """``input @ weight.T + bias``, for a weight of [out_features, in_features]."""
    require_tensor(input, "linear")
    if weight._array.ndim != 2:
        return input @ weight if bias is None else input @ weight + bias
    return apply(matrices.linear, input, weight, bias)
