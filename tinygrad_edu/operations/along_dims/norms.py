"""The lengths of vectors, the sizes of matrices, and distances."""

import math
from collections.abc import Sequence

from tinygrad_edu.core.base import Tensor
from tinygrad_edu.core.observers.provenance import composite
from tinygrad_edu.core.values import dtypes
from tinygrad_edu.core.values.shapes import Dims, accepts_axis, as_axes, as_shape
from tinygrad_edu.operations.algebra.linear_algebra import require_matrix, svdvals
from tinygrad_edu.operations.along_dims.reductions import as_floats, flat_at_zero_root
from tinygrad_edu.operations.pointwise.masking import where
from tinygrad_edu.operations.support.flat import with_zero_slope

_FEW_ROWS = 25  # up to here, PyTorch subtracts every pair of rows


@accepts_axis
@composite
def vector_norm(
    x: Tensor,
    ord: float = 2,
    dim: Dims = None,
    keepdim: bool = False,
    *,
    dtype: dtypes.dtype | None = None,
) -> Tensor:
    """``(Σ |x|^ord)^(1/ord)``. Order inf gives the largest size, and 0 counts what is not 0.

    >>> tg.linalg.vector_norm(tg.tensor([3.0, 4.0]))
    tensor(5.)
    """
    x = as_floats(x, dtype, "A norm")
    if x.dtype is dtypes.float16:  # its squares overflow from 256 on
        return vector_norm(x.float(), ord, dim, keepdim).half()
    if ord == 2:
        return flat_at_zero_root((x * x).sum(dim, keepdim))
    if ord == 0:
        return with_zero_slope((x != 0).to(x).sum(dim, keepdim), x)
    size = x.abs()
    if ord == 1:
        return size.sum(dim, keepdim)
    if math.isinf(ord):
        return size.amax(dim, keepdim) if ord > 0 else size.amin(dim, keepdim)
    powers = where(x == 0, 0 if ord > 0 else math.inf, where(x == 0, 1, size) ** ord)
    return flat_at_zero_root(powers.sum(dim, keepdim), ord)


@accepts_axis
@composite
def matrix_norm(
    input: Tensor,
    ord: float | str = "fro",
    dim: Sequence[int] = (-2, -1),
    keepdim: bool = False,
    *,
    dtype: dtypes.dtype | None = None,
) -> Tensor:
    """The size of a matrix. A negative order takes the smallest in place of the largest.

    Args:
        ord: "fro" for the root of the sum of squares, "nuc" for the sum of the singular values,
            2 for the largest of them, 1 for the largest column sum, inf for the largest row sum.
    """
    input = as_floats(input, dtype, "A norm")
    if input.ndim < 2 or len(as_axes(dim, input.ndim)) != 2:
        raise RuntimeError(f"A matrix norm needs 2 dimensions of shape {list(input.shape)}.")
    if ord not in ("fro", "nuc", 1, -1, 2, -2, math.inf, -math.inf):
        raise RuntimeError(f"A matrix norm's order is 'fro', 'nuc', ±1, ±2 or ±inf, not {ord!r}.")
    if ord == "fro":
        return vector_norm(input, 2, dim, keepdim)
    matrices = input.movedim(dim, (-2, -1))
    if isinstance(ord, str):
        size = svdvals(matrices).sum(-1)
    else:
        sizes = (
            svdvals(matrices) if abs(ord) == 2 else matrices.abs().sum(-2 if abs(ord) == 1 else -1)
        )
        size = sizes.amax(-1) if ord > 0 else sizes.amin(-1)
    return size[..., None, None].movedim((-2, -1), dim) if keepdim else size


@accepts_axis
def linalg_norm(
    input: Tensor,
    ord: float | str | None = None,
    dim: Dims = None,
    keepdim: bool = False,
    *,
    dtype: dtypes.dtype | None = None,
) -> Tensor:
    """`vector_norm` over one dimension, and `matrix_norm` over two. With no order, it is 2."""
    dims = tuple(range(input.ndim)) if dim is None else as_shape([dim])
    if isinstance(ord, str) or (ord is not None and len(dims) > 1):
        return matrix_norm(input, ord, dims, keepdim, dtype=dtype)
    return vector_norm(input, 2 if ord is None else ord, dim, keepdim, dtype=dtype)


@composite
def norm(
    input: Tensor,
    p: float | str | None = "fro",
    dim: Dims = None,
    keepdim: bool = False,
    dtype: dtypes.dtype | None = None,
) -> Tensor:
    """The `p`-norm of all the elements, or of those along `dim`, taken as one vector.

    >>> tg.tensor([[3.0, 4.0], [0.0, 1.0]]).norm(dim=1)
    tensor([5., 1.])
    """
    if isinstance(p, str) and p != "fro":
        return linalg_norm(input, p, dim, keepdim, dtype=dtype)
    return vector_norm(input, 2 if p is None or p == "fro" else float(p), dim, keepdim, dtype=dtype)


@composite
def dist(input: Tensor, other: Tensor, p: float = 2) -> Tensor:
    """The `p`-norm of the difference."""
    return vector_norm(input - other, p)


@composite
def cdist(
    x1: Tensor,
    x2: Tensor,
    p: float = 2.0,
    compute_mode: str = "use_mm_for_euclid_dist_if_necessary",
) -> Tensor:
    """The distance between each pair of rows: [..., n, d] and [..., m, d] give [..., n, m]."""
    require_matrix(x1, "cdist")
    require_matrix(x2, "cdist")
    if x1.size(-1) != x2.size(-1) or p < 0:
        raise RuntimeError(
            f"cdist needs p >= 0 and rows of one length, but got p={p}, {x1.size(-1)} and "
            f"{x2.size(-1)}."
        )
    by_product = {
        "use_mm_for_euclid_dist_if_necessary": max(x1.size(-2), x2.size(-2)) > _FEW_ROWS,
        "use_mm_for_euclid_dist": True,
        "donot_use_mm_for_euclid_dist": False,
    }
    if compute_mode not in by_product:
        raise ValueError(f"compute_mode must be one of {list(by_product)}, not {compute_mode!r}.")
    if p == 2 and by_product[compute_mode]:  # |a − b|² = |a|² − 2 a·b + |b|² needs no [n, m, d]
        squares = (x1 * x1).sum(-1, True) - 2 * (x1 @ x2.mT) + (x2 * x2).sum(-1, True).mT
        return flat_at_zero_root(squares.clamp(min=0))
    return vector_norm(x1.unsqueeze(-2) - x2.unsqueeze(-3), p, -1)


@accepts_axis
@composite
def renorm(input: Tensor, p: float, dim: int, maxnorm: float) -> Tensor:
    """Scale down each slice along `dim` whose `p`-norm is more than `maxnorm`."""
    if input.ndim < 2 or p <= 0 or maxnorm < 0:
        raise RuntimeError("renorm needs at least 2 dimensions, p > 0 and maxnorm >= 0.")
    others = sorted({*range(input.ndim)} - {*as_axes(dim, input.ndim)})
    norms = vector_norm(input, p, others, True)
    return input * where(norms > maxnorm, maxnorm / (norms + 1e-7), 1)
