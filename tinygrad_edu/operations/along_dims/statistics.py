"""Describing a sample: its middle, its quantiles, and how its variables move together."""

import math
from typing import Any, overload

from tinygrad_edu.core.apply import apply
from tinygrad_edu.core.base import Tensor
from tinygrad_edu.core.observers.provenance import composite
from tinygrad_edu.core.values import dtypes
from tinygrad_edu.core.values.shapes import Dims, accepts_axis, as_axis
from tinygrad_edu.operations.along_dims.reductions import as_floats, refuse_empty, values_at
from tinygrad_edu.operations.along_dims.sorting import argsort, searchsorted, sort
from tinygrad_edu.operations.making.creation import as_tensor
from tinygrad_edu.operations.pointwise.arithmetic import Operand, lerp
from tinygrad_edu.operations.pointwise.masking import where
from tinygrad_edu.operations.support.precision import as_floating
from tinygrad_edu.operations.support.results import Results, named
from tinygrad_edu.primitives.comparison import check_range


@accepts_axis
@composite
def nansum(
    input: Tensor, dim: Dims = None, keepdim: bool = False, *, dtype: dtypes.dtype | None = None
) -> Tensor:
    """`sum`, leaving out NaNs."""
    return input.masked_fill(input.isnan(), 0).sum(dim, keepdim, dtype=dtype)


@accepts_axis
@composite
def nanmean(
    input: Tensor, dim: Dims = None, keepdim: bool = False, *, dtype: dtypes.dtype | None = None
) -> Tensor:
    """`mean`, leaving out NaNs.

    >>> tg.tensor([1.0, tg.nan, 3.0]).nanmean()
    tensor(2.)
    """
    input = as_floats(input, dtype, "nanmean")
    if input.dtype is dtypes.float16:  # the count may be more than it can hold
        return nanmean(input.float(), dim, keepdim).half()
    return nansum(input, dim, keepdim) / (~input.isnan()).sum(dim, keepdim)


@accepts_axis
def aminmax(input: Tensor, *, dim: int | None = None, keepdim: bool = False) -> Results:
    """The `min` and the `max`."""
    return named("aminmax", min=input.amin(dim, keepdim), max=input.amax(dim, keepdim))


@accepts_axis
def var_mean(
    input: Tensor,
    dim: Dims = None,
    unbiased: bool | None = None,
    keepdim: bool = False,
    *,
    correction: float | None = None,
) -> tuple[Tensor, Tensor]:
    """`var` and `mean`."""
    variance = input.var(dim, unbiased, keepdim, correction=correction)
    return variance, input.mean(None if isinstance(dim, bool) else dim, keepdim)


@accepts_axis
def std_mean(
    input: Tensor,
    dim: Dims = None,
    unbiased: bool | None = None,
    keepdim: bool = False,
    *,
    correction: float | None = None,
) -> tuple[Tensor, Tensor]:
    """`std` and `mean`."""
    spread = input.std(dim, unbiased, keepdim, correction=correction)
    return spread, input.mean(None if isinstance(dim, bool) else dim, keepdim)


def _median(name: str, input: Tensor, dim: int | None, keepdim: bool) -> Any:
    if dim is None:
        return _median_of_all(name, input.reshape(-1))
    refuse_empty(input, (as_axis(dim, input.ndim),) if input.ndim else (), IndexError, name)
    numbers, gaps = (~input.isnan()).sum(dim, True), input.isnan().any(dim, True)
    rank = (numbers - 1).clamp(min=0) // 2
    if name == "median":
        rank = where(gaps, numbers, rank)  # NaNs are sorted to the end
    return values_at(name, input, dim, argsort(input, dim).gather(dim, rank), keepdim)


def _median_of_all(name: str, vector: Tensor) -> Tensor:
    if not len(vector):
        return (vector.sum() * math.nan).to(vector)
    middle: Tensor = _median(name, vector.detach(), 0, False).values
    if not vector.requires_grad:
        return middle
    tied = (vector == middle) | (vector.isnan() & middle.isnan())
    return vector[tied].amax()  # so that ties share the gradient


@overload
def median(input: Tensor) -> Tensor: ...
@overload
def median(input: Tensor, dim: int, keepdim: bool = False) -> Results: ...
@accepts_axis
@composite
def median(input: Tensor, dim: int | None = None, keepdim: bool = False) -> Any:
    """The middle value, or the lower of the middle two. With `dim`: `values` and `indices`.

    >>> tg.tensor([4, 1, 3, 2]).median()
    tensor(2)
    """
    return _median("median", input, dim, keepdim)


@overload
def nanmedian(input: Tensor) -> Tensor: ...
@overload
def nanmedian(input: Tensor, dim: int, keepdim: bool = False) -> Results: ...
@accepts_axis
@composite
def nanmedian(input: Tensor, dim: int | None = None, keepdim: bool = False) -> Any:
    """`median`, leaving out NaNs."""
    return _median("nanmedian", input, dim, keepdim)


@accepts_axis
@composite
def mode(input: Tensor, dim: int = -1, keepdim: bool = False) -> Results:
    """The commonest value along `dim` (the smallest, if several tie) and its last place."""
    if not input.ndim:
        return values_at("mode", input, dim, argsort(input, dim), keepdim)
    rows, order = sort(input.detach().movedim(dim, -1))
    ends = searchsorted(rows, rows, right=True)
    last = ends.gather(-1, (ends - searchsorted(rows, rows)).argmax(-1, True)) - 1
    return values_at("mode", input, dim, order.gather(-1, last).movedim(-1, dim), keepdim)


def _quantile(
    name: str, input: Tensor, q: Operand, dim: int | None, keepdim: bool, interpolation: str
) -> Tensor:
    shares = as_tensor(q, as_floats(input, None, name).dtype)
    apply(check_range, shares, 0, 1, RuntimeError, "q must be in [0, 1], unlike {found}.")
    if shares.ndim > 1 or not input.numel():
        raise RuntimeError(f"{name} needs some elements, and one q or a vector of them.")
    rows = sort(input.reshape(-1) if dim is None or not input.ndim else input.movedim(dim, -1))[0]
    last = ((~rows.isnan()).sum(-1, True) - 1).clamp(min=0)
    rank = shares.reshape(-1) * last
    if name == "quantile":
        rank = where(rows[..., -1:].isnan(), rows.size(-1) - 1, rank)  # one NaN spoils them all

    def at(whole_rank: Tensor) -> Tensor:
        return rows.gather(-1, whole_rank.long())

    ways = {
        "linear": lambda: lerp(at(rank.floor()), at(rank.ceil()), rank.frac()),
        "midpoint": lambda: lerp(at(rank.floor()), at(rank.ceil()), 0.5),
        "lower": lambda: at(rank.floor()),
        "higher": lambda: at(rank.ceil()),
        "nearest": lambda: at(rank.round()),
    }
    if interpolation not in ways:
        raise RuntimeError(f"interpolation must be one of {list(ways)}, not {interpolation!r}.")
    shape = input.detach().sum(dim, keepdim).shape
    return ways[interpolation]().movedim(-1, 0).reshape(*shares.shape, *shape)


@accepts_axis
@composite
def quantile(
    input: Tensor,
    q: Operand,
    dim: int | None = None,
    keepdim: bool = False,
    *,
    interpolation: str = "linear",
) -> Tensor:
    """The value that a share `q` of the elements lie below. Several `q` add a dimension in front.

    >>> tg.tensor([1.0, 2.0, 3.0, 4.0]).quantile(0.5)
    tensor(2.5000)
    """
    return _quantile("quantile", input, q, dim, keepdim, interpolation)


@accepts_axis
@composite
def nanquantile(
    input: Tensor,
    q: Operand,
    dim: int | None = None,
    keepdim: bool = False,
    *,
    interpolation: str = "linear",
) -> Tensor:
    """`quantile`, leaving out NaNs."""
    return _quantile("nanquantile", input, q, dim, keepdim, interpolation)


@composite
def cov(input: Tensor, *, correction: int = 1) -> Tensor:
    """The covariance matrix. Each row of `input` is a variable, and each column an observation."""
    if input.ndim > 2:
        raise RuntimeError(f"cov needs at most 2 dimensions, but got shape {list(input.shape)}.")
    rows = as_floating(input if input.ndim == 2 else input.reshape(1, -1), "cov")
    centred = rows - rows.mean(1, True)
    return (centred @ centred.T / max(rows.size(1) - correction, 0)).squeeze()


@composite
def corrcoef(input: Tensor) -> Tensor:
    """Pearson's correlation between each pair of rows."""
    covariance = cov(input)
    if not covariance.ndim:
        return covariance / covariance
    spread = covariance.diagonal().sqrt()
    return (covariance / spread[:, None] / spread).clamp(-1, 1)
