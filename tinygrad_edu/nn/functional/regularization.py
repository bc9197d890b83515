"""Dropout."""

from __future__ import annotations

from tinygrad_edu._tensor import Tensor
from tinygrad_edu.core.apply import apply
from tinygrad_edu.core.errors import require_tensor
from tinygrad_edu.core.generator import current_generator
from tinygrad_edu.core.provenance import composite
from tinygrad_edu.primitives.sources import coin_flips


def check_probability(p: float) -> None:
    if not 0 <= p <= 1:
        raise ValueError(f"The dropout probability must be between 0 and 1, but is {p}.")


@composite
def dropout(input: Tensor, p: float = 0.5, training: bool = True, inplace: bool = False) -> Tensor:
    """Zero each element with probability `p`, and scale up the rest so that the mean stays."""
    check_probability(p)
    require_tensor(input, "dropout")
    if not training or p == 0:
        return input
    mask: Tensor | int = 0
    if p < 1:
        array = input._array
        mask = apply(coin_flips, array.shape, 1 - p, array.dtype, current_generator()) / (1 - p)
    return input.mul_(mask) if inplace else input * mask
