"""Sums, means, extremes and other operations along dimensions."""

import math
import warnings
from typing import Any, overload

from tinygrad_edu.core.apply import apply
from tinygrad_edu.core.base import Shape, Tensor, TensorBase
from tinygrad_edu.core.messages.errors import require_tensor
from tinygrad_edu.core.observers.provenance import composite
from tinygrad_edu.core.primitive import Primitive
from tinygrad_edu.core.values import broadcasting, dtypes
from tinygrad_edu.core.values.shapes import Dims, accepts_axis, as_axes, names_no_dims
from tinygrad_edu.operations.pointwise.arithmetic import maximum, minimum
from tinygrad_edu.operations.pointwise.masking import where
from tinygrad_edu.operations.support.results import Results, named
from tinygrad_edu.primitives import reductions


def axes_of(input: Tensor, dim: Dims, operation: str) -> Shape:
    require_tensor(input, operation)
    return as_axes(dim, input._array.ndim)


def as_floats(input: Tensor, dtype: dtypes.dtype | None, operation: str) -> Tensor:
    input = input if dtype is None else input.to(dtype)
    if input._array.dtype.kind != "f":
        raise NotImplementedError(
            f"{operation} needs floats, but this tensor holds {input.dtype}. "
            "Convert it first with `.float()`."
        )
    return input


@accepts_axis
def sum(
    input: Tensor, dim: Dims = None, keepdim: bool = False, *, dtype: dtypes.dtype | None = None
) -> Tensor:
    """Add up all the elements, or those along `dim`. `keepdim` leaves it in place with size 1.

    >>> tg.tensor([[1, 2], [3, 4]]).sum(dim=0)
    tensor([4, 6])
    """
    axes = axes_of(input, dim, "sum")
    if dtype is not None:
        return sum(input.to(dtype), dim, keepdim).to(dtype)
    return apply(broadcasting.sum, input, axes, keepdim)


@accepts_axis
def mean(
    input: Tensor, dim: Dims = None, keepdim: bool = False, *, dtype: dtypes.dtype | None = None
) -> Tensor:
    """The average of all the elements, or of those along `dim`."""
    axes = axes_of(input, dim, "mean")
    return apply(reductions.mean, as_floats(input, dtype, "mean"), axes, keepdim)


@accepts_axis
@composite
def var(
    input: Tensor,
    dim: Dims = None,
    unbiased: bool | None = None,
    keepdim: bool = False,
    *,
    correction: float | None = None,
) -> Tensor:
    """The variance: ``Σ(x - mean)² / (n - correction)``. The correction is 1 unless given.

    >>> tg.tensor([1.0, 2.0, 3.0]).var()
    tensor(1.)
    """
    if isinstance(dim, bool):  # the old spelling var(x, unbiased)
        dim, unbiased = None, dim
    if correction is None:
        correction = 1 if unbiased is None else int(unbiased)
    axes = axes_of(input, dim, "var")
    if as_floats(input, None, "var").dtype is dtypes.float16:
        return var(input.float(), dim, None, keepdim, correction=correction).half()
    count = math.prod(input.shape[axis] for axis in axes)
    if count <= correction:
        message = f"The variance of {count} values with a correction of {correction} is undefined."
        warnings.warn(message, stacklevel=4)
    # A mean rounds. Measured from one of themselves, equal values still give exactly 0.
    offsets = input - apply(reductions.shift_for_exp, input, axes)
    deviations = offsets - mean(offsets, dim, True)
    return sum(deviations**2, dim, keepdim) / (count - correction if count > correction else 0)


@accepts_axis
@composite
def std(
    input: Tensor,
    dim: Dims = None,
    unbiased: bool | None = None,
    keepdim: bool = False,
    *,
    correction: float | None = None,
) -> Tensor:
    """The standard deviation: the square root of `var`."""
    return flat_at_zero_root(var(input, dim, unbiased, keepdim, correction=correction))


def flat_at_zero_root(x: Tensor, degree: float = 2) -> Tensor:
    """A root whose slope at 0 is 0 instead of infinite, as lengths and spreads need."""
    safe = where(x == 0, 1, x)
    root = safe.sqrt() if degree == 2 else safe ** (1 / degree)
    return where(x == 0, 0 if degree > 0 else math.inf, root)


def product_dtype(input: Tensor, dtype: dtypes.dtype | None) -> dtypes.dtype:
    return dtype or (input.dtype if input.is_floating_point() else dtypes.int64)


def widened(factors: Tensor) -> Tensor:
    """Floats as float64, where a part of a product can pass the limits of the whole."""
    return factors.double() if factors.is_floating_point() else factors


@accepts_axis
@composite
def prod(
    input: Tensor,
    dim: int | None = None,
    keepdim: bool = False,
    *,
    dtype: dtypes.dtype | None = None,
) -> Tensor:
    """Multiply all the elements, or those along `dim`."""
    dtype = product_dtype(input, dtype)
    factors = widened(input.to(dtype))
    axes = axes_of(input, dim, "prod")
    shape = [1 if axis in axes else size for axis, size in enumerate(input.shape)]
    factors = factors.reshape(-1) if dim is None or not axes else factors.movedim(dim, 0)
    # Multiplying neighbours in pairs needs no division, so the gradient is right at a zero factor.
    result = (factors[:0].sum(0) + 1).to(factors.dtype)
    while len(factors):
        result = result * factors[-1] if len(factors) % 2 else result
        factors = factors[:-1:2] * factors[1::2]
    return (result.reshape(shape) if keepdim else result).to(dtype)


def refuse_empty(input: Tensor, axes: Shape, error: type[Exception], operation: str) -> None:
    if 0 in (input._array.shape[axis] for axis in axes):
        raise error(f"{operation} of no elements is undefined: the shape is {list(input.shape)}.")


def _extreme(primitive: Primitive, input: Tensor, dim: Dims, keepdim: bool) -> Tensor:
    axes = axes_of(input, dim, primitive.name)
    error = RuntimeError if dim is None or names_no_dims(dim) else IndexError
    refuse_empty(input, axes, error, primitive.name)
    return apply(primitive, input, axes, keepdim)


@accepts_axis
def amax(input: Tensor, dim: Dims = (), keepdim: bool = False) -> Tensor:
    """The largest value along `dim`. Tied values share the gradient."""
    return _extreme(reductions.amax, input, dim, keepdim)


@accepts_axis
def amin(input: Tensor, dim: Dims = (), keepdim: bool = False) -> Tensor:
    """The smallest value along `dim`. Tied values share the gradient."""
    return _extreme(reductions.amin, input, dim, keepdim)


def _place_of(primitive: Primitive, input: Tensor, dim: int | None, keepdim: bool) -> Tensor:
    axes = axes_of(input, dim, primitive.name)
    refuse_empty(input, axes, IndexError, primitive.name)
    return apply(primitive, input, axes[0] if axes and dim is not None else None, keepdim)


@accepts_axis
def argmax(input: Tensor, dim: int | None = None, keepdim: bool = False) -> Tensor:
    """The place of the largest value: the first, if several tie. It has no gradient.

    >>> tg.tensor([[0.1, 0.9], [0.8, 0.2]]).argmax(dim=1)
    tensor([1, 0])
    """
    return _place_of(reductions.argmax, input, dim, keepdim)


@accepts_axis
def argmin(input: Tensor, dim: int | None = None, keepdim: bool = False) -> Tensor:
    """The place of the smallest value: the first, if several tie. It has no gradient."""
    return _place_of(reductions.argmin, input, dim, keepdim)


def values_at(name: str, input: Tensor, dim: int, places: Tensor, keepdim: bool) -> Results:
    """The `values` at these places along `dim`, and the places as `indices`."""
    values = input.gather(dim, places)
    if not keepdim:
        values, places = values.squeeze(dim), places.squeeze(dim)
    return named(name, values=values, indices=places)


@overload
def max(input: Tensor) -> Tensor: ...
@overload
def max(input: Tensor, dim: int, keepdim: bool = False) -> Results: ...
@overload
def max(input: Tensor, dim: Tensor) -> Tensor: ...
@accepts_axis
@composite
def max(input: Tensor, dim: Any = None, keepdim: bool = False, *, other: Any = None) -> Any:
    """The largest element. With `dim`: the largest along it, and their places.

    >>> values, indices = tg.tensor([[1, 5], [7, 2]]).max(dim=1)
    >>> values, indices
    (tensor([5, 7]), tensor([1, 0]))
    """
    if other is not None or isinstance(dim, TensorBase):
        return maximum(input, dim if other is None else other)
    if dim is None:
        return amax(input)
    return values_at("max", input, dim, argmax(input, dim, True), keepdim)


@overload
def min(input: Tensor) -> Tensor: ...
@overload
def min(input: Tensor, dim: int, keepdim: bool = False) -> Results: ...
@overload
def min(input: Tensor, dim: Tensor) -> Tensor: ...
@accepts_axis
@composite
def min(input: Tensor, dim: Any = None, keepdim: bool = False, *, other: Any = None) -> Any:
    """The smallest element. With `dim`: the smallest along it, and their places."""
    if other is not None or isinstance(dim, TensorBase):
        return minimum(input, dim if other is None else other)
    if dim is None:
        return amin(input)
    return values_at("min", input, dim, argmin(input, dim, True), keepdim)


@accepts_axis
def any(input: Tensor, dim: Dims = None, keepdim: bool = False) -> Tensor:
    """Whether any element is true, or not zero."""
    return _truth(_count(input != 0, dim, keepdim) > 0, input)


@accepts_axis
def all(input: Tensor, dim: Dims = None, keepdim: bool = False) -> Tensor:
    """Whether every element is true, or not zero."""
    return _truth(_count(input == 0, dim, keepdim) == 0, input)


def _count(mask: Tensor, dim: Dims, keepdim: bool) -> Tensor:
    """To `sum`, an empty list means every dimension. To `any` and `all`, it means none."""
    return mask if names_no_dims(dim) else sum(mask, dim, keepdim)


def _truth(answer: Tensor, input: Tensor) -> Tensor:
    return answer.to(dtypes.uint8) if input.dtype is dtypes.uint8 else answer  # masks of old
