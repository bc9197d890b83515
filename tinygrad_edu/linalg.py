"""Linear algebra, as in ``torch.linalg``. Gradients flow through all of it."""

from tinygrad_edu.core.messages.missing import explain_missing_names
from tinygrad_edu.operations.algebra.linear_algebra import (
    cholesky,
    det,
    eigh,
    eigvalsh,
    inv,
    lstsq,
    matrix_power,
    matrix_rank,
    multi_dot,
    pinv,
    qr,
    slogdet,
    solve,
    solve_triangular,
    svd,
    svdvals,
)
from tinygrad_edu.operations.algebra.matrices import linalg_cross as cross
from tinygrad_edu.operations.algebra.matrices import matmul, vecdot
from tinygrad_edu.operations.along_dims.norms import linalg_norm as norm
from tinygrad_edu.operations.along_dims.norms import matrix_norm, vector_norm
from tinygrad_edu.operations.support.function_form import function_forms
from tinygrad_edu.primitives.linear_algebra import LinAlgError

__all__ = [
    "LinAlgError",
    "cholesky",
    "cross",
    "det",
    "eigh",
    "eigvalsh",
    "inv",
    "lstsq",
    "matmul",
    "matrix_norm",
    "matrix_power",
    "matrix_rank",
    "multi_dot",
    "norm",
    "pinv",
    "qr",
    "slogdet",
    "solve",
    "solve_triangular",
    "svd",
    "svdvals",
    "vecdot",
    "vector_norm",
]
globals().update(function_forms(globals()))

explain_missing_names(__name__)
