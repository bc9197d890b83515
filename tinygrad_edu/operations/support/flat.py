"""Keep a result in the graph of an input that has no effect on it, as PyTorch does."""

from tinygrad_edu.core.apply import apply
from tinygrad_edu.core.base import Tensor
from tinygrad_edu.primitives.comparison import keep


def with_zero_slope(result: Tensor, *inputs: object) -> Tensor:
    """The same values. Backward from them gives these inputs zeros, and does not raise."""
    for input in inputs:
        if getattr(input, "requires_grad", False) and result.is_floating_point():
            result = result - apply(keep, input, False).sum().to(result)
    return result
