"""Reading with square brackets, and the functions that pick elements by position."""

import operator
from typing import Any, NamedTuple

import numpy as np

from tinygrad_edu.core.apply import apply
from tinygrad_edu.core.base import Tensor, TensorBase, Value, raw, read, wrap
from tinygrad_edu.core.observers.provenance import composite
from tinygrad_edu.core.values.shapes import accepts_axis, as_axis
from tinygrad_edu.operations.arranging.reshaping import atleast_1d
from tinygrad_edu.primitives.comparison import check_range
from tinygrad_edu.primitives.indexing import INDEX, Key, index, subarray

_ALL = slice(None)


class Subscript(NamedTuple):
    """What stood between the brackets, in two stages: a view, and then index arrays on it.

    PyTorch takes the integers out first. NumPy treats them as index arrays, which would order
    the axes of ``x[0, :, [1, 2]]`` differently.
    """

    view_key: Key | None
    index_key: Key
    indices: list[Value]


def parse_subscript(subscript: Any) -> Subscript:
    if isinstance(subscript, list) and 0 < len(subscript) < 32 and _holds_indices(subscript):
        subscript = tuple(subscript)  # an old spelling that PyTorch still takes
    view_key: list[Any] = []
    index_key: list[Any] = []
    indices = []
    for item in map(_plain_item, subscript if isinstance(subscript, tuple) else (subscript,)):
        if isinstance(item, TensorBase):
            view_key += [_ALL] * (item._array.ndim if item._array.dtype == bool else 1)
            index_key.append(INDEX)
            indices.append(item)
        else:
            view_key.append(item)
            if not isinstance(item, int):
                index_key.append(item if item is ... else _ALL)
    if indices and all(item is ... or item == _ALL for item in view_key):
        return Subscript(None, tuple(index_key), indices)
    return Subscript(
        tuple(view_key) if ... in view_key else (*view_key, ...), tuple(index_key), indices
    )


def _holds_indices(items: list[Any]) -> bool:
    kinds = (list, tuple, slice, np.ndarray, TensorBase)
    return any(
        item is None or item is ... or isinstance(item, kinds) for item in items
    ) and not all(getattr(item, "ndim", None) == 0 for item in items)


def _plain_item(item: Any) -> Any:
    """An int, a slice of ints, None, `...`, or a tensor of positions or bools."""
    if type(item) is int or item is None or item is ...:
        return item
    if isinstance(item, slice):
        parts = (item.start, item.stop, item.step)
        start, stop, step = (None if part is None else operator.index(part) for part in parts)
        if step is not None and step <= 0:
            raise ValueError("step must be greater than zero. To reverse a tensor, use `flip`.")
        return slice(start, stop, step)
    if isinstance(item, np.integer):  # even of uint8, it is a position
        return int(item)
    if not isinstance(item, TensorBase):
        array = np.array(item)
        is_empty_list = not array.size and not isinstance(item, np.ndarray)  # NumPy guesses floats
        item = wrap(array.astype(np.int64) if is_empty_list else array)
    if item._array.dtype == np.uint8:  # masks of old
        return item != 0
    if item._array.dtype.kind not in "iub":
        raise IndexError(
            f"An index must hold integers or bools, not {item._array.dtype}. "
            "Convert a tensor with `.long()`, and a number with `int()`."
        )
    return int(read(item)) if item._array.ndim == 0 and item._array.dtype != bool else item


def getitem(input: Tensor, subscript: Any) -> Tensor:
    """``input[subscript]``. Integers and slices give a view. Lists and tensors give a copy."""
    if type(subscript) is int:
        return apply(subarray, input, (subscript, ...))
    view_key, index_key, indices = parse_subscript(subscript)
    if view_key is not None:
        input = apply(subarray, input, view_key)
    return apply(index, input, index_key, *indices) if indices else input


def at_axis(axis: int, item: Any) -> tuple[Any, ...]:
    """The subscript ``[:, :, item]``, with `item` at this axis."""
    return (*[_ALL] * axis, item)


def checked_positions(positions: Tensor, size: int, error: type[Exception], operation: str) -> None:
    """Refuse positions outside [0, size): only square brackets count from the end."""
    if raw(positions).dtype.kind != "i":
        raise RuntimeError(f"{operation} needs integer positions. Convert them with `.long()`.")
    message = f"{operation}: index {{found}} is out of range for a dimension of size {size}."
    apply(check_range, positions, 0, size - 1, error, message)


def along_dim(input: Tensor, dim: int, index: Tensor, operation: str) -> tuple[Tensor, ...]:
    """The subscript that takes `index` along `dim`, and keeps its own place along the others."""
    axis = as_axis(dim, input.ndim)
    sizes = list(zip(index.shape, input.shape, strict=False))
    if index.ndim != input.ndim or any(i > n for d, (i, n) in enumerate(sizes) if d != axis):
        raise RuntimeError(
            f"{operation}: an index of shape {list(index.shape)} does not fit an input of shape "
            f"{list(input.shape)}. It needs as many dimensions, and only dimension {axis} may be "
            "longer."
        )
    checked_positions(index, input.shape[axis], RuntimeError, operation)
    places = np.indices(index.shape, sparse=True)
    return tuple(index if d == axis else wrap(place) for d, place in enumerate(places))


@accepts_axis
@composite
def gather(input: Tensor, dim: int, index: Tensor) -> Tensor:
    """Pick along `dim`. For a matrix and dim=1, ``out[i, j] = input[i, index[i, j]]``.

    >>> tg.tensor([[1, 2], [3, 4]]).gather(1, tg.tensor([[1], [0]]))
    tensor([[2],
            [3]])
    """
    if input.ndim == 0 or index.ndim == 0:
        return gather(atleast_1d(input), dim, atleast_1d(index)).reshape(index.shape)
    return input[along_dim(input, dim, index, "gather")]


@accepts_axis
def index_select(input: Tensor, dim: int, index: Tensor) -> Tensor:
    """The slices along `dim` at the positions in the vector `index`."""
    axis = as_axis(dim, input.ndim)
    if index.ndim > 1:
        raise IndexError(f"index_select needs a vector of positions, not {list(index.shape)}.")
    if input.ndim == 0:
        return index_select(input[None], 0, index).reshape(())
    checked_positions(index, input.shape[axis], IndexError, "index_select")
    return input[at_axis(axis, index.reshape(-1))]


@composite
def take(input: Tensor, index: Tensor) -> Tensor:
    """The elements at `index`, counted row by row, in the shape of `index`."""
    return input.reshape(-1)[index.reshape(-1)].reshape(index.shape)


@accepts_axis
@composite
def take_along_dim(input: Tensor, indices: Tensor, dim: int | None = None) -> Tensor:
    """`gather`, with the other dimensions broadcast. It suits the result of `argsort`."""
    if dim is None:
        return take(input, indices.reshape(-1))
    if input.ndim != indices.ndim:
        raise RuntimeError(f"The input has {input.ndim} dimensions, so the indices need as many.")
    sizes = [i if n == 1 else n for n, i in zip(input.shape, indices.shape, strict=True)]
    sizes[as_axis(dim, input.ndim)] = -1
    indices = indices + input.size(dim) * (indices < 0)
    return gather(input.expand(sizes), dim, indices.expand(sizes))


@accepts_axis
def select(input: Tensor, dim: int, index: int) -> Tensor:
    """A view of one slice along `dim`, without that dimension."""
    return input[at_axis(as_axis(dim, input.ndim), operator.index(index))]


@accepts_axis
def narrow(input: Tensor, dim: int, start: int, length: int) -> Tensor:
    """A view of `length` slices along `dim`, from `start` on."""
    if not input.ndim:
        raise RuntimeError("A 0-d tensor has no dimension to narrow.")
    size = input.size(dim)
    if not -size <= start <= size:
        raise IndexError(f"narrow cannot start at {start} in a dimension of size {size}.")
    start = start + size if start < 0 else start
    if not 0 <= length <= size - start:
        raise RuntimeError(f"A length of {length} from {start} does not fit a size of {size}.")
    return input[at_axis(as_axis(dim, input.ndim), slice(start, start + length))]
