"""Joining tensors together, and cutting one into pieces."""

import operator
from collections.abc import Callable, Sequence
from itertools import accumulate, pairwise
from typing import Any

from tinygrad_edu.core.apply import apply
from tinygrad_edu.core.base import Tensor, TensorBase, Value, raw
from tinygrad_edu.core.messages.errors import require_tensor
from tinygrad_edu.core.observers.provenance import composite
from tinygrad_edu.core.recording.custom_nodes import JointNode, Label
from tinygrad_edu.core.values.shapes import accepts_axis, as_axis, as_shape
from tinygrad_edu.operations.arranging.indexing import at_axis
from tinygrad_edu.operations.arranging.reshaping import atleast_1d, atleast_2d, atleast_3d
from tinygrad_edu.primitives import reshaping
from tinygrad_edu.primitives.creation import full
from tinygrad_edu.primitives.indexing import subarray

_MANY_PIECES = 8


def _require_tensors(tensors: Sequence[Tensor], operation: str) -> None:
    if isinstance(tensors, TensorBase) or not isinstance(tensors, Sequence):
        raise TypeError(f"{operation} takes a list of tensors: write `{operation}([a, b])`.")
    if not tensors:
        error = ValueError if operation == "cat" else RuntimeError
        raise error(f"{operation} needs at least one tensor, but the list is empty.")
    for tensor in tensors:
        require_tensor(tensor, operation)


def _join(parts: Sequence[Value], axis: int) -> Value:
    starts = (0, *accumulate(raw(part).shape[axis] for part in parts))
    return reshaping.cat(axis, starts, *parts)


@accepts_axis
def cat(tensors: Sequence[Tensor], dim: int = 0) -> Tensor:
    """Join tensors end to end, along a dimension that they already have.

    >>> tg.cat([tg.zeros(2, 3), tg.ones(1, 3)]).shape
    torch.Size([3, 3])
    """
    _require_tensors(tensors, "cat")
    model = next((tensor for tensor in tensors if tensor._array.shape != (0,)), tensors[0])
    axis = as_axis(dim, model.ndim) if model._array.shape != (0,) else 0
    # An empty vector joins anything, so that a loop can start from `tensor([])`.
    nothing = tuple(0 if i == axis else size for i, size in enumerate(model._array.shape))
    parts = [t.reshape(nothing) if t._array.shape == (0,) != nothing else t for t in tensors]
    if any(part.ndim != model.ndim or not part.ndim for part in parts):
        raise RuntimeError(
            "cat needs tensors with the same number of dimensions, and at least one, but got "
            f"{sorted({part.ndim for part in parts})}. To join along a new one, use `stack`."
        )
    joined: Tensor = _join(parts, axis)
    return joined


@accepts_axis
@composite
def stack(tensors: Sequence[Tensor], dim: int = 0) -> Tensor:
    """Join tensors of one shape along a new dimension.

    >>> tg.stack([tg.zeros(3), tg.ones(3)]).shape
    torch.Size([2, 3])
    """
    _require_tensors(tensors, "stack")
    shapes = list(dict.fromkeys(tensor._array.shape for tensor in tensors))
    if len(shapes) > 1:
        raise RuntimeError(
            f"stack expects each tensor to be equal size, but got {list(shapes[0])} and "
            f"{list(shapes[1])}."
        )
    shape, axis = shapes[0], as_axis(dim, len(shapes[0]) + 1)
    if axis == len(shape):
        joined: Tensor = _join([tensor.unsqueeze(axis) for tensor in tensors], axis)
    else:
        joined = _join(tensors, axis).reshape(*shape[:axis], len(tensors), *shape[axis:])
    return joined


def hstack(tensors: Sequence[Tensor]) -> Tensor:
    """Join side by side: along dimension 1, or end to end for vectors."""
    _require_tensors(tensors, "hstack")
    return cat(atleast_1d(tensors), 1 if tensors[0].ndim > 1 else 0)


def vstack(tensors: Sequence[Tensor]) -> Tensor:
    """Join one below the other. A vector is a row."""
    _require_tensors(tensors, "vstack")
    return cat(atleast_2d(tensors), 0)


def dstack(tensors: Sequence[Tensor]) -> Tensor:
    """Join along dimension 2, as for the channels of an image."""
    _require_tensors(tensors, "dstack")
    return cat(atleast_3d(tensors), 2)


def column_stack(tensors: Sequence[Tensor]) -> Tensor:
    """Join side by side. A vector is a column."""
    _require_tensors(tensors, "column_stack")
    return cat([x if x.ndim > 1 else x.reshape(x.numel(), 1) for x in tensors], 1)


def _cut(name: str, input: Tensor, axis: int, places: Sequence[Any]) -> tuple[Tensor, ...]:
    """Views of `input` at each of `places` along `axis`, which between them cover it."""
    before = (slice(None),) * axis
    pieces = tuple(apply(subarray, input, (*before, place, ...)) for place in places)
    if len(pieces) >= _MANY_PIECES and pieces[0]._node is not None:
        # Alone, each piece would pad its gradient to the size of the whole. Together they join.
        label = Label(name, ["x"], "the pieces' gradients, joined again", moves=True)
        JointNode(label, [input], pieces, _rejoin(input, axis, places))
    return pieces


def _rejoin(input: Tensor, axis: int, places: Sequence[Any]) -> Callable[[list[Value]], Any]:
    shape, dtype = input._array.shape, input._array.dtype

    def pull_back(grads: list[Value]) -> list[Value]:
        parts = []
        for grad, place in zip(grads, places, strict=True):
            length = place.stop - place.start if isinstance(place, slice) else 1
            piece = (*shape[:axis], length, *shape[axis + 1 :])
            parts.append(full(piece, 0, dtype) if grad is None else grad.reshape(piece))
        return [_join(parts, axis)]

    return pull_back


def _axis_to_cut(input: Tensor, dim: int, error: type[Exception] = RuntimeError) -> int:
    if not input.ndim:
        raise error("A 0-d tensor has no dimension to cut along.")
    return as_axis(dim, input.ndim)


@accepts_axis
def split(
    tensor: Tensor, split_size_or_sections: int | Sequence[int], dim: int = 0
) -> tuple[Tensor, ...]:
    """Cut into views of a given length (the last may be shorter), or of the listed lengths.

    >>> tg.arange(5).split(2)
    (tensor([0, 1]), tensor([2, 3]), tensor([4]))
    """
    axis = _axis_to_cut(tensor, dim)
    length, sizes = tensor._array.shape[axis], as_shape([split_size_or_sections])
    if not isinstance(split_size_or_sections, list | tuple) and sizes[0] > 0:
        sizes = tuple(min(sizes[0], length - start) for start in range(0, length or 1, sizes[0]))
    if sum(sizes) != length or min(sizes, default=0) < 0:
        raise RuntimeError(f"Pieces of {list(sizes)} do not make up a dimension of {length}.")
    return _cut("split", tensor, axis, [slice(*ends) for ends in pairwise((0, *accumulate(sizes)))])


@accepts_axis
def split_method(self: Tensor, split_size: int | Sequence[int], dim: int = 0) -> tuple[Tensor, ...]:
    """Cut into views of a given length (the last may be shorter), or of the listed lengths."""
    return split(self, split_size, dim)  # PyTorch's method and function name the size differently


@accepts_axis
def chunk(input: Tensor, chunks: int, dim: int = 0) -> tuple[Tensor, ...]:
    """Cut into at most `chunks` views of equal length. The last may be shorter."""
    if chunks <= 0:
        raise RuntimeError(f"chunks must be positive, not {chunks}.")
    length = input._array.shape[_axis_to_cut(input, dim)]
    return split(input, -(-length // operator.index(chunks)) if length else [0] * chunks, dim)


@accepts_axis
def unbind(input: Tensor, dim: int = 0) -> tuple[Tensor, ...]:
    """Every slice along `dim`, as views without that dimension."""
    axis = _axis_to_cut(input, dim, IndexError)
    return _cut("unbind", input, axis, range(input._array.shape[axis]))


@accepts_axis
def tensor_split(
    input: Tensor, indices_or_sections: int | Sequence[int] | Tensor, dim: int = 0
) -> tuple[Tensor, ...]:
    """Cut into exactly so many views, of nearly equal length, or cut at the listed places."""
    axis = _axis_to_cut(input, dim)
    cuts: Any = indices_or_sections
    cuts = cuts.tolist() if isinstance(cuts, TensorBase) else cuts  # type: ignore[attr-defined]
    if isinstance(cuts, list | tuple):
        return tuple(input[at_axis(axis, slice(*ends))] for ends in pairwise((0, *cuts, None)))
    if cuts <= 0:
        raise RuntimeError(f"The number of sections must be positive, not {cuts}.")
    length, longer = divmod(input.shape[axis], operator.index(cuts))
    return split(input, [length + (piece < longer) for piece in range(cuts)], dim)


def _split_evenly(input: Tensor, cuts: Any, dim: int) -> tuple[Tensor, ...]:
    is_count = not isinstance(cuts, Sequence | TensorBase)
    if input.ndim <= dim or (is_count and (cuts < 1 or input.shape[dim] % cuts)):
        raise RuntimeError(f"Dimension {dim} of {list(input.shape)} does not split into {cuts}.")
    return tensor_split(input, cuts, dim)


def hsplit(input: Tensor, indices_or_sections: int | Sequence[int]) -> tuple[Tensor, ...]:
    """The opposite of `hstack`: so many equal pieces, or cuts at the listed places."""
    return _split_evenly(input, indices_or_sections, 1 if input.ndim > 1 else 0)


def vsplit(input: Tensor, indices_or_sections: int | Sequence[int]) -> tuple[Tensor, ...]:
    """The opposite of `vstack`: so many equal pieces, or cuts at the listed places."""
    return _split_evenly(input, indices_or_sections, 0)
