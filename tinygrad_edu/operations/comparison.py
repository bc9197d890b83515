"""Comparisons, and the masks that they make."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any, overload

import numpy as np

from tinygrad_edu.core.apply import apply
from tinygrad_edu.core.base import raw
from tinygrad_edu.core.dtypes import bool as bool_dtype
from tinygrad_edu.core.errors import require_tensor
from tinygrad_edu.core.provenance import composite
from tinygrad_edu.operations.arithmetic import Operand, floor_divide, mul
from tinygrad_edu.operations.creation import as_tensor
from tinygrad_edu.operations.reshaping import broadcast_tensors
from tinygrad_edu.operations.type_info import result_type
from tinygrad_edu.primitives import indexing, selection

if TYPE_CHECKING:
    from tinygrad_edu._tensor import Tensor


def eq(input: Tensor, other: Operand) -> Tensor:
    """``input == other``, element by element.

    >>> tg.tensor([1, 2]) == 2
    tensor([False,  True])
    """
    return apply(selection.eq, input, other)


def ne(input: Tensor, other: Operand) -> Tensor:
    """``input != other``, element by element."""
    return apply(selection.ne, input, other)


def lt(input: Tensor, other: Operand) -> Tensor:
    """``input < other``, element by element."""
    return apply(selection.lt, input, other)


def le(input: Tensor, other: Operand) -> Tensor:
    """``input <= other``, element by element."""
    return apply(selection.le, input, other)


def gt(input: Tensor, other: Operand) -> Tensor:
    """``input > other``, element by element."""
    return apply(selection.lt, other, input)


def ge(input: Tensor, other: Operand) -> Tensor:
    """``input >= other``, element by element."""
    return apply(selection.le, other, input)


def bitwise_and(input: Tensor, other: Operand) -> Tensor:
    """``input & other``, for masks and integers."""
    return apply(selection.bitwise_and, input, other)


def bitwise_or(input: Tensor, other: Operand) -> Tensor:
    """``input | other``, for masks and integers."""
    return apply(selection.bitwise_or, input, other)


def bitwise_xor(input: Tensor, other: Operand) -> Tensor:
    """``input ^ other``, for masks and integers."""
    return apply(selection.bitwise_xor, input, other)


def bitwise_not(input: Tensor) -> Tensor:
    """``~input``, for masks and integers."""
    if input.is_floating_point():
        raise TypeError("`~` needs a mask or integers, but this tensor holds floats.")
    return bitwise_xor(input, True if input.dtype is bool_dtype else -1)


def bitwise_left_shift(input: Operand, other: Operand) -> Tensor:
    """``input << other``, for integers."""
    return mul(input, _power_of_two(input, other)).to(result_type(input, other))


def bitwise_right_shift(input: Operand, other: Operand) -> Tensor:
    """``input >> other``, for integers."""
    by_one = floor_divide(input, _power_of_two(input, as_tensor(other).clamp(max=1)))
    rest = (as_tensor(other).long() - 1).clamp(0, 62)  # in two steps, as 2⁶³ is not an int64
    return floor_divide(by_one, _power_of_two(input, rest)).to(result_type(input, other))


def _power_of_two(input: Operand, other: Operand) -> Tensor:
    if result_type(input, other).is_floating_point:
        raise NotImplementedError("Only integers have bits to shift. Convert with `.long()`.")
    return broadcast_tensors(as_tensor(input), 2 ** as_tensor(other).long())[1]


def logical_and(input: Tensor, other: Tensor) -> Tensor:
    """Where both are true, or not zero."""
    return input.bool() & other.bool()


def logical_or(input: Tensor, other: Tensor) -> Tensor:
    """Where either is true, or not zero."""
    return input.bool() | other.bool()


def logical_xor(input: Tensor, other: Tensor) -> Tensor:
    """Where just one is true, or not zero."""
    return input.bool() ^ other.bool()


def logical_not(input: Tensor) -> Tensor:
    """Where it is false, or zero."""
    return eq(input, 0)


def isnan(input: Tensor) -> Tensor:
    """Which elements are NaN, the only value that differs from itself."""
    return ne(input, input)


def isinf(input: Tensor) -> Tensor:
    """Which elements are infinite."""
    return eq(input.detach().abs(), math.inf)


def isposinf(input: Tensor) -> Tensor:
    """Which elements are +inf."""
    return eq(input, math.inf)


def isneginf(input: Tensor) -> Tensor:
    """Which elements are -inf."""
    return eq(input, -math.inf)


def isfinite(input: Tensor) -> Tensor:
    """Which elements are neither infinite nor NaN."""
    return lt(input.detach().abs(), math.inf)


def isclose(
    input: Tensor, other: Tensor, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False
) -> Tensor:
    """Where ``|input - other| <= atol + rtol * |other|``."""
    if input.dtype is not other.dtype:
        raise RuntimeError(f"Cannot compare {input.dtype} with {other.dtype}: convert one of them.")
    if rtol < 0 or atol < 0:
        raise RuntimeError(f"A tolerance cannot be negative, but got rtol={rtol} and atol={atol}.")
    a, b = input.detach().double(), other.detach().double()
    close = eq(a, b) | (isfinite(b) & le((a - b).abs(), atol + rtol * b.abs()))
    return close | (isnan(a) & isnan(b)) if equal_nan else close


def allclose(
    input: Tensor, other: Tensor, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False
) -> bool:
    """Whether `isclose` holds everywhere."""
    return bool(isclose(input, other, rtol, atol, equal_nan).all())


def equal(input: Tensor, other: Tensor) -> bool:
    """Whether two tensors have the same shape and the same elements."""
    return input.shape == other.shape and bool(eq(input, other).all())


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
    return apply(selection.where, condition, input, other)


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
