"""Choosing elements by a mask."""

from typing import Any, overload

import numpy as np

from tinygrad_edu.core.apply import apply
from tinygrad_edu.core.base import Tensor, raw
from tinygrad_edu.core.messages.errors import require_tensor
from tinygrad_edu.core.observers.provenance import composite
from tinygrad_edu.core.values.dtypes import bool as bool_dtype
from tinygrad_edu.operations.arranging.reshaping import broadcast_tensors
from tinygrad_edu.operations.pointwise.arithmetic import Operand
from tinygrad_edu.operations.pointwise.comparison import isnan, isneginf, isposinf
from tinygrad_edu.primitives import comparison, indexing


@overload
def where(condition: Tensor) -> tuple[Tensor, ...]: ...
@overload
def where(condition: Tensor, input: Operand, other: Operand) -> Tensor: ...
def where(condition: Tensor, input: Any = None, other: Any = None) -> Any:
    """`input` where the condition holds, and `other` elsewhere. Alone: the places where it holds.

    >>> x = tg.tensor([-1.0, 2.0])
    >>> tg.where(x > 0, x, 0)
    tensor([0., 2.])
    """
    if input is None and other is None:
        return nonzero(condition, as_tuple=True)
    require_mask(condition, "where")
    return apply(comparison.where, condition, input, other)


def where_method(self: Tensor, condition: Tensor, other: Operand) -> Tensor:
    """This tensor where the condition holds, and `other` elsewhere."""
    return where(condition, self, other)


@composite
def nan_to_num(
    input: Tensor,
    nan: float | None = None,
    posinf: float | None = None,
    neginf: float | None = None,
) -> Tensor:
    """Replace NaN by `nan` or 0, and infinities by the given values or the furthest finite ones."""
    if not input.is_floating_point():
        return input.clone()
    largest = float(np.finfo(input.dtype.numpy).max)
    out = where(isnan(input), nan or 0, input)
    out = where(isposinf(input), largest if posinf is None else posinf, out)
    return where(isneginf(input), -largest if neginf is None else neginf, out)


@composite
def masked_select(input: Tensor, mask: Tensor) -> Tensor:
    """A vector of the elements where the mask holds. The two are broadcast first."""
    require_mask(mask, "masked_select")
    input, mask = broadcast_tensors(input, mask)
    return input[mask]


@composite
def masked_fill(input: Tensor, mask: Tensor, value: Operand) -> Tensor:
    """A copy with `value` wherever the mask holds."""
    require_mask(mask, "masked_fill")
    if np.ndim(raw(value)):
        raise RuntimeError("masked_fill takes one value. To take many, use `where`.")
    return where(mask, input.new_zeros(()).fill_(value), input).contiguous()


def require_mask(mask: Tensor, operation: str) -> None:
    require_tensor(mask, operation)
    if mask.dtype is not bool_dtype:
        raise RuntimeError(f"{operation} needs a mask of bools, not {mask.dtype}. Try `mask != 0`.")


def nonzero(input: Tensor, *, as_tuple: bool = False) -> Any:
    """The places of the elements that are not 0: one row for each, or one tensor for each axis."""
    if as_tuple:
        return nonzero(input if input.ndim else input[None]).unbind(1)
    return apply(indexing.nonzero, input)


def argwhere(input: Tensor) -> Tensor:
    """The places of the elements that are not 0, one row for each."""
    return apply(indexing.nonzero, input)
