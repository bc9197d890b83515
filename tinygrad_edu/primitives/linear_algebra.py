"""Solving equations and factoring matrices. Any axes before the last two are batches.

A primitive has one result, so a factorisation stacks its factors, each of them as rows.
"""

from collections.abc import Callable

import numpy as np

from tinygrad_edu.core.base import Array, Value, raw
from tinygrad_edu.core.primitive import primitive
from tinygrad_edu.core.values.broadcasting import sum
from tinygrad_edu.primitives.comparison import keep, where
from tinygrad_edu.primitives.matrices import same_dtype


class LinAlgError(RuntimeError):
    """The matrix is not of the kind that the operation needs."""


def _identity_like(x: Value) -> Array:
    return np.eye(x.shape[-1], dtype=raw(x).dtype)


def _lower(x: Value, offset: int = 0) -> Value:
    return keep(x, np.tri(x.shape[-1], k=offset, dtype=bool))


def _mirrored(x: Value) -> Value:
    """The symmetric matrix that has the lower triangle of `x`."""
    return _lower(x) + _lower(x, -1).mT


def _ratio(top: Value, bottom: Value) -> Value:
    """top / bottom, with 0 / 0 as 0: a factor that was not used sends no gradient."""
    return top / where((top == 0) & (bottom == 0), 1, bottom)


def _turning(vectors: Value, grad: Value, values: Value) -> Value:
    """How the gradient turns orthonormal vectors. The closer two values, the further they turn."""
    overlap = vectors.mT @ grad
    return _ratio(overlap - overlap.mT, values - values.mT)


def _unless_nan(factorise: Callable[[Array], Value], x: Array) -> Value:
    """NaN for each matrix that holds one. LAPACK may take it for a pivot of 0."""
    has_nan: Value = np.isnan(x).any((-2, -1), keepdims=True)
    out = factorise(np.where(has_nan, _identity_like(x), x))
    return np.where(has_nan if np.ndim(out) >= x.ndim else has_nan[..., 0, 0], np.nan, out)


@primitive(notation="{a}⁻¹ @ {b}", promote=same_dtype)
def solve(a: Array, b: Array) -> Value:
    try:
        return _unless_nan(lambda matrix: np.linalg.solve(matrix, b), a)
    except np.linalg.LinAlgError:
        raise LinAlgError(
            "The matrix is singular: some of its rows are combinations of the others, so it has "
            "no inverse. `linalg.lstsq` and `linalg.pinv` do without one."
        ) from None


@solve.rule("a", formula="−{a}⁻ᵀ @ {grad} @ {out}ᵀ")
def _(grad: Value, a: Value, out: Value) -> Value:
    return -solve(a.mT, grad) @ out.mT


@solve.rule("b", formula="{a}⁻ᵀ @ {grad}")
def _(grad: Value, a: Value) -> Value:
    return solve(a.mT, grad)


@primitive()
def pinv(x: Array, atol: float, rtol: float) -> Value:
    u, s, vh = np.linalg.svd(x, full_matrices=False)
    return (
        vh.mT * np.where(s > np.maximum(atol, rtol * s[..., :1]), 1 / s, 0)[..., None, :]
    ) @ u.mT


@pinv.rule(
    "x",
    formula="−{out}ᵀ @ {grad} @ {out}ᵀ + A − {x} @ {out} @ A + B − B @ {out} @ {x}, "
    "where A = {grad}ᵀ @ {out} @ {out}ᵀ; B = {out}ᵀ @ {out} @ {grad}ᵀ",
)
def _(grad: Value, x: Value, out: Value) -> Value:
    if x.shape[-2] < x.shape[-1]:
        return _pinv_of_tall(grad.mT, x.mT, out.mT).mT
    return _pinv_of_tall(grad, x, out)


def _pinv_of_tall(grad: Value, x: Value, out: Value) -> Value:
    """In this order, no product is as large as [rows, rows]."""
    left, right = grad.mT @ (out @ out.mT), out.mT @ (out @ grad.mT)
    return -out.mT @ (grad @ out.mT) + (left - x @ (out @ left)) + (right - right @ (out @ x))


@primitive()
def det(x: Array) -> Value:
    return _unless_nan(np.linalg.det, x)


@det.rule("x", formula="{grad}[..., None, None] · cofactors({x})")
def _(grad: Value, x: Value) -> Value:
    return grad[..., None, None] * cofactors(x)


@primitive()
def cofactors(x: Array) -> Value:
    """det(x) · x⁻ᵀ. It is found with no division, so a singular matrix has one too."""
    finite = np.isfinite(x).all((-2, -1), keepdims=True)
    u, s, vh = np.linalg.svd(np.where(finite, x, 0).astype(np.float64))
    others = np.where(np.eye(x.shape[-1], dtype=bool), 1, s[..., None]).prod(-2, keepdims=True)
    sign = np.linalg.det(u @ vh)[..., None, None]
    return np.where(finite, sign * (u * others) @ vh, np.nan).astype(x.dtype)


@cofactors.rule(
    "x",
    formula="Σ(Σ({grad} · {out}, dim=−1), dim=−2) · {x}⁻ᵀ − {out} @ {grad}ᵀ @ {x}⁻ᵀ",
)
def _(grad: Value, x: Value) -> Value:
    """A cofactor is linear in each row but its own. Using that needs no inverse, so no division."""
    is_swapped = np.eye(x.shape[-1], dtype=bool)[:, :, None]
    versions = where(is_swapped, grad[..., None, :, :], x[..., None, :, :])
    return sum(keep(cofactors(versions), ~is_swapped), (x.ndim - 2,), False)


@primitive()
def det_sign(x: Array) -> Value:
    return np.linalg.slogdet(x).sign


@primitive(notation="ln(|det({x})|)")
def log_abs_det(x: Array) -> Value:
    return _unless_nan(lambda matrix: np.linalg.slogdet(matrix).logabsdet, x)


@log_abs_det.rule("x", formula="{grad}[..., None, None] · {x}⁻ᵀ")
def _(grad: Value, x: Value) -> Value:
    return solve(x.mT, grad[..., None, None] * _identity_like(x))


@primitive()
def cholesky(x: Array) -> Value:
    """The lower triangular L for which L @ Lᵀ is the symmetric part of `x`."""
    if np.isnan(x).any():
        raise LinAlgError("cholesky needs a positive-definite matrix, and this one holds NaN.")
    try:
        return np.linalg.cholesky(x / 2 + x.mT / 2)
    except np.linalg.LinAlgError:
        raise LinAlgError(
            "cholesky needs a positive-definite matrix, and this one has an eigenvalue of 0 or "
            "less. If it is a covariance, add a small multiple of the identity."
        ) from None


@cholesky.rule(
    "x", formula="{out}⁻ᵀ @ (tril(P) + tril(P, −1)ᵀ) @ {out}⁻¹ / 2, where P = {out}ᵀ @ {grad}"
)
def _(grad: Value, out: Value) -> Value:
    return solve(out.mT, solve(out.mT, _mirrored(out.mT @ grad) / 2).mT)


@primitive(name="qr")
def orthonormal_columns(x: Array) -> Value:
    """The Q of x = Q @ R, for a matrix with no more columns than rows."""
    return np.linalg.qr(x).Q


@orthonormal_columns.rule(
    "x",
    formula="({grad} − {out} @ (tril(P) + tril(P, −1)ᵀ)) @ R⁻ᵀ, "
    "where P = {grad}ᵀ @ {out}; R = {out}ᵀ @ {x}",
)
def _(grad: Value, x: Value, out: Value) -> Value:
    return solve(out.mT @ x, (grad - out @ _mirrored(grad.mT @ out)).mT).mT


@primitive()
def other_directions(x: Array) -> Value:
    """Columns that make orthonormal ones up to a basis. Any such will do, so it has no rule."""
    return np.linalg.qr(x, "complete").Q[..., x.shape[-1] :]


@primitive()
def eigh(x: Array) -> Value:
    """A row of eigenvalues Λ on top of V, where the symmetric part of `x` is V @ diag(Λ) @ Vᵀ."""
    values, vectors = np.linalg.eigh((x + x.mT) / 2)
    return np.concatenate([values[..., None, :], vectors], -2)


@eigh.rule(
    "x",
    formula="V @ (diag({grad}[..., 0, :]) + (P − Pᵀ) · reciprocal_or_0(Λ − Λᵀ) / 2) @ Vᵀ, "
    "where Λ = {out}[..., :1, :]; V = {out}[..., 1:, :]; P = Vᵀ @ {grad}[..., 1:, :]",
)
def _(grad: Value, out: Value) -> Value:
    values, vectors = out[..., :1, :], out[..., 1:, :]
    inner = grad[..., :1, :] * _identity_like(out) + _turning(vectors, grad[..., 1:, :], values) / 2
    return vectors @ inner @ vectors.mT


@primitive()
def svd(x: Array) -> Value:
    """A row of singular values S, on top of U, on top of V, where x = U @ diag(S) @ Vᵀ."""
    u, s, vh = np.linalg.svd(x, full_matrices=False)
    return np.concatenate([s[..., None, :], u, vh.mT], -2)


def unstack_svd(stacked: Value, rows: int) -> tuple[Value, Value, Value]:
    return stacked[..., :1, :], stacked[..., 1 : rows + 1, :], stacked[..., rows + 1 :, :]


def _through_the_factors(x_shape: Value) -> str:
    u, v = f"[..., 1:{x_shape[-2] + 1}, :]", f"[..., {x_shape[-2] + 1}:, :]"
    return (
        "U @ (diag({grad}[..., 0, :]) + F · (P − Pᵀ) · S + Sᵀ · F · (Q − Qᵀ)) @ Vᵀ "
        "+ (A − U @ P) / S @ Vᵀ + U @ ((B − V @ Q) / S)ᵀ, "
        f"where S = {{out}}[..., :1, :]; U = {{out}}{u}; V = {{out}}{v}; A = {{grad}}{u}; "
        f"B = {{grad}}{v}; P = Uᵀ @ A; Q = Vᵀ @ B; F = reciprocal_or_0(S² − (S²)ᵀ)"
    )


@svd.rule("x", formula=_through_the_factors)
def _(grad: Value, out: Value, x_shape: Value) -> Value:
    rows, columns = x_shape[-2:]
    (s, u, v), (grad_s, grad_u, grad_v) = unstack_svd(out, rows), unstack_svd(grad, rows)
    turning = _turning(u, grad_u, s * s) * s + s.mT * _turning(v, grad_v, s * s)
    total = u @ (grad_s * _identity_like(out) + turning) @ v.mT
    # The longer factor can also turn out of the space that it spans.
    if rows > columns:
        return total + _ratio(grad_u - u @ (u.mT @ grad_u), s) @ v.mT
    if rows < columns:
        return total + u @ _ratio(grad_v - v @ (v.mT @ grad_v), s).mT
    return total
