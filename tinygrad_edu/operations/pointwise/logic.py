"""And, or, not and shifts, on masks and on the bits of integers."""

from tinygrad_edu.core.apply import apply
from tinygrad_edu.core.base import Tensor
from tinygrad_edu.core.values.dtypes import bool as bool_dtype
from tinygrad_edu.operations.arranging.reshaping import broadcast_tensors
from tinygrad_edu.operations.making.creation import as_tensor
from tinygrad_edu.operations.pointwise.arithmetic import Operand, floor_divide, mul
from tinygrad_edu.operations.pointwise.comparison import eq
from tinygrad_edu.operations.type_info import result_type
from tinygrad_edu.primitives import comparison


def bitwise_and(input: Tensor, other: Operand) -> Tensor:
    """``input & other``, for masks and integers."""
    return apply(comparison.bitwise_and, input, other)


def bitwise_or(input: Tensor, other: Operand) -> Tensor:
    """``input | other``, for masks and integers."""
    return apply(comparison.bitwise_or, input, other)


def bitwise_xor(input: Tensor, other: Operand) -> Tensor:
    """``input ^ other``, for masks and integers."""
    return apply(comparison.bitwise_xor, input, other)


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
