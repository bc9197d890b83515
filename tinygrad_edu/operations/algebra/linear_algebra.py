"""Solving equations and factoring matrices. Any dimensions before the last two are batches."""

from collections.abc import Sequence
from functools import reduce

import numpy as np

from tinygrad_edu.core.apply import apply
from tinygrad_edu.core.base import Tensor
from tinygrad_edu.core.messages.errors import require_tensor
from tinygrad_edu.core.observers.provenance import composite
from tinygrad_edu.core.values import dtypes
from tinygrad_edu.operations.algebra.matrices import matmul
from tinygrad_edu.operations.arranging.joining import cat
from tinygrad_edu.operations.making.creation import eye
from tinygrad_edu.operations.pointwise.masking import where
from tinygrad_edu.operations.support.flat import with_zero_slope
from tinygrad_edu.operations.support.results import Results, named
from tinygrad_edu.primitives import linear_algebra


def require_matrix(A: Tensor, operation: str, square: bool = False) -> None:
    require_tensor(A, operation)
    if A.ndim < 2 or (square and A.size(-1) != A.size(-2)):
        kind = "square matrix" if square else "matrix"
        raise RuntimeError(f"{operation} needs a {kind}, but got shape {list(A.shape)}.")
    if A.dtype not in (dtypes.float32, dtypes.float64):
        raise NotImplementedError(
            f"{operation} needs floats, not {A.dtype}. Convert with `.float()`."
        )


def _identity_like(A: Tensor) -> Tensor:
    return eye(A.size(-1), dtype=A.dtype)


def _holds_vectors(A: Tensor, B: Tensor) -> bool:
    return B.ndim == 1 or B.shape == A.shape[:-1]


def _require_same_rows(A: Tensor, columns: Tensor, operation: str) -> None:
    if columns.ndim < 2 or A.size(-2) != columns.size(-2):
        raise RuntimeError(
            f"{operation}: A has {A.size(-2)} equations, so B needs as many rows, but its shape "
            f"as columns is {list(columns.shape)}."
        )


@composite
def solve(A: Tensor, B: Tensor, *, left: bool = True) -> Tensor:
    """The X for which ``A @ X = B``, or ``X @ A = B`` if not `left`. B may be a vector.

    >>> tg.linalg.solve(tg.tensor([[2.0, 0.0], [1.0, 1.0]]), tg.tensor([2.0, 3.0]))
    tensor([1., 2.])
    """
    require_matrix(A, "solve", square=True)
    if left and _holds_vectors(A, B):
        return _solve_matrix(A, B[..., None], left)[..., 0]
    return _solve_matrix(A, B, left)


def _solve_matrix(A: Tensor, B: Tensor, left: bool) -> Tensor:
    require_matrix(B, "solve")
    if not left:
        return _solve_matrix(A.mT, B.mT, True).mT
    _require_same_rows(A, B, "solve")
    return apply(linear_algebra.solve, A, B)


@composite
def solve_triangular(
    input: Tensor, B: Tensor, *, upper: bool, left: bool = True, unitriangular: bool = False
) -> Tensor:
    """`solve` with one triangle of `input`, and with ones on its diagonal if `unitriangular`."""
    require_matrix(input, "solve_triangular", square=True)
    triangle = input.triu(int(unitriangular)) if upper else input.tril(-int(unitriangular))
    return _solve_matrix(triangle + _identity_like(input) if unitriangular else triangle, B, left)


@composite
def inv(A: Tensor) -> Tensor:
    """The inverse. To multiply by it, `solve` is more accurate."""
    require_matrix(A, "inv", square=True)
    return apply(linear_algebra.solve, A, _identity_like(A))


def inverse(input: Tensor) -> Tensor:
    """The inverse of a square matrix."""
    return inv(input)


def _cutoffs(A: Tensor, atol: float | None, rtol: float | None) -> tuple[float, float]:
    """Singular values up to ``max(atol, rtol * the largest)`` count as 0."""
    if rtol is None:
        rtol = 0 if atol else np.finfo(A.dtype.numpy).eps * max(A.shape[-2:])
    return float(atol or 0), float(rtol)


def pinv(
    input: Tensor,
    rcond: float | None = None,
    hermitian: bool = False,
    *,
    atol: float | None = None,
    rtol: float | None = None,
) -> Tensor:
    """The pseudo-inverse: ``pinv(A) @ b`` is the shortest x that brings ``A @ x`` closest to b."""
    require_matrix(input, "pinv", square=hermitian)
    cutoffs = _cutoffs(input, atol, rtol if rcond is None else rcond)
    if hermitian:
        input = _symmetric(input)
        input = (input + input.mT) / 2
    return apply(linear_algebra.pinv, input, *cutoffs)


def pinverse(input: Tensor, rcond: float = 1e-15) -> Tensor:
    """The pseudo-inverse, as `linalg.pinv`."""
    return pinv(input, rcond)


@composite
def matrix_rank(
    input: Tensor,
    tol: float | None = None,
    hermitian: bool = False,
    *,
    atol: float | None = None,
    rtol: float | None = None,
) -> Tensor:
    """How many of the rows are independent."""
    require_matrix(input, "matrix_rank", square=hermitian)
    values = svdvals(_symmetric(input) if hermitian else input).detach()
    atol, rtol = _cutoffs(input, atol if tol is None else tol, rtol)
    return (values > (rtol * values[..., :1]).clamp(min=atol)).sum(-1)


@composite
def lstsq(
    input: Tensor, b: Tensor, rcond: float | None = None, *, driver: str | None = None
) -> Results:
    """Least squares: the `solution` X that makes ``input @ X`` closest to `b`.

    As in PyTorch, `residuals` and `singular_values` are empty unless the `driver` finds them.

    >>> line = tg.tensor([[0.0, 1.0], [1.0, 1.0], [2.0, 1.0]])
    >>> tg.linalg.lstsq(line, tg.tensor([1.0, 3.0, 5.0])).solution.round()
    tensor([2., 1.])
    """
    require_matrix(input, "lstsq")
    if driver not in (None, "gels", "gelsy", "gelsd", "gelss"):
        raise RuntimeError(f"driver must be gels, gelsy, gelsd or gelss, not {driver!r}.")
    columns = b[..., None] if _holds_vectors(input, b) else b
    _require_same_rows(input, columns, "lstsq")
    rank, nothing = matrix_rank(input, rtol=rcond), input.new_zeros(0)
    solution, by_svd = pinv(input, rcond) @ columns, driver in ("gelsd", "gelss")
    tall = input.size(-2) > input.size(-1)
    has_residuals = tall and (driver == "gels" or (by_svd and (rank == input.size(-1)).all()))
    return named(
        "linalg_lstsq",
        solution=solution if columns is b else solution[..., 0],
        residuals=((input @ solution - columns) ** 2).sum(-2) if has_residuals else nothing,
        rank=nothing.long() if driver == "gels" else rank,
        singular_values=svdvals(input).detach() if by_svd else nothing,
    )


@composite
def slogdet(A: Tensor) -> Results:
    """The `sign` of the determinant, and `logabsdet`, the logarithm of its size."""
    require_matrix(A, "slogdet", square=True)
    sign, size = apply(linear_algebra.det_sign, A), apply(linear_algebra.log_abs_det, A)
    return named("linalg_slogdet", sign=sign, logabsdet=size)


def det(A: Tensor) -> Tensor:
    """The determinant."""
    require_matrix(A, "det", square=True)
    return apply(linear_algebra.det, A)


def det_of_input(input: Tensor) -> Tensor:
    """The determinant, as `linalg.det`, whose argument has another name."""
    return det(input)


def slogdet_of_input(input: Tensor) -> Results:
    """The `sign` and `logabsdet` of the determinant, as `linalg.slogdet`."""
    return slogdet(input)


@composite
def logdet(input: Tensor) -> Tensor:
    """The logarithm of the determinant. It is NaN if that is negative."""
    sign, size = slogdet(input)
    return where(sign < 0, np.nan, size)


def _symmetric(A: Tensor, upper: bool = False) -> Tensor:
    """As in PyTorch, one triangle gives the values, and both share the gradient."""
    values = A.detach().mT if upper else A.detach()
    zeros_with_slope = where(A.isfinite(), A - A.detach(), 0)
    return values.tril() + values.tril(-1).mT + zeros_with_slope


@composite
def cholesky(input: Tensor, *, upper: bool = False) -> Tensor:
    """The lower triangular L for which ``L @ L.T`` is this positive-definite matrix."""
    require_matrix(input, "cholesky", square=True)
    lower = apply(linear_algebra.cholesky, _symmetric(input, upper))
    return lower.mT if upper else lower


@composite
def eigh(input: Tensor, UPLO: str = "L") -> Results:
    """The `eigenvalues` of a symmetric matrix, rising, and its `eigenvectors` as columns."""
    require_matrix(input, "eigh", square=True)
    if UPLO.upper() not in ("L", "U"):
        raise RuntimeError(f"UPLO names the triangle to read, 'L' or 'U', not {UPLO!r}.")
    both = apply(linear_algebra.eigh, _symmetric(input, UPLO.upper() == "U"))
    values, vectors = both[..., 0, :].clone(), both[..., 1:, :].clone()
    return named("linalg_eigh", eigenvalues=values, eigenvectors=vectors)


def eigvalsh(input: Tensor, UPLO: str = "L") -> Tensor:
    """The eigenvalues of a symmetric matrix, smallest first."""
    return eigh(input, UPLO).eigenvalues


def _completed(columns: Tensor) -> Tensor:
    return cat([columns, apply(linear_algebra.other_directions, columns)], -1)


@composite
def svd(A: Tensor, full_matrices: bool = True) -> Results:
    """`U`, `S` and `Vh` with ``A = U @ diag(S) @ Vh``. Full matrices are made up to be square."""
    require_matrix(A, "svd")
    s, u, v = linear_algebra.unstack_svd(apply(linear_algebra.svd, A), A.size(-2))
    u, v = (_completed(u), _completed(v)) if full_matrices else (u.clone(), v.clone())
    return named("linalg_svd", U=u, S=s[..., 0, :].clone(), Vh=v.mT)


def svd_of_old(input: Tensor, some: bool = True) -> Results:
    """`U`, `S` and `V` with ``input = U @ diag(S) @ V.T``: the old spelling of `linalg.svd`."""
    u, s, vh = svd(input, full_matrices=not some)
    return named("svd", U=u, S=s, V=vh.mT)


def svdvals(A: Tensor) -> Tensor:
    """The singular values, largest first."""
    return svd(A, full_matrices=False).S


@composite
def qr(A: Tensor, mode: str = "reduced") -> Results:
    """`Q` with orthonormal columns and an upper triangular `R`, with ``A = Q @ R``."""
    require_matrix(A, "qr")
    if mode not in ("reduced", "complete", "r"):
        raise RuntimeError(f"mode must be 'reduced', 'complete' or 'r', not {mode!r}.")
    q = apply(linear_algebra.orthonormal_columns, A[..., : A.size(-2)])
    q = _completed(q) if mode == "complete" else q
    return named("linalg_qr", Q=A.new_zeros(0) if mode == "r" else q, R=(q.mT @ A).triu())


@composite
def matrix_power(input: Tensor, n: int) -> Tensor:
    """``input @ input @ ...``, `n` times. A negative `n` takes the inverse."""
    if input.ndim < 2 or input.size(-1) != input.size(-2):
        raise RuntimeError(f"matrix_power needs a square matrix, not shape {list(input.shape)}.")
    if n < 0:
        return matrix_power(inv(input), -n)
    if n == 0:
        return with_zero_slope(_identity_like(input).expand_as(input).clone(), input)
    if n == 1:
        return input.clone()
    even = matrix_power(input @ input, n // 2)
    return even @ input if n % 2 else even


@composite
def multi_dot(tensors: Sequence[Tensor]) -> Tensor:
    """The product of several matrices."""
    if len(tensors) < 2:
        raise RuntimeError(f"multi_dot needs at least 2 tensors, not {len(tensors)}.")
    return reduce(matmul, tensors)
