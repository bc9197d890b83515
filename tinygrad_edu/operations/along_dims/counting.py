"""Which values occur, and how often."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from tinygrad_edu.core.base import Tensor, TensorBase, read, wrap
from tinygrad_edu.core.observers.provenance import composite
from tinygrad_edu.core.values import dtypes
from tinygrad_edu.core.values.shapes import Dims, accepts_axis
from tinygrad_edu.operations.arranging.joining import cat
from tinygrad_edu.operations.making.creation import arange, ones, zeros
from tinygrad_edu.operations.support.results import Results, named


@accepts_axis
def count_nonzero(input: Tensor, dim: Dims = None) -> Tensor:
    """How many elements are not 0."""
    return (input != 0).sum(dim)


@composite
def bincount(input: Tensor, weights: Tensor | None = None, minlength: int = 0) -> Tensor:
    """How often each of 0, 1, 2... occurs, or the total of its `weights`.

    >>> tg.tensor([0, 2, 2]).bincount()
    tensor([1, 0, 2])
    """
    if input.is_floating_point() or input.dtype is dtypes.bool:
        raise NotImplementedError(f"bincount counts integers, not {input.dtype}. Try `.long()`.")
    if input.ndim != 1 or minlength < 0 or (input < 0).any():
        raise RuntimeError("bincount needs a vector of integers, and no negative ones.")
    if weights is None:
        weights = input.new_ones(input.shape, dtype=dtypes.int64)
    elif weights.dtype is not dtypes.float32:
        weights = weights.double()
    length = max(minlength, int(input.max()) + 1 if len(input) else 0)
    return weights.new_zeros(length).index_add(0, input.long(), weights)


@composite
def histc(input: Tensor, bins: int = 100, min: float = 0, max: float = 0) -> Tensor:
    """How many elements fall in each of `bins` equal parts of [min, max], or of their own range."""
    values = input.detach().reshape(-1)
    values = values.float() if values.dtype is dtypes.float16 else values
    if min == max and len(values):
        min, max = values.min().item(), values.max().item()
    if min == max:
        min, max = min - 1, max + 1
    if not (bins > 0 and 0 < max - min < float("inf")):
        raise RuntimeError(f"histc cannot make {bins} bins of the range from {min} to {max}.")
    values = values[(values >= min) & (values <= max)]
    places = ((values - min) * bins / (max - min)).long().clamp(max=bins - 1)
    return bincount(places, minlength=bins).to(input.dtype)


@composite
def histogram(
    input: Tensor,
    bins: int | Tensor = 100,
    *,
    range: Sequence[float] | None = None,
    weight: Tensor | None = None,
    density: bool = False,
) -> Results:
    """The count in each bin, and the bins' edges. `bins` is their number, or the edges.

    >>> tg.histogram(tg.tensor([1.0, 2.0, 1.0]), bins=2).hist
    tensor([2., 1.])
    """
    if not input.is_floating_point():
        raise NotImplementedError(f"histogram takes floats, not {input.dtype}. Try `.float()`.")
    given = input, bins, range, density, weight
    arrays: list[Any] = [read(x) if isinstance(x, TensorBase) else x for x in given]
    try:
        results = np.histogram(*arrays)
    except ValueError as error:
        raise RuntimeError(f"histogram: {error}.") from None
    counts, edges = (wrap(x.astype(input._array.dtype)) for x in results)
    return named("histogram", hist=counts, bin_edges=edges)


def _distinct(
    input: Tensor, dim: int | None, sort: bool, return_inverse: bool, return_counts: bool
) -> Any:
    """One of each run of equal elements, or of equal slices along `dim`."""
    items = input.detach().reshape(-1) if dim is None else input.detach().movedim(dim, 0)
    rows, order = items.unsqueeze(-1).flatten(1), arange(len(items))
    if sort:  # by the last column first, as ties keep their order
        for column in reversed(range(rows.size(1))):
            order = order[rows[order, column].argsort()]
    rows = rows[order]
    is_first = cat([ones(len(rows[:1]), dtype=dtypes.bool), (rows[1:] != rows[:-1]).any(1)])
    values, runs = items[order[is_first]], is_first.cumsum(0) - 1

    results = [values if dim is None else values.movedim(0, dim)]
    if return_inverse:
        inverse = zeros(len(runs), dtype=dtypes.int64).index_copy(0, order, runs)
        results.append(inverse.reshape(input.shape) if dim is None else inverse)
    if return_counts:
        results.append(bincount(runs))
    return tuple(results) if len(results) > 1 else results[0]


@composite
def unique(
    input: Tensor,
    sorted: bool = True,
    return_inverse: bool = False,
    return_counts: bool = False,
    dim: int | None = None,
) -> Any:
    """The different values, in order. On request: which one each element is, and their counts.

    >>> tg.tensor([3, 1, 3]).unique(return_counts=True)
    (tensor([1, 3]), tensor([1, 2]))
    """
    return _distinct(input, dim, True, return_inverse, return_counts)


@composite
def unique_consecutive(
    input: Tensor, return_inverse: bool = False, return_counts: bool = False, dim: int | None = None
) -> Any:
    """`unique`, but it merges only equal neighbours, and keeps their order."""
    return _distinct(input, dim, False, return_inverse, return_counts)
