"""Products of vectors and matrices."""

from __future__ import annotations

from typing import TYPE_CHECKING

from tinygrad_edu.core.apply import apply
from tinygrad_edu.core.base import raw
from tinygrad_edu.core.provenance import composite
from tinygrad_edu.primitives import matrices

if TYPE_CHECKING:
    from tinygrad_edu._tensor import Tensor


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
