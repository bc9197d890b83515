"""The diagonals of a matrix, and the triangles on either side. Diagonal 1 is above the main one."""

from typing import Unpack

from tinygrad_edu.core.apply import apply
from tinygrad_edu.core.base import Tensor
from tinygrad_edu.core.observers.provenance import composite
from tinygrad_edu.core.values.shapes import as_axis
from tinygrad_edu.operations.arranging.joining import cat
from tinygrad_edu.operations.making.creation import Options, arange, finish
from tinygrad_edu.primitives import comparison, strides


def _diagonal_numbers(rows: int, columns: int) -> Tensor:
    return arange(columns) - arange(rows)[:, None]


def _matrix_shape(input: Tensor, operation: str) -> tuple[int, ...]:
    if input.ndim < 2:
        raise RuntimeError(f"{operation} needs a matrix, but got shape {list(input.shape)}.")
    return input.shape[-2:]


@composite
def tril(input: Tensor, diagonal: int = 0) -> Tensor:
    """The lower triangle: everything above `diagonal` becomes 0.

    >>> tg.ones(2, 3).tril()
    tensor([[1., 0., 0.],
            [1., 1., 0.]])
    """
    numbers = _diagonal_numbers(*_matrix_shape(input, "tril"))
    return apply(comparison.keep, input.contiguous(), numbers <= diagonal)


@composite
def triu(input: Tensor, diagonal: int = 0) -> Tensor:
    """The upper triangle: everything below `diagonal` becomes 0."""
    numbers = _diagonal_numbers(*_matrix_shape(input, "triu"))
    return apply(comparison.keep, input.contiguous(), numbers >= diagonal)


def tril_indices(row: int, col: int, offset: int = 0, **options: Unpack[Options]) -> Tensor:
    """The rows and the columns of the places that `tril` keeps, with shape [2, places]."""
    return finish((_diagonal_numbers(row, col) <= offset).nonzero().T.contiguous(), **options)


def triu_indices(row: int, col: int, offset: int = 0, **options: Unpack[Options]) -> Tensor:
    """The rows and the columns of the places that `triu` keeps, with shape [2, places]."""
    return finish((_diagonal_numbers(row, col) >= offset).nonzero().T.contiguous(), **options)


@composite
def diagonal(input: Tensor, offset: int = 0, dim1: int = 0, dim2: int = 1) -> Tensor:
    """A view of a diagonal of `dim1` and `dim2`. They go, and it becomes the last dimension."""
    if as_axis(dim1, input.ndim) == as_axis(dim2, input.ndim):
        raise RuntimeError(f"diagonal needs two different dimensions, not {dim1} and {dim2}.")
    corner = input.movedim((dim1, dim2), (-2, -1))[..., max(-offset, 0) :, max(offset, 0) :]
    length = min(corner.shape[-2:])
    return apply(strides.diagonal, corner[..., :length, :length])


@composite
def diag_embed(input: Tensor, offset: int = 0, dim1: int = -2, dim2: int = -1) -> Tensor:
    """Matrices of zeros with the last dimension of `input` on a diagonal."""
    if not input.ndim:
        raise IndexError("A 0-d tensor has no dimension to put on a diagonal.")
    margin = input.new_zeros(*input.shape[:-1], abs(offset))
    by_row = cat([input, margin] if offset >= 0 else [margin, input], -1)
    size = by_row.size(-1)
    matrices = apply(comparison.keep, by_row[..., None], _diagonal_numbers(size, size) == offset)
    return matrices.movedim((-2, -1), (dim1, dim2))


@composite
def diag(input: Tensor, diagonal: int = 0) -> Tensor:
    """A matrix with this vector on its diagonal, or a copy of this matrix's diagonal.

    >>> tg.diag(tg.tensor([1, 2]))
    tensor([[1, 0],
            [0, 2]])
    """
    if input.ndim not in (1, 2):
        raise RuntimeError(f"diag needs a vector or a matrix, but got shape {list(input.shape)}.")
    return diag_embed(input, diagonal) if input.ndim == 1 else input.diagonal(diagonal).clone()


def diagflat(input: Tensor, offset: int = 0) -> Tensor:
    """A matrix with all the elements of `input` on a diagonal."""
    return diag_embed(input.reshape(-1), offset)


@composite
def trace(input: Tensor) -> Tensor:
    """The sum of a matrix's diagonal."""
    if input.ndim != 2:
        raise RuntimeError(f"trace needs a matrix, but got shape {list(input.shape)}.")
    return diagonal(input).sum()


def fill_diagonal_(input: Tensor, fill_value: float) -> Tensor:
    """Set the elements whose indices are all equal."""
    _matrix_shape(input, "fill_diagonal_")
    input[(arange(min(input.shape)),) * input.ndim] = fill_value
    return input


@composite
def block_diag(*tensors: Tensor) -> Tensor:
    """A matrix with these matrices down its diagonal, and zeros elsewhere."""
    if any(tensor.ndim > 2 for tensor in tensors):
        raise RuntimeError("block_diag needs tensors of at most 2 dimensions.")
    blocks = [tensor if tensor.ndim == 2 else tensor.reshape(1, -1) for tensor in tensors]
    rows, before, after = [], 0, sum(block.size(1) for block in blocks)
    for block in blocks:
        height, width = block.shape
        after -= width
        rows.append(
            cat([block.new_zeros(height, before), block, block.new_zeros(height, after)], 1)
        )
        before += width
    return cat(rows)
