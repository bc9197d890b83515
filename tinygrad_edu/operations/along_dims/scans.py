"""Running sums, products and extremes along a dimension, and the steps between neighbours."""

from collections.abc import Callable

from tinygrad_edu.core.apply import apply
from tinygrad_edu.core.base import Tensor
from tinygrad_edu.core.observers.provenance import composite
from tinygrad_edu.core.values import dtypes
from tinygrad_edu.core.values.shapes import accepts_axis, as_axis
from tinygrad_edu.operations.along_dims.reductions import (
    as_floats,
    product_dtype,
    values_at,
    widened,
)
from tinygrad_edu.operations.arranging.joining import cat
from tinygrad_edu.operations.making.creation import arange
from tinygrad_edu.operations.pointwise.arithmetic import maximum, minimum, mul
from tinygrad_edu.operations.pointwise.masking import where
from tinygrad_edu.operations.pointwise.special import logaddexp
from tinygrad_edu.operations.support.precision import as_floating
from tinygrad_edu.operations.support.results import Results
from tinygrad_edu.primitives import reductions

type Combine = Callable[[Tensor, Tensor], Tensor]


@accepts_axis
def cumsum(input: Tensor, dim: int, *, dtype: dtypes.dtype | None = None) -> Tensor:
    """The running sum along `dim`."""
    if dtype is not None:
        return cumsum(input.to(dtype), dim).to(dtype)
    axis = as_axis(dim, input.ndim)
    return apply(reductions.cumsum, input, axis) if input.ndim else cumsum(input[None], 0)[0]


def _scan(input: Tensor, dim: int, combine: Combine) -> Tensor:
    """Combine each element with all before it. Each round doubles how far back that reaches."""
    axis = as_axis(dim, input.ndim)
    if not input.ndim or input.size(axis) < 2:
        return input.clone()
    running, reach = input.movedim(axis, 0), 1
    while reach < len(running):
        running = cat([running[:reach], combine(running[:-reach], running[reach:])])
        reach *= 2
    return running.movedim(0, axis).contiguous()


@accepts_axis
@composite
def cumprod(input: Tensor, dim: int, *, dtype: dtypes.dtype | None = None) -> Tensor:
    """The running product along `dim`.

    >>> tg.tensor([1, 2, 3, 4]).cumprod(0)
    tensor([ 1,  2,  6, 24])
    """
    dtype = product_dtype(input, dtype)
    return _scan(widened(input.to(dtype)), dim, mul).to(dtype)


@accepts_axis
@composite
def logcumsumexp(input: Tensor, dim: int) -> Tensor:
    """``log(cumsum(exp(input)))``, without overflow."""
    return _scan(as_floats(input, None, "logcumsumexp"), dim, logaddexp)


def _running_best(name: str, input: Tensor, dim: int, better: Combine) -> Results:
    is_record = (input == _scan(input.detach(), dim, better)) | input.isnan()
    later_axes = [1] * (input.ndim - 1 - as_axis(dim, input.ndim))
    places = arange(input.size(dim)).reshape(-1, *later_axes) if input.ndim else 0
    return values_at(name, input, dim, _scan(where(is_record, places, 0), dim, maximum), True)


@accepts_axis
@composite
def cummax(input: Tensor, dim: int) -> Results:
    """The largest `values` so far along `dim`, and their `indices`."""
    return _running_best("cummax", input, dim, maximum)


@accepts_axis
@composite
def cummin(input: Tensor, dim: int) -> Results:
    """The smallest `values` so far along `dim`, and their `indices`."""
    return _running_best("cummin", input, dim, minimum)


@accepts_axis
@composite
def diff(
    input: Tensor,
    n: int = 1,
    dim: int = -1,
    prepend: Tensor | None = None,
    append: Tensor | None = None,
) -> Tensor:
    """Each element less the one before it along `dim`, `n` times over."""
    if n < 0:
        raise RuntimeError(f"diff needs n >= 0, not {n}.")
    parts = [part for part in (prepend, input, append) if part is not None]
    steps = cat(parts if n else [input], dim).movedim(dim, 0)
    for _ in range(n):
        steps = steps[1:] ^ steps[:-1] if steps.dtype is dtypes.bool else steps[1:] - steps[:-1]
    return steps.movedim(0, dim).contiguous()


@accepts_axis
@composite
def trapezoid(y: Tensor, x: Tensor | None = None, *, dx: float = 1, dim: int = -1) -> Tensor:
    """The area under straight lines through the points: at `x`, or else `dx` apart."""
    heights = as_floating(y, "trapezoid").movedim(dim, -1)
    if x is not None and x.ndim > 1:
        x = x.reshape(*[1] * (y.ndim - x.ndim), *x.shape).movedim(dim, -1)
    return ((heights[..., 1:] + heights[..., :-1]) * (dx if x is None else diff(x))).sum(-1) / 2
