"""Copies of a tensor with some places changed: the opposites of `gather` and its relatives."""

from collections.abc import Sequence
from typing import Any

from tinygrad_edu.core.apply import apply
from tinygrad_edu.core.base import Tensor, TensorBase
from tinygrad_edu.core.observers.provenance import composite
from tinygrad_edu.core.values import dtypes
from tinygrad_edu.core.values.shapes import accepts_axis, as_axis
from tinygrad_edu.operations.arranging.indexing import (
    along_dim,
    at_axis,
    checked_positions,
    parse_subscript,
)
from tinygrad_edu.operations.arranging.reshaping import atleast_1d
from tinygrad_edu.operations.pointwise.arithmetic import Operand
from tinygrad_edu.operations.pointwise.masking import require_mask, where
from tinygrad_edu.operations.support.flat import with_zero_slope
from tinygrad_edu.operations.support.precision import scaled
from tinygrad_edu.primitives import indexing


def _require_same_dtype(input: Tensor, values: Tensor, operation: str) -> None:
    if values.dtype is not input.dtype:
        raise RuntimeError(
            f"{operation} cannot put {values.dtype} into a tensor of {input.dtype}. Convert one."
        )


def _put(input: Tensor, subscript: tuple[Any, ...], values: Tensor, add: bool) -> Tensor:
    _, key, indices = parse_subscript(subscript)
    if not add:
        return apply(indexing.index_put, input, values, key, *indices)
    added = apply(indexing.scatter_add, values, input._array.shape, key, *indices)
    return (input + added).contiguous()


@composite
def index_put(
    input: Tensor, indices: Sequence[Tensor], values: Tensor, accumulate: bool = False
) -> Tensor:
    """A copy with ``copy[indices] = values``. To `accumulate` is to add, at repeats too."""
    _require_same_dtype(input, values, "index_put")
    subscript = tuple(i if i.ndim or i.dtype is dtypes.bool else i[None] for i in indices)
    return _put(input, subscript, values, accumulate)


def _scatter(input: Tensor, dim: int, index: Tensor, src: Tensor, add: bool) -> Tensor:
    _require_same_dtype(input, src, "scatter")
    if not index.numel():
        return with_zero_slope(input.clone(), src)
    vector, index, src = atleast_1d(input, index, src)
    subscript = along_dim(vector, dim, index, "scatter")
    return _put(vector, subscript, _used_part(src, index), add).reshape(input.shape)


def _used_part(src: Tensor, index: Tensor) -> Tensor:
    if src.ndim != index.ndim or any(i > n for i, n in zip(index.shape, src.shape, strict=True)):
        raise RuntimeError(
            f"scatter: an index of shape {list(index.shape)} asks for more than a source of shape "
            f"{list(src.shape)} has."
        )
    return src if src.shape == index.shape else src[tuple(map(slice, index.shape))]


@accepts_axis
@composite
def scatter(
    input: Tensor,
    dim: int,
    index: Tensor,
    src: Operand | None = None,
    *,
    value: float | None = None,
    reduce: str | None = None,
) -> Tensor:
    """Write along `dim`. For a matrix and dim=1, ``out[i, index[i, j]] = src[i, j]``.

    >>> tg.zeros(2, 3).scatter(1, tg.tensor([[2], [0]]), 1)
    tensor([[0., 0., 1.],
            [1., 0., 0.]])
    """
    if reduce not in (None, "add"):
        raise NotImplementedError(f"scatter's reduce can be 'add', but not {reduce!r}.")
    given: Any = value if src is None else src
    if not isinstance(given, TensorBase):
        given = input.new_zeros(index.shape).fill_(given)
    return _scatter(input, dim, index, given, reduce == "add")


@accepts_axis
@composite
def scatter_add(input: Tensor, dim: int, index: Tensor, src: Tensor) -> Tensor:
    """`scatter`, adding to what is there. A place named twice gets both."""
    return _scatter(input, dim, index, src, True)


@accepts_axis
@composite
def scatter_reduce(
    input: Tensor, dim: int, index: Tensor, src: Tensor, reduce: str, *, include_self: bool = True
) -> Tensor:
    """`scatter`, where a place gets the "sum", "mean", "amax" or "amin" of all that comes to it."""
    if reduce not in ("sum", "mean", "amax", "amin"):
        raise NotImplementedError(f"reduce can be sum, mean, amax or amin, but not {reduce!r}.")
    src = _used_part(src, index)
    own = scatter(input.new_ones(input.shape).bool(), dim, index, include_self)
    if reduce == "sum":
        return scatter_add(where(own, input, 0).to(input), dim, index, src)
    if reduce == "mean":
        return _scatter_mean(input, own, dim, index, src, src.new_ones(src.shape).bool())
    return _scatter_best(input, own, dim, index, src, largest=reduce == "amax")


def _scatter_mean(
    input: Tensor, own: Tensor, dim: int, index: Tensor, src: Tensor, sent: Tensor
) -> Tensor:
    """Only the elements of `input` marked in `own` count, and those of `src` marked in `sent`."""
    total = scatter_add(where(own, input, 0), dim, index, where(sent, src, 0))
    count = scatter_add(own.long(), dim, index, sent.long())
    return total / count if total.is_floating_point() else (total // count).to(input)


def _scatter_best(
    input: Tensor, own: Tensor, dim: int, index: Tensor, src: Tensor, largest: bool
) -> Tensor:
    # The last write to a place stays, so write the best last.
    ranked, order = src.detach().sort(dim, descending=not largest)
    best = scatter(input.detach(), dim, index.gather(dim, order), ranked)
    better = best.maximum if largest else best.minimum
    best = where(own, better(input.detach()), best)
    if not best.is_floating_point():
        return best
    # A mean shares the gradient between ties. Taken of their gaps to the best, it cannot round.
    own = own & ((input == best) | input.isnan())
    sent = (src == best.gather(dim, index)) | src.isnan()
    base = where(best.isfinite(), best, 0)
    return base + _scatter_mean(input - base, own, dim, index, src - base.gather(dim, index), sent)


def _put_slices(input: Tensor, dim: int, index: Tensor, values: Tensor, add: bool) -> Tensor:
    axis, name = as_axis(dim, input.ndim), "index_add" if add else "index_copy"
    _require_same_dtype(input, values, name)
    if not input.ndim:
        return _put_slices(input[None], 0, index, values.reshape(-1), add)[0]
    checked_positions(index, input.shape[axis], IndexError, name)
    shape = (*input.shape[:axis], index.numel(), *input.shape[axis + 1 :])
    if index.ndim > 1 or (values.shape or (1,)) != shape:
        raise RuntimeError(
            f"{name} needs a vector of positions and a source of shape {list(shape)}, but got "
            f"shapes {list(index.shape)} and {list(values.shape)}."
        )
    return _put(input, at_axis(axis, index.reshape(-1)), values, add)


@accepts_axis
@composite
def index_add(
    input: Tensor, dim: int, index: Tensor, source: Tensor, *, alpha: float = 1
) -> Tensor:
    """Add slice i of ``alpha * source`` to slice ``index[i]``, along `dim`."""
    return _put_slices(input, dim, index, scaled(source, alpha), True)


@accepts_axis
@composite
def index_copy(input: Tensor, dim: int, index: Tensor, source: Tensor) -> Tensor:
    """Put slice i of `source` in place of slice ``index[i]``, along `dim`."""
    return _put_slices(input, dim, index, source, False)


@accepts_axis
@composite
def index_fill(input: Tensor, dim: int, index: Tensor, value: Operand) -> Tensor:
    """Fill the slices at `index`, along `dim`, with one value."""
    subscript = at_axis(as_axis(dim, input.ndim), index.reshape(-1))
    filling = input.new_zeros(()).fill_(value)
    return _put(atleast_1d(input), subscript, filling, False).view_as(input)


@composite
def masked_scatter(input: Tensor, mask: Tensor, source: Tensor) -> Tensor:
    """Put the elements of `source`, one after another, where the mask holds."""
    require_mask(mask, "masked_scatter")
    _require_same_dtype(input, source, "masked_scatter")
    whole = where(mask, input, input)
    mask = mask.expand_as(whole)
    count = int(mask.sum())
    if count > source.numel():
        raise RuntimeError(f"The mask has {count} places, and the source only {source.numel()}.")
    filled = _put(whole.reshape(-1), (mask.reshape(-1),), source.reshape(-1)[:count], False)
    return filled.view_as(whole)
