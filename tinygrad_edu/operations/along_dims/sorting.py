"""Putting elements in order, and searching among ordered ones."""

from tinygrad_edu.core.apply import apply
from tinygrad_edu.core.base import Tensor, raw
from tinygrad_edu.core.messages.errors import require_tensor
from tinygrad_edu.core.observers.provenance import composite
from tinygrad_edu.core.values.dtypes import dtype_of
from tinygrad_edu.core.values.promotion import result_type
from tinygrad_edu.core.values.shapes import accepts_axis, as_axis
from tinygrad_edu.operations.along_dims.reductions import values_at
from tinygrad_edu.operations.making.creation import as_tensor
from tinygrad_edu.operations.pointwise.arithmetic import Operand
from tinygrad_edu.operations.support.results import Results
from tinygrad_edu.primitives import sorting


@accepts_axis
def argsort(
    input: Tensor, dim: int = -1, descending: bool = False, *, stable: bool = False
) -> Tensor:
    """The places of the elements, in sorted order. Ties keep their order, `stable` or not."""
    require_tensor(input, "argsort")
    axis = as_axis(dim, input.ndim)
    if not input.ndim:
        return argsort(input[None])[0]
    return apply(sorting.argsort, input, axis, descending)


@accepts_axis
@composite
def sort(
    input: Tensor, dim: int = -1, descending: bool = False, *, stable: bool = False
) -> Results:
    """The `values` in order along `dim`, and the `indices` that they came from.

    >>> values, indices = tg.tensor([3, 1, 2]).sort()
    >>> values, indices
    (tensor([1, 2, 3]), tensor([1, 2, 0]))
    """
    return values_at("sort", input, dim, argsort(input, dim, descending), True)


def _ranked(input: Tensor, dim: int, descending: bool, start: int, end: int) -> Tensor:
    """The places of the elements whose rank is in [start, end)."""
    order = argsort(input, dim, descending)
    length = order.size(dim) if order.ndim else 1
    if not 0 <= start <= end <= length:
        raise RuntimeError(f"k is out of range: it is {end}, and there are {length} elements.")
    return order.narrow(dim, start, end - start).contiguous() if order.ndim else order


@accepts_axis
@composite
def topk(
    input: Tensor, k: int, dim: int = -1, largest: bool = True, sorted: bool = True
) -> Results:
    """The `k` largest (or smallest) `values` along `dim`, in order, and their `indices`.

    >>> tg.tensor([0.1, 0.7, 0.2]).topk(2).indices
    tensor([1, 2])
    """
    return values_at("topk", input, dim, _ranked(input, dim, largest, 0, k), True)


@accepts_axis
@composite
def kthvalue(input: Tensor, k: int, dim: int = -1, keepdim: bool = False) -> Results:
    """The `k`-th smallest value along `dim`, counted from 1, and its place."""
    return values_at("kthvalue", input, dim, _ranked(input, dim, False, k - 1, k), keepdim)


def _alike(a: Operand, b: Operand) -> tuple[Tensor, Tensor]:
    dtype = dtype_of(result_type([raw(a), raw(b)]))
    return as_tensor(a, dtype), as_tensor(b, dtype)


def searchsorted(
    sorted_sequence: Tensor,
    input: Operand,
    *,
    out_int32: bool = False,
    right: bool = False,
    side: str | None = None,
) -> Tensor:
    """Where each element would go to keep the order: before its equals, or to their `right`."""
    if side not in (None, "left", "right") or (side == "left" and right):
        raise RuntimeError(f"side must be 'left' or 'right', and agree with `right`: got {side!r}.")
    rows, values = _alike(sorted_sequence, input)
    if rows.ndim != 1 and (not rows.ndim or rows.shape[:-1] != values.shape[:-1]):
        raise RuntimeError(
            "searchsorted needs one sorted vector, or one for each row of values, but got shapes "
            f"{list(rows.shape)} and {list(values.shape)}."
        )
    places = apply(sorting.searchsorted, rows, values, right or side == "right")
    return places.int() if out_int32 else places


def bucketize(
    input: Operand, boundaries: Tensor, *, out_int32: bool = False, right: bool = False
) -> Tensor:
    """Which of the buckets between the sorted `boundaries` each element falls in.

    >>> tg.bucketize(tg.tensor([5, 15, 25]), tg.tensor([10, 20]))
    tensor([0, 1, 2])
    """
    if boundaries.ndim != 1:
        raise RuntimeError(f"The boundaries must be a vector, not {list(boundaries.shape)}.")
    return searchsorted(boundaries, input, out_int32=out_int32, right=right)


@composite
def isin(
    elements: Operand, test_elements: Operand, *, assume_unique: bool = False, invert: bool = False
) -> Tensor:
    """Which of the `elements` are among the `test_elements`."""
    elements, known = _alike(elements, test_elements)
    known = sort(known.detach().reshape(-1)).values
    found = searchsorted(known, elements, right=True) > searchsorted(known, elements)
    return (found & ~elements.isnan()) ^ invert
