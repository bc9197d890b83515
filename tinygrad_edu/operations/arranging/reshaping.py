"""The same elements in another shape. The result is a view wherever the memory allows it."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from tinygrad_edu.core.apply import apply
from tinygrad_edu.core.base import Tensor
from tinygrad_edu.core.messages.errors import broadcast_mismatch, require_tensor
from tinygrad_edu.core.observers.provenance import composite
from tinygrad_edu.core.values import dtypes
from tinygrad_edu.core.values.broadcasting import broadcast
from tinygrad_edu.core.values.shapes import (
    Dims,
    Size,
    Sizes,
    accepts_axis,
    as_axes,
    as_axis,
    as_shape,
    names_no_dims,
)
from tinygrad_edu.operations.properties import contiguous_format
from tinygrad_edu.operations.properties import memory_format as MemoryFormat
from tinygrad_edu.primitives import reshaping, strides


def reshape(input: Tensor, *sizes: Sizes, shape: Sequence[int] | None = None) -> Tensor:
    """Lay the elements out in a new shape, row by row. One size may be -1, to be worked out.

    >>> tg.arange(6).reshape(2, -1)
    tensor([[0, 1, 2],
            [3, 4, 5]])
    """
    wanted = as_shape(sizes if shape is None else shape)
    if min(wanted, default=0) < -1:
        raise RuntimeError(f"Invalid shape {list(wanted)}: the only negative size allowed is -1.")
    return apply(reshaping.reshape, input, wanted)


def view(input: Tensor, *sizes: Sizes, size: Sequence[int] | None = None) -> Tensor:
    """`reshape`, but never a copy."""
    if sizes and isinstance(sizes[0], dtypes.dtype):
        raise NotImplementedError("view(dtype) is not supported. To convert, use `.to(dtype)`.")
    result = reshape(input, *sizes, shape=size)
    if result._version is not input._version:
        raise RuntimeError(
            "view size is not compatible with input tensor's size and stride: after a transpose "
            "or a slice, the elements are out of order in memory. Use .reshape(...) instead."
        )
    return result


def view_as(input: Tensor, other: Tensor) -> Tensor:
    """`view` in the shape of `other`."""
    return view(input, other.shape)


def reshape_as(input: Tensor, other: Tensor) -> Tensor:
    """`reshape` to the shape of `other`."""
    return reshape(input, other.shape)


def flatten(input: Tensor, start_dim: int = 0, end_dim: int = -1) -> Tensor:
    """Merge the dimensions from `start_dim` to `end_dim` into one."""
    require_tensor(input, "flatten")
    shape = input._array.shape
    start, end = as_axis(start_dim, len(shape)), as_axis(end_dim, len(shape)) + 1
    if start >= end:
        raise RuntimeError("flatten's start_dim cannot come after its end_dim.")
    merged = (*shape[:start], math.prod(shape[start:end]), *shape[end:])
    return input if merged == shape else apply(reshaping.reshape, input, merged)


def ravel(input: Tensor) -> Tensor:
    """All the elements as a vector."""
    return contiguous(input).reshape(-1)


def _for_each(tensors: tuple[Any, ...], change: Callable[[Tensor], Tensor]) -> Any:
    given = tensors[0] if len(tensors) == 1 else tensors
    return tuple(map(change, given)) if isinstance(given, list | tuple) else change(given)


def atleast_1d(*tensors: Tensor | Sequence[Tensor]) -> Any:
    """A number becomes a vector."""
    return _for_each(tensors, lambda x: x if x.ndim else x[None])


def atleast_2d(*tensors: Tensor | Sequence[Tensor]) -> Any:
    """A number or a vector becomes a matrix of one row."""
    return _for_each(tensors, lambda x: x if x.ndim > 1 else atleast_1d(x)[None])


def atleast_3d(*tensors: Tensor | Sequence[Tensor]) -> Any:
    """`atleast_2d`, and then a matrix gets a last dimension of size one."""
    return _for_each(tensors, lambda x: x if x.ndim > 2 else atleast_2d(x)[..., None])


def unflatten(input: Tensor, dim: int, sizes: Sequence[int]) -> Tensor:
    """Split one dimension into several."""
    shape, axis = input._array.shape, as_axis(dim, input.ndim)
    if not shape:
        raise RuntimeError("A 0-d tensor has no dimension to unflatten.")
    known = math.prod(size for size in sizes if size != -1)
    if known and list(sizes).count(-1) == 1:  # of an empty tensor, `reshape` cannot work it out
        sizes = [shape[axis] // known if size == -1 else size for size in sizes]
    return reshape(input, *shape[:axis], *sizes, *shape[axis + 1 :])


@accepts_axis
def squeeze(input: Tensor, dim: Dims = None) -> Tensor:
    """Remove dimensions of size one: all of them, or those among `dim`."""
    axes = () if names_no_dims(dim) else as_axes(dim, input.ndim)
    shape = input._array.shape
    return reshape(input, [n for axis, n in enumerate(shape) if n != 1 or axis not in axes])


@accepts_axis
def unsqueeze(input: Tensor, dim: int) -> Tensor:
    """Insert a dimension of size one.

    >>> tg.zeros(3).unsqueeze(1).shape
    torch.Size([3, 1])
    """
    shape = input._array.shape
    axis = as_axis(dim, len(shape) + 1)
    return apply(reshaping.reshape, input, (*shape[:axis], 1, *shape[axis:]))


def permute(input: Tensor, *order: Sizes, dims: Sequence[int] | None = None) -> Tensor:
    """Put the dimensions in another order."""
    axes = tuple(as_axis(dim, input.ndim) for dim in as_shape(order if dims is None else dims))
    if sorted(axes) != list(range(input.ndim)):
        raise RuntimeError(f"permute must name each of the {input.ndim} dimensions once: {axes}.")
    return apply(reshaping.permute, input, axes)


def transpose(input: Tensor, dim0: int, dim1: int) -> Tensor:
    """Swap two dimensions."""
    ndim = input._array.ndim
    a, b = as_axis(dim0, ndim), as_axis(dim1, ndim)
    return apply(reshaping.permute, input, tuple({a: b, b: a}.get(i, i) for i in range(ndim)))


def swapaxes(input: Tensor, axis0: int, axis1: int) -> Tensor:
    """`transpose`, under NumPy's name."""
    return transpose(input, axis0, axis1)


def t(input: Tensor) -> Tensor:
    """Transpose a matrix. A vector or a number stays as it is."""
    if input.ndim > 2:
        raise RuntimeError(f"t() is for at most 2 dimensions, not {input.ndim}. Use `transpose`.")
    return transpose(input, 0, -1)


def movedim(input: Tensor, source: Sizes, destination: Sizes) -> Tensor:
    """Move dimensions to new places. The others keep their order."""
    taken, put = (
        [as_axis(dim, input.ndim) for dim in as_shape([dims])] for dims in (source, destination)
    )
    if not len(taken) == len(put) == len(set(put)):
        raise RuntimeError("movedim needs a destination of its own for each source.")
    order = [axis for axis in range(input.ndim) if axis not in taken]
    for place, axis in sorted(zip(put, taken, strict=True)):
        order.insert(place, axis)
    return permute(input, order[: input.ndim])


def expand(input: Tensor, *sizes: Sizes, size: Sequence[int] | None = None) -> Tensor:
    """Repeat dimensions of size one, without copying. -1 leaves a size as it is."""
    wanted, shape = as_shape(sizes if size is None else size), input._array.shape
    added = len(wanted) - len(shape)
    full = tuple(
        shape[i - added] if n == -1 and i >= added >= 0 else n for i, n in enumerate(wanted)
    )
    return apply(broadcast, input, full)


@broadcast.on_failure
def _(x: Any, shape: Any) -> str:
    return f"shape {list(x.shape)} cannot become {list(shape)}: only a size of 1 can be repeated."


def expand_as(input: Tensor, other: Tensor) -> Tensor:
    """`expand` to the shape of `other`."""
    return expand(input, other.shape)


def broadcast_shapes(*shapes: Sizes) -> Size:
    """The shape that tensors of these shapes give when they are added."""
    given = [as_shape([shape]) for shape in shapes]
    if mismatch := broadcast_mismatch(given):
        raise RuntimeError(f"The {mismatch}")
    return Size(np.broadcast_shapes(*given))


def broadcast_tensors(*tensors: Tensor) -> tuple[Tensor, ...]:
    """`expand` each tensor to the shape that they broadcast to."""
    shape = broadcast_shapes(*(tensor.shape for tensor in tensors))
    return tuple(x if x.shape == shape else expand(x, shape) for x in tensors)


@composite
def unfold(input: Tensor, dimension: int, size: int, step: int) -> Tensor:
    """A view of windows of `size`, `step` apart. A new last dimension runs through each window.

    >>> tg.arange(4).unfold(0, 2, 1)
    tensor([[0, 1],
            [1, 2],
            [2, 3]])
    """
    axis, length = as_axis(dimension, input.ndim), atleast_1d(input).size(dimension)
    if not 0 <= size <= length or step < 1:
        raise RuntimeError(f"Windows of {size}, {step} apart, do not fit a length of {length}.")
    windows = apply(strides.sliding, movedim(atleast_1d(input), axis, -1), size, step)
    return movedim(windows, -2, axis) if input.ndim else windows[0]


@composite
def repeat(input: Tensor, *repeats: Sizes) -> Tensor:
    """Lay copies of the whole tensor side by side, so many along each dimension."""
    counts = as_shape(repeats)
    if len(counts) < input.ndim:
        raise RuntimeError(f"repeat needs a count for each of the {input.ndim} dimensions.")
    shape = (1,) * (len(counts) - input.ndim) + input._array.shape
    spaced = reshape(input, [n for size in shape for n in (1, size)])
    copies = expand(spaced, [n for pair in zip(counts, shape, strict=True) for n in pair])
    return apply(reshaping.clone, copies, "C").reshape(np.multiply(counts, shape).tolist())


def flip(input: Tensor, *axes: Sizes, dims: Sequence[int] | None = None) -> Tensor:
    """A copy with the order reversed along the given dimensions."""
    chosen = as_shape(axes if dims is None else dims)
    return apply(reshaping.flip, input, as_axes(chosen, input.ndim) if chosen else ())


def clone(input: Tensor, *, memory_format: MemoryFormat | None = None) -> Tensor:
    """A copy with memory of its own. Gradients flow through it to the original."""
    by_rows = memory_format is contiguous_format or 0 in input._array.strides
    return apply(reshaping.clone, input, "C" if by_rows else "K")


def is_contiguous(input: Tensor) -> bool:
    """Whether the elements lie in memory row by row, with no gaps."""
    return input._array.flags.c_contiguous


def contiguous(input: Tensor, *, memory_format: MemoryFormat = contiguous_format) -> Tensor:
    """The tensor itself if it `is_contiguous`, and otherwise a copy that is."""
    return input if is_contiguous(input) else apply(reshaping.clone, input, "C")
