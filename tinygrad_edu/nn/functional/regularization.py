"""Dropout and its relatives."""

import math

from tinygrad_edu._tensor import Tensor
from tinygrad_edu.core.apply import apply
from tinygrad_edu.core.base import Shape
from tinygrad_edu.core.observers.provenance import called
from tinygrad_edu.core.values.generator import current_generator
from tinygrad_edu.nn.functional.activations import SELU_ALPHA, SELU_SCALE
from tinygrad_edu.nn.functional.checks import layer, require_layout
from tinygrad_edu.primitives.creation import coin_flips


def check_probability(p: float) -> None:
    if not 0 <= p <= 1:
        raise ValueError(f"The dropout probability must be between 0 and 1, but is {p}.")


def _survivors(input: Tensor, p: float, shape: Shape | None = None) -> Tensor:
    """0 with probability `p`, and otherwise 1: for each element of `input`, or in a `shape`."""
    array = input._array
    if shape is None and not array.flags.c_contiguous:
        # PyTorch flips its coins in the order of memory, so a seed gives the same mask only thus.
        order = sorted(range(array.ndim), key=lambda axis: -array.strides[axis])
        flips = _survivors(input, p, tuple(array.shape[axis] for axis in order))
        return flips.permute([order.index(axis) for axis in range(array.ndim)])
    shape = array.shape if shape is None else shape
    return apply(coin_flips, shape, 1 - p, array.dtype, current_generator())


def _drop(input: Tensor, p: float, training: bool, inplace: bool, shape: Shape | None) -> Tensor:
    check_probability(p)
    if not training or p == 0:
        return input
    mask = called("mask", _survivors(input, p, shape) / (1 - p)) if p < 1 else 0
    return input.mul_(mask) if inplace else input * mask


@layer
def dropout(input: Tensor, p: float = 0.5, training: bool = True, inplace: bool = False) -> Tensor:
    """Zero each element with probability `p`, and scale up the rest so that the mean stays."""
    return _drop(input, p, training, inplace, None)


@layer
def dropout1d(
    input: Tensor, p: float = 0.5, training: bool = True, inplace: bool = False
) -> Tensor:
    """`dropout` of whole channels of [batch, channels, length]."""
    require_layout(input, "dropout1d", "batch, channels, length", "channels, length")
    return _drop(input, p, training, inplace, (*input.shape[:-1], 1))


@layer
def dropout2d(
    input: Tensor, p: float = 0.5, training: bool = True, inplace: bool = False
) -> Tensor:
    """`dropout` of whole channels of [batch, channels, height, width]."""
    return _drop(input, p, training, inplace, (*input.shape[:2], *[1] * (input.ndim - 2)))


@layer
def alpha_dropout(
    input: Tensor, p: float = 0.5, training: bool = False, inplace: bool = False
) -> Tensor:
    """The dropout for `selu`: it drops to selu's lowest value, and keeps mean and variance."""
    if not training or not 0 < p < 1:
        return _drop(input, p, training, inplace, None)
    lowest, kept = -SELU_ALPHA * SELU_SCALE, _survivors(input, p)
    scale = 1 / math.sqrt((1 - p) * (1 + p * lowest**2))
    factor, shift = scale * kept, scale * lowest * (1 - kept - p)
    return input.mul_(factor).add_(shift) if inplace else input * factor + shift
