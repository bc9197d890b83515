"""Copies of elements laid out anew: repeated, rolled, turned, or spread over a grid."""

import itertools
from collections.abc import Sequence
from typing import Any

from tinygrad_edu.core.base import Tensor, TensorBase
from tinygrad_edu.core.observers.provenance import composite
from tinygrad_edu.core.values import dtypes
from tinygrad_edu.core.values.shapes import Sizes, accepts_axis, as_axis, as_shape, names_no_dims
from tinygrad_edu.operations.along_dims.sorting import searchsorted
from tinygrad_edu.operations.arranging.joining import cat, stack
from tinygrad_edu.operations.making.creation import arange, as_tensor, tensor


def tile(input: Tensor, *repeats: Sizes, dims: Sequence[int] | None = None) -> Tensor:
    """`repeat`, where counts that are left out at the front are 1."""
    counts = as_shape(repeats if dims is None else dims)
    return input.repeat((1,) * (input.ndim - len(counts)) + counts)


@accepts_axis
@composite
def repeat_interleave(
    input: Tensor,
    repeats: Tensor | int | None = None,
    dim: int | None = None,
    *,
    output_size: int | None = None,
) -> Tensor:
    """Repeat each slice along `dim` next to itself: all equally often, or each its own number.

    >>> tg.tensor([1, 2]).repeat_interleave(2)
    tensor([1, 1, 2, 2])
    """
    if repeats is None:
        return repeat_interleave(arange(len(input)).to(input), input, output_size=output_size)
    if dim is None:
        input, dim = input.reshape(-1), 0
    length, counts = input.size(dim), as_tensor(repeats)
    if counts.is_floating_point() or counts.shape not in ((), (1,), (length,)):
        raise RuntimeError(f"repeats must be one whole number, or a vector of {length} of them.")
    if (counts < 0).any() if isinstance(repeats, TensorBase) else repeats < 0:
        raise RuntimeError("repeats cannot be negative.")
    if isinstance(repeats, TensorBase):
        total = int(counts.expand(length).sum())
    else:
        total = int(repeats) * length  # with no look at a tensor, so that it can be traced
    if output_size not in (None, total):
        raise RuntimeError(f"output_size is {output_size}, but the repeats add up to {total}.")
    ends = counts.expand(length).cumsum(0)
    return input.index_select(dim, searchsorted(ends, arange(total), right=True))


@composite
def roll(input: Tensor, shifts: Sizes, dims: Sizes | None = None) -> Tensor:
    """Move elements forward along `dims`. Those that fall off the end come in at the start.

    >>> tg.arange(4).roll(1)
    tensor([3, 0, 1, 2])
    """
    if dims is None or names_no_dims(dims):
        return roll(input.reshape(-1), shifts, 0).reshape(input.shape)
    shifts, dims = as_shape([shifts]), as_shape([dims])
    if len(shifts) != len(dims):
        raise RuntimeError(f"roll needs a shift for each dimension: got {shifts} for {dims}.")
    for shift, dim in zip(shifts, dims, strict=True):
        length = input.size(dim)
        wrapped = shift % max(length, 1)
        input = cat(input.split([length - wrapped, wrapped], dim)[::-1], dim)
    return input


def fliplr(input: Tensor) -> Tensor:
    """Reverse the order of the columns."""
    return _flip(input, 1)


def flipud(input: Tensor) -> Tensor:
    """Reverse the order of the rows."""
    return _flip(input, 0)


def _flip(input: Tensor, dim: int) -> Tensor:
    if input.ndim <= dim:
        raise RuntimeError(f"Shape {list(input.shape)} has no dimension {dim} to flip.")
    return input.flip(dim)


@composite
def rot90(input: Tensor, k: int = 1, dims: Sequence[int] = (0, 1)) -> Tensor:
    """Turn `k` quarter turns, from the first of `dims` toward the second."""
    if input.ndim < 2 or len(dims) != 2 or len({as_axis(dim, input.ndim) for dim in dims}) < 2:
        raise RuntimeError(
            f"rot90 needs two different dimensions, but got {list(dims)} of {list(input.shape)}."
        )
    flipped = input.flip([[], dims[1:], dims, dims[:1]][k % 4])
    return flipped.transpose(*dims) if k % 2 else flipped


def meshgrid(*tensors: Any, indexing: str | None = None) -> tuple[Tensor, ...]:
    """The coordinates of every point of a grid. "ij" puts the first down the rows, "xy" across.

    >>> tg.meshgrid(tg.arange(2), tg.arange(3), indexing="ij")[0]
    tensor([[0, 0, 0],
            [1, 1, 1]])
    """
    lines = tensors[0] if len(tensors) == 1 and isinstance(tensors[0], list | tuple) else tensors
    if indexing not in (None, "ij", "xy"):
        raise RuntimeError(f"indexing must be 'ij' or 'xy', not {indexing!r}.")
    if any(line.ndim > 1 or line.dtype is not lines[0].dtype for line in lines):
        raise RuntimeError("meshgrid needs vectors, all of one dtype.")
    shape = [line.numel() for line in lines]
    grids = [
        line.reshape(line.numel(), *[1] * (len(lines) - 1 - axis)).expand(shape)
        for axis, line in enumerate(lines)
    ]
    return tuple(grid.transpose(0, 1) if indexing == "xy" and shape[1:] else grid for grid in grids)


@composite
def cartesian_prod(*tensors: Tensor) -> Tensor:
    """A row for each way to take one element from each vector."""
    if len(tensors) == 1:
        return tensors[0]
    return stack([grid.flatten() for grid in meshgrid(*tensors)], 1)


@composite
def combinations(input: Tensor, r: int = 2, with_replacement: bool = False) -> Tensor:
    """A row for each way to choose `r` elements of a vector."""
    if input.ndim != 1:
        raise RuntimeError(f"combinations needs a vector, but got shape {list(input.shape)}.")
    choose = itertools.combinations_with_replacement if with_replacement else itertools.combinations
    places = tensor(list(choose(range(len(input)), r)), dtype=dtypes.int64)
    return input[places.reshape(len(places), r) if r else places.reshape(0)]
