"""Arithmetic between tensors, with broadcasting."""

from typing import Any

import numpy as np

from tinygrad_edu.core.apply import apply
from tinygrad_edu.core.base import Tensor, TensorBase, raw
from tinygrad_edu.core.observers.provenance import composite
from tinygrad_edu.core.values.promotion import result_type
from tinygrad_edu.operations.arranging.reshaping import broadcast_tensors
from tinygrad_edu.operations.support.flat import with_zero_slope
from tinygrad_edu.operations.support.precision import promoted, scaled
from tinygrad_edu.primitives import arithmetic, comparison

type Operand = Tensor | float


def add(input: Operand, other: Operand, *old: Tensor, alpha: float = 1) -> Tensor:
    """``input + alpha * other``.

    >>> tg.tensor([1.0, 2.0]) + tg.tensor([[10.0], [20.0]])
    tensor([[11., 12.],
            [21., 22.]])
    """
    if old:
        alpha, other = _scale_first(other, *old)
    return apply(arithmetic.add, input, other if alpha == 1 else _times_alpha(input, other, alpha))


def sub(input: Operand, other: Operand, *old: Tensor, alpha: float = 1) -> Tensor:
    """``input - alpha * other``."""
    if old:
        alpha, other = _scale_first(other, *old)
    if _is_bool(input) or _is_bool(other):
        raise RuntimeError(
            "Subtraction is not defined for bools. To invert a mask, write `~mask`. To count "
            "with it, convert it with `.float()`."
        )
    return apply(arithmetic.sub, input, other if alpha == 1 else _times_alpha(input, other, alpha))


def _times_alpha(input: Operand, other: Operand, alpha: float) -> Operand:
    if not isinstance(other, TensorBase):
        return other * alpha
    term = promoted(input, other)[1]
    if isinstance(alpha, float | np.floating) and not term.is_floating_point():
        raise RuntimeError(f"alpha={alpha} cannot scale integers. Convert them with `.float()`.")
    return scaled(term, alpha)


def _scale_first(scale: Any, *tensors: Tensor) -> Any:
    """Read the old spelling ``x.add_(-lr, grad)``, in which the factor comes before the tensors."""
    if np.ndim(raw(scale)):
        raise TypeError("Got one tensor too many. To combine three, write `a + b + c`.")
    return scale, *tensors


def _is_bool(operand: Operand) -> bool:
    value = raw(operand)
    return value.dtype.kind == "b" if isinstance(value, np.ndarray) else isinstance(value, bool)


def mul(input: Operand, other: Operand) -> Tensor:
    """Multiply element by element. For the matrix product, see `matmul`."""
    return apply(arithmetic.mul, input, other)


def div(input: Operand, other: Operand, *, rounding_mode: str | None = None) -> Tensor:
    """Divide. Integers give floats, unless `rounding_mode` is "floor" or "trunc".

    >>> tg.tensor([7, -7]) / 2
    tensor([ 3.5000, -3.5000])
    """
    if rounding_mode is None:
        return apply(arithmetic.div, input, other)
    if rounding_mode == "floor":
        return floor_divide(input, other)
    if rounding_mode == "trunc":
        return _divide_toward_zero(input, other)
    raise RuntimeError(f"rounding_mode must be None, 'trunc' or 'floor', not {rounding_mode!r}.")


@composite
def _divide_toward_zero(input: Operand, other: Operand) -> Tensor:
    down = floor_divide(input, other)
    if down.is_floating_point():
        return with_zero_slope(div(input, other).detach().trunc(), input, other)
    return down + ((down < 0) & (remainder(input, other) != 0))


def floor_divide(input: Operand, other: Operand) -> Tensor:
    """Divide and round down, as ``//`` does."""
    return apply(arithmetic.floor_divide, input, other)


def remainder(input: Operand, other: Operand) -> Tensor:
    """What ``//`` leaves over. It has the sign of `other`, as Python's ``%`` does."""
    return apply(arithmetic.remainder, input, other)


@composite
def fmod(input: Tensor, other: Operand) -> Tensor:
    """What dividing toward zero leaves over. It has the sign of `input`."""
    input, divisor = promoted(input, other)
    sign = apply(comparison.where, input < 0, -1, 1).to(input)
    return sign * remainder(sign * input, abs(divisor))


def true_divide(input: Operand, other: Operand) -> Tensor:
    """Divide, as ``/`` does."""
    return div(input, other)


def pow(input: Operand, exponent: Operand) -> Tensor:
    """Raise each element to a power."""
    if type(exponent) is int and exponent < 0 and result_type([raw(input)]).kind != "f":
        raise RuntimeError(
            "Integers to negative integer powers are not allowed. Convert with `.float()`."
        )
    return apply(arithmetic.pow, input, exponent)


def float_power(input: Tensor, exponent: Operand) -> Tensor:
    """`pow`, in float64."""
    return pow(input.double(), exponent.double() if hasattr(exponent, "double") else exponent)


def neg(input: Tensor) -> Tensor:
    """Change the sign of each element."""
    return apply(arithmetic.neg, input)


def maximum(input: Tensor, other: Tensor) -> Tensor:
    """The larger of each pair. At a tie, each gets half of the gradient."""
    return apply(comparison.maximum, input, other)


def minimum(input: Tensor, other: Tensor) -> Tensor:
    """The smaller of each pair. At a tie, each gets half of the gradient."""
    return apply(comparison.minimum, input, other)


def clamp(input: Tensor, min: Operand | None = None, max: Operand | None = None) -> Tensor:
    """Move each element into [min, max]. No gradient passes through those that were moved.

    None passes through one that is exactly on a limit either, unless the limit is a tensor. Then
    each gets half, as in `maximum`.

    >>> tg.tensor([-2.0, 0.5, 3.0]).clamp(0, 1)
    tensor([0.0000, 0.5000, 1.0000])
    """
    if min is None and max is None:
        raise RuntimeError("clamp needs at least one of `min` and `max`.")
    are_tensors = isinstance(min, TensorBase) or isinstance(max, TensorBase)
    if max is None:
        return apply(comparison.maximum if are_tensors else comparison.clamp_min, input, min)
    if min is None:
        return apply(comparison.minimum if are_tensors else comparison.clamp_max, input, max)
    return apply(comparison.clamp_between if are_tensors else comparison.clamp, input, min, max)


def clamp_min(input: Tensor, min: Operand) -> Tensor:
    """`clamp` from below."""
    return clamp(input, min=min)


def clamp_max(input: Tensor, max: Operand) -> Tensor:
    """`clamp` from above."""
    return clamp(input, max=max)


@composite
def fmax(input: Tensor, other: Tensor) -> Tensor:
    """The larger of each pair, where any number beats NaN."""
    return _past_nan(maximum(input, other), input, other)


@composite
def fmin(input: Tensor, other: Tensor) -> Tensor:
    """The smaller of each pair, where any number beats NaN."""
    return _past_nan(minimum(input, other), input, other)


def _past_nan(chosen: Tensor, input: Tensor, other: Tensor) -> Tensor:
    chosen = apply(comparison.where, input.isnan(), other, chosen)
    return apply(comparison.where, other.isnan(), input, chosen)


@composite
def addcmul(
    input: Tensor, tensor1: Tensor, tensor2: Tensor, *old: Tensor, value: float = 1
) -> Tensor:
    """``input + value * tensor1 * tensor2``."""
    if old:
        value, tensor1, tensor2 = _scale_first(tensor1, tensor2, *old)
    input, tensor1, tensor2 = broadcast_tensors(*promoted(input, tensor1, tensor2))
    return input + scaled(tensor1, value) * tensor2


@composite
def addcdiv(
    input: Tensor, tensor1: Tensor, tensor2: Tensor, *old: Tensor, value: float = 1
) -> Tensor:
    """``input + value * tensor1 / tensor2``."""
    if old:
        value, tensor1, tensor2 = _scale_first(tensor1, tensor2, *old)
    input, tensor1, tensor2 = broadcast_tensors(*promoted(input, tensor1, tensor2))
    return input + value * tensor1 / tensor2


@composite
def lerp(input: Tensor, end: Tensor, weight: Operand) -> Tensor:
    """The point that lies `weight` of the way from `input` to `end`."""
    gap = end - input
    # From the nearer end, so that a weight of 0 or 1 gives that end exactly.
    if isinstance(weight, int | float):
        return input + weight * gap if abs(weight) < 0.5 else end - (1 - weight) * gap
    return apply(
        comparison.where, abs(weight) < 0.5, input + weight * gap, end - (1 - weight) * gap
    )
