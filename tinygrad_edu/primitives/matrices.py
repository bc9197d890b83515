"""Matrix products. With a vector on either side, the teacher's formula is a different one."""

import math
from typing import Any

import numpy as np

from tinygrad_edu.core.base import Array, Shape, Value
from tinygrad_edu.core.messages.errors import broadcast_mismatch
from tinygrad_edu.core.primitive import primitive


def same_dtype(values: list[Any]) -> list[Any]:
    """Products do not promote: a mix of float32 and float64 is nearly always an accident."""
    dtype = values[0].dtype
    for value in values:
        if value is not None and value.dtype is not dtype and value.dtype != dtype:
            raise RuntimeError(
                f"Both sides of a matrix product must have the same dtype, but got {dtype} and "
                f"{value.dtype}. NumPy makes float64 and layers hold float32, so convert your "
                "data with `.float()`."
            )
    return values


def _rows(x: Value) -> Value:
    """Fold all batch axes into one."""
    return x if x.ndim == 2 else x.reshape(int(np.prod(x.shape[:-1])), x.shape[-1])


def _over_rows(x: str, x_shape: Shape, width: Shape, product: str) -> Any:
    """The formula of a product that is summed over several batch axes, as `_rows` does it."""
    rows = math.prod(x_shape[:-1])
    where = f", where X = reshape({x}, {{rows_shape}}); G = reshape({{grad}}, {{grad_shape}})"
    return product + where, {"rows_shape": (rows, x_shape[-1]), "grad_shape": (rows, *width)}


@primitive(notation="{a} @ {b}", promote=same_dtype)
def matmul(a: Array, b: Array) -> Value:
    """[..., n, k] times [..., k, m] gives [..., n, m]."""
    if b.ndim > 2:
        return a @ b
    if a.ndim == 2:
        return a.dot(b)  # the same product, with half the overhead
    return _rows(a).dot(b).reshape(*a.shape[:-1], b.shape[1])  # faster than many small ones


@matmul.rule("a", formula="{grad} @ {b}ᵀ")
def _(grad: Value, b: Value) -> Value:
    return matmul(grad, b.mT)


@matmul.rule(
    "b",
    formula=lambda a_shape, b_shape, out_shape: (
        _over_rows("{a}", a_shape, out_shape[-1:], "Xᵀ @ G")
        if len(a_shape) > len(b_shape) == 2
        else "{a}ᵀ @ {grad}"
    ),
)
def _(grad: Value, a: Value, b_shape: Value) -> Value:
    return _rows(a).T @ _rows(grad) if len(b_shape) == 2 else a.mT @ grad


@primitive(name="matmul", notation="{a} @ {b}", promote=same_dtype)
def matrix_vector(a: Array, b: Array) -> Value:
    """[..., n, k] times [k] gives [..., n]."""
    return a @ b


@matrix_vector.rule("a", formula="{grad} ⊗ {b}")
def _(grad: Value, b: Value) -> Value:
    return grad[..., None] * b


@matrix_vector.rule(
    "b",
    formula=lambda a_shape: (
        _over_rows("{a}", a_shape, (), "Xᵀ @ G") if len(a_shape) > 2 else "{a}ᵀ @ {grad}"
    ),
)
def _(grad: Value, a: Value) -> Value:
    return grad.reshape(-1) @ _rows(a)


@primitive(name="matmul", notation="{a} @ {b}", promote=same_dtype)
def vector_matrix(a: Array, b: Array) -> Value:
    """[k] times [..., k, m] gives [..., m]."""
    return a @ b


@vector_matrix.rule(
    "a",
    formula=lambda b_shape: (
        "{grad} @ {b}ᵀ" if len(b_shape) == 2 else "({b} @ {grad}[..., None])[..., 0]"
    ),
)
def _(grad: Value, b: Value) -> Value:
    return (b @ grad[..., None])[..., 0]


@vector_matrix.rule("b", formula="{a} ⊗ {grad}")
def _(grad: Value, a: Value) -> Value:
    return a[:, None] * grad[..., None, :]


@primitive(notation="{a} @ {b}", promote=same_dtype)
def dot(a: Array, b: Array) -> Value:
    """[k] times [k] gives one number."""
    return a @ b


@dot.rule("a", formula="{grad} · {b}")
def _(grad: Value, b: Value) -> Value:
    return grad * b


@dot.rule("b", formula="{grad} · {a}")
def _(grad: Value, a: Value) -> Value:
    return grad * a


@matmul.on_failure
@matrix_vector.on_failure
@vector_matrix.on_failure
@dot.on_failure
def _(a: Array, b: Array) -> str | None:
    columns, rows = a.shape[-1], b.shape[-2 if b.ndim > 1 else 0]
    if columns == rows:
        return broadcast_mismatch([a.shape[:-2], b.shape[:-2]])
    return (
        f"shapes {list(a.shape)} and {list(b.shape)} cannot be multiplied: the inner sizes, "
        f"{columns} and {rows}, must be equal. One of them may need a transpose (`.T`)."
    )


@primitive(notation="{x} @ {weight}ᵀ + {bias}", promote=same_dtype, fused=True)
def linear(x: Value, weight: Value, bias: Value) -> Value:
    out = matmul(x, weight.T) if x.ndim > 1 else x @ weight.T
    return out if bias is None else out + bias


@linear.rule("x", formula="{grad} @ {weight}")
def _(grad: Value, weight: Value) -> Value:
    return matmul(grad, weight) if grad.ndim > 1 else grad @ weight


@linear.rule(
    "weight",
    formula=lambda x_shape, out_shape: (
        {1: "{grad} ⊗ {x}", 2: "{grad}ᵀ @ {x}"}.get(len(x_shape))
        or _over_rows("{x}", x_shape, out_shape[-1:], "Gᵀ @ X")
    ),
)
def _(grad: Value, x: Value) -> Value:
    return matmul(grad.T, x) if x.ndim == 2 else matmul(_rows(grad).T, _rows(x))


@linear.rule("bias", formula="{grad} · 1")
def _(grad: Value) -> Value:
    return grad
