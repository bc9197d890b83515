"""Products of vectors and matrices."""

import math
from typing import Any

from tinygrad_edu.core.apply import apply
from tinygrad_edu.core.base import Tensor, raw
from tinygrad_edu.core.observers.provenance import composite
from tinygrad_edu.core.values.shapes import accepts_axis, as_axis, as_shape
from tinygrad_edu.operations.support.flat import with_zero_slope
from tinygrad_edu.operations.support.precision import scaled
from tinygrad_edu.primitives import matrices


def matmul(input: Tensor, other: Tensor) -> Tensor:
    """The matrix product ``input @ other``: [n, k] times [k, m] gives [n, m].

    A vector on the left is a row and on the right a column. Any further dimensions in front are
    batches, which broadcast.

    >>> tg.tensor([[1, 2], [3, 4]]) @ tg.tensor([10, 1])
    tensor([12, 34])
    """
    left, right = getattr(raw(input), "ndim", None), getattr(raw(other), "ndim", None)
    if not left or not right:
        error = TypeError if left is None or right is None else RuntimeError
        raise error("`@` needs tensors of at least one dimension. To scale a tensor, use `*`.")
    if right > 1:
        return apply(matrices.matmul if left > 1 else matrices.vector_matrix, input, other)
    return apply(matrices.matrix_vector if left > 1 else matrices.dot, input, other)


def _require_dims(operation: str, a: Tensor, b: Tensor, dims: tuple[int, int]) -> None:
    if (a.ndim, b.ndim) != dims:
        raise RuntimeError(
            f"{operation} needs tensors of {dims[0]} and {dims[1]} dimensions, but got shapes "
            f"{list(a.shape)} and {list(b.shape)}. `matmul` takes any."
        )


def mm(input: Tensor, mat2: Tensor) -> Tensor:
    """`matmul` of two matrices."""
    _require_dims("mm", input, mat2, (2, 2))
    return matmul(input, mat2)


def mv(input: Tensor, vec: Tensor) -> Tensor:
    """`matmul` of a matrix and a vector."""
    _require_dims("mv", input, vec, (2, 1))
    return matmul(input, vec)


def dot(input: Tensor, tensor: Tensor) -> Tensor:
    """The dot product of two vectors."""
    _require_dims("dot", input, tensor, (1, 1))
    return matmul(input, tensor)


def bmm(input: Tensor, mat2: Tensor) -> Tensor:
    """`matmul` of two batches of matrices: [b, n, k] times [b, k, m] gives [b, n, m]."""
    _require_dims("bmm", input, mat2, (3, 3))
    if len(input) != len(mat2):
        raise RuntimeError(f"bmm needs batches of one size, but got {len(input)} and {len(mat2)}.")
    return matmul(input, mat2)


@composite
def outer(input: Tensor, vec2: Tensor) -> Tensor:
    """The matrix of every product of an element of `input` and one of `vec2`."""
    _require_dims("outer", input, vec2, (1, 1))
    return input[:, None] * vec2


def _add_product(input: Tensor, product: Tensor, beta: float, alpha: float) -> Tensor:
    offset = input.expand_as(product)
    if beta == 0:  # then even a NaN in `input` is left out
        return with_zero_slope(scaled(product, alpha), input)
    return scaled(product, alpha) + scaled(offset, beta)


@composite
def addmm(
    input: Tensor, mat1: Tensor, mat2: Tensor, *, beta: float = 1, alpha: float = 1
) -> Tensor:
    """``beta * input + alpha * mm(mat1, mat2)``."""
    return _add_product(input, mm(mat1, mat2), beta, alpha)


@composite
def addmv(input: Tensor, mat: Tensor, vec: Tensor, *, beta: float = 1, alpha: float = 1) -> Tensor:
    """``beta * input + alpha * mv(mat, vec)``."""
    return _add_product(input, mv(mat, vec), beta, alpha)


@composite
def addr(input: Tensor, vec1: Tensor, vec2: Tensor, *, beta: float = 1, alpha: float = 1) -> Tensor:
    """``beta * input + alpha * outer(vec1, vec2)``."""
    return _add_product(input, outer(vec1, vec2), beta, alpha)


@composite
def baddbmm(
    input: Tensor, batch1: Tensor, batch2: Tensor, *, beta: float = 1, alpha: float = 1
) -> Tensor:
    """``beta * input + alpha * bmm(batch1, batch2)``."""
    return _add_product(input, bmm(batch1, batch2), beta, alpha)


@composite
def tensordot(a: Tensor, b: Tensor, dims: Any = 2) -> Tensor:
    """Sum products over the last `dims` dimensions of `a` and the first of `b`, or two lists."""
    dims = dims.tolist() if hasattr(dims, "tolist") else dims
    if isinstance(dims, int):
        if not 0 <= dims <= min(a.ndim, b.ndim):
            raise RuntimeError(f"tensordot cannot sum over {dims} dimensions of these tensors.")
        dims = list(range(-dims, 0)), list(range(dims))
    of_a, of_b = as_shape([dims[0]]), as_shape([dims[1]])
    if [a.size(dim) for dim in of_a] != [b.size(dim) for dim in of_b]:
        raise RuntimeError(
            f"tensordot: dimensions {list(of_a)} of {list(a.shape)} and {list(of_b)} of "
            f"{list(b.shape)} must have the same sizes."
        )
    count = len(of_a)
    a, b = a.movedim(of_a, list(range(-count, 0))), b.movedim(of_b, list(range(count)))
    rows, inner, columns = a.shape[: a.ndim - count], b.shape[:count].numel(), b.shape[count:]
    product = a.reshape(rows.numel(), inner) @ b.reshape(inner, columns.numel())
    return product.reshape(rows + columns)


@composite
def inner(input: Tensor, other: Tensor) -> Tensor:
    """The dot product of each last-dimension vector of `input` with each one of `other`."""
    return tensordot(input, other, ([-1], [-1])) if input.ndim and other.ndim else input * other


@accepts_axis
@composite
def vecdot(x: Tensor, y: Tensor, *, dim: int = -1) -> Tensor:
    """The dot products of matching vectors along `dim`."""
    return (x * y).sum(dim)


@composite
def kron(input: Tensor, other: Tensor) -> Tensor:
    """The Kronecker product: each element of `input` becomes a block, itself times `other`."""
    ndim = max(input.ndim, other.ndim)
    blocks, within = ((1,) * (ndim - x.ndim) + tuple(x.shape) for x in (input, other))
    a = input.reshape([n for size in blocks for n in (size, 1)])
    b = other.reshape([n for size in within for n in (1, size)])
    return (a * b).reshape(list(map(math.prod, zip(blocks, within, strict=True))))


@accepts_axis
@composite
def cross(input: Tensor, other: Tensor, dim: int | None = None) -> Tensor:
    """The cross product of 3-vectors along `dim`, or else the first dimension of size 3."""
    if dim is None:
        dim = input.shape.index(3) if 3 in input.shape else -1
    if input.ndim != other.ndim or not input.size(dim) == other.size(dim) == 3:
        raise RuntimeError(
            f"cross needs size 3 in dimension {as_axis(dim, input.ndim)} of both tensors, but "
            f"the shapes are {list(input.shape)} and {list(other.shape)}."
        )
    return input.roll(2, dim) * other.roll(1, dim) - input.roll(1, dim) * other.roll(2, dim)


@accepts_axis
def linalg_cross(input: Tensor, other: Tensor, *, dim: int = -1) -> Tensor:
    """The cross product of 3-vectors along `dim`."""
    return cross(input, other, dim)
