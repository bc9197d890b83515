"""Rounding to whole numbers. The slope of each of these staircases is 0."""

from tinygrad_edu.core.apply import apply
from tinygrad_edu.core.base import Tensor
from tinygrad_edu.core.observers.provenance import composite
from tinygrad_edu.core.values import dtypes
from tinygrad_edu.operations.pointwise.masking import where
from tinygrad_edu.primitives import arithmetic, special


def floor(input: Tensor) -> Tensor:
    """Round down."""
    return apply(arithmetic.floor, input)


@composite
def ceil(input: Tensor) -> Tensor:
    """Round up."""
    return -floor(-input)


@composite
def trunc(input: Tensor) -> Tensor:
    """Round toward 0."""
    return where(input < 0, ceil(input), floor(input))


@composite
def frac(input: Tensor) -> Tensor:
    """What `trunc` takes off."""
    return input - trunc(input)


@composite
def round(input: Tensor, *, decimals: int = 0) -> Tensor:
    """Round to the nearest number with so many `decimals`. A tie goes to the even one.

    >>> tg.tensor([0.5, 1.5, 2.6]).round()
    tensor([0., 2., 3.])
    """
    if decimals == 0:
        return apply(special.round, input)
    if not input.is_floating_point():
        raise NotImplementedError("round takes `decimals` only for floats. Try `.float()`.")
    if input.dtype is dtypes.float16:  # scaled up, it would overflow
        return round(input.float(), decimals=decimals).half()
    scale = 10.0 ** abs(decimals)
    return round(input * scale) / scale if decimals > 0 else round(input / scale) * scale
