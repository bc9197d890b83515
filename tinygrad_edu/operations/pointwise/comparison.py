"""Comparisons, which give masks."""

import math

from tinygrad_edu.core.apply import apply
from tinygrad_edu.core.base import Tensor
from tinygrad_edu.operations.pointwise.arithmetic import Operand
from tinygrad_edu.primitives import comparison


def eq(input: Tensor, other: Operand) -> Tensor:
    """``input == other``, element by element.

    >>> tg.tensor([1, 2]) == 2
    tensor([False,  True])
    """
    return apply(comparison.eq, input, other)


def ne(input: Tensor, other: Operand) -> Tensor:
    """``input != other``, element by element."""
    return apply(comparison.ne, input, other)


def lt(input: Tensor, other: Operand) -> Tensor:
    """``input < other``, element by element."""
    return apply(comparison.lt, input, other)


def le(input: Tensor, other: Operand) -> Tensor:
    """``input <= other``, element by element."""
    return apply(comparison.le, input, other)


def gt(input: Tensor, other: Operand) -> Tensor:
    """``input > other``, element by element."""
    return apply(comparison.lt, other, input)


def ge(input: Tensor, other: Operand) -> Tensor:
    """``input >= other``, element by element."""
    return apply(comparison.le, other, input)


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
