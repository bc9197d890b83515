"""Matrix products, and `linalg`."""

from tests.parity.forms import forms, merged
from tests.parity.table import Raises

SQUARE = "x(2, 3, 3) + 3 * torch.eye(3)"
POSITIVE = "(lambda a: a @ a.mT + torch.eye(3))(x(2, 3, 3))"
SINGULAR = "torch.tensor([[1.0, 2.0], [2.0, 4.0]])"
NOT_SQUARE = Raises(RuntimeError, "x(2, 3)")
SHAPES = ["4, 2", "2, 4", "2, 3, 3"]
EINSUMS = [
    "'ij,jk->ik', x(2, 3), x(3, 4)",
    "'bhqd, bhkd -> bhqk', x(2, 1, 3, 4), x(2, 2, 5, 4)",
    "'ji', x(2, 3)",
    "'ii', x(3, 3)",
    "'iij->ji', x(3, 3, 2)",
    "'i,j', [x(2), x(3)]",
    "'...ij,...j->...i', x(2, 1, 3, 4), x(5, 4)",
    "'bi,oij,bj->bo', x(2, 3), x(4, 3, 5), x(2, 5)",
    "'ij,k->', x(2, 3), x(2)",
    "'i,->i', ints(5, 3), ints(5)",
    Raises(RuntimeError, "'ij,jk->ik', x(2, 3), x(4, 2)"),
    Raises(RuntimeError, "'ij->k', x(2, 3)"),
    Raises(RuntimeError, "'ijk', x(2, 3)"),
    Raises(RuntimeError, "'i,i', x(2)"),
    Raises(RuntimeError, "'ii', x(2, 1)"),
]

TABLE = merged(
    forms(
        "matmul linalg.matmul",
        "x(2, 3), x(3, 4)",
        "x(3), x(3)",
        "x(3), x(2, 3, 4)",
        "x(2, 4, 3), x(3)",
        "x(2, 1, 2, 3), x(4, 3, 2)",
        "ints(5, 2, 3), ints(5, 3, 2)",
        Raises(RuntimeError, "x(2, 3), x(2, 3)"),
        Raises(RuntimeError, "x(2, 3), x(3, 2).double()"),
        Raises(RuntimeError, "x(), x(3)"),
    ),
    forms("mm", "x(2, 3), x(3, 4)", Raises(RuntimeError, "x(3), x(3, 4)")),
    forms("mv", "x(2, 3), x(3)", Raises(RuntimeError, "x(2, 3), x(3, 1)")),
    forms("dot", "x(3), x(3)", Raises(RuntimeError, "x(2, 2), x(2, 2)")),
    forms("bmm", "x(2, 3, 4), x(2, 4, 2)", Raises(RuntimeError, "x(1, 3, 4), x(2, 4, 2)")),
    forms("outer ger", "x(2), x(3)", Raises(RuntimeError, "x(2, 2), x(3)")),
    forms("addmm", "x(2, 4), x(2, 3), x(3, 4), beta=0.5, alpha=2", "x(4), x(2, 3), x(3, 4)"),
    forms(
        "addmv", "x(2), x(2, 3), x(3), beta=0", "ints(5, 2), ints(5, 2, 3), ints(5, 3), alpha=2.5"
    ),
    forms("addr", "x(2, 3), x(2), x(3), alpha=-1"),
    forms(
        "baddbmm",
        "x(2, 2, 4), x(2, 2, 3), x(2, 3, 4), alpha=0.5",
        "ints(5, 2), ints(5, 1, 2, 3), ints(5, 1, 3, 2), alpha=2.5, beta=1.5",
    ),
    forms("einsum", *EINSUMS),
    forms(
        "tensordot",
        "x(2, 3, 4), x(3, 4, 2)",
        "x(2, 3, 4), x(4, 5, 2), dims=([0, 2], [2, 0])",
        "x(2), x(3), 0",
        Raises(RuntimeError, "x(2, 3), x(2, 3), 1"),
    ),
    forms("inner", "x(3), x(3)", "x(2, 3), x(4, 3)", "x(), x(2)"),
    forms("kron", "x(2, 3), x(3, 2)", "x(2), x(2, 2)"),
    forms(
        "cross linalg.cross",
        "x(2, 3), x(1, 3)",
        "x(3, 3), x(3, 3)",
        "x(3, 2), x(3, 2), dim=0",
        Raises(RuntimeError, "x(2), x(2)"),
    ),
    forms("linalg.vecdot", "x(2, 3), x(3)", "x(2, 3), x(2, 3), dim=0"),
    forms("linalg.multi_dot", "[x(2), x(2, 3), x(3, 4)]"),
    forms(
        "norm linalg.norm linalg.vector_norm",
        "x(2, 3, 2)",
        "x(3) * 0",
        "x(2, 3), dim=1, keepdim=True, dtype=torch.float64",
        *(f"x(2, 4), {order}, 1" for order in [0, 1, 2, 3, 0.5, -1, "np.inf", "-np.inf"]),
        Raises(RuntimeError, "ints(3, 3)"),
    ),
    forms("norm", "x(2, 3), 1", "x(2, 3), 'nuc'", "x(2, 3, 2), 'fro', (0, 2)"),
    forms(
        "linalg.norm linalg.matrix_norm",
        *(f"x(3, 4), {order}" for order in ["'fro'", "'nuc'", 1, -1, 2, -2, "np.inf"]),
        "x(2, 3, 4), 1, (2, 0), True",
        Raises(RuntimeError, "x(2, 2), 3"),
    ),
    forms("dist", "x(2, 3), x(3)", "x(3), x(3), 1"),
    forms(
        "cdist",
        "x(3, 2), x(4, 2)",
        "x(2, 3, 2), x(4, 2), p=1",
        "x(30, 3), x(2, 3)",
        Raises(RuntimeError, "x(3, 2), x(3, 3)"),
    ),
    forms("renorm", "x(4, 3), 2, 0, 2.0", "x(2, 3, 2), 1, 1, 4.0"),
    forms(
        "inverse linalg.inv",
        SQUARE,
        NOT_SQUARE,
        Raises(RuntimeError, SINGULAR),
        Raises(RuntimeError, "ints(5, 2, 2)"),
    ),
    forms("det logdet linalg.det", SQUARE),
    forms(
        "det slogdet logdet linalg.det linalg.slogdet",
        SINGULAR,
        "-torch.eye(3)",
        NOT_SQUARE,
    ),
    forms(
        "linalg.solve",
        f"{SQUARE}, x(3)",
        f"{SQUARE}, x(2, 3)",
        f"{SQUARE}, x(3, 4)",
        f"{SQUARE}, x(4, 3), left=False",
        Raises(RuntimeError, "x(3, 3), x(2)"),
        Raises(RuntimeError, "x(3, 3), x(3).double()"),
    ),
    forms(
        "linalg.solve_triangular",
        f"{SQUARE}, x(3, 2), upper=True",
        f"{SQUARE}, x(2, 3), upper=False, left=False, unitriangular=True",
    ),
    forms(
        "pinverse linalg.pinv",
        *(f"x({shape}).double()" for shape in SHAPES),
        "x(2, 2) * 0 + torch.eye(2)",
    ),
    forms(
        "linalg.pinv linalg.matrix_rank",
        SINGULAR,
        "x(3, 3).detach(), atol=1.0",
        f"{POSITIVE}.detach(), hermitian=True",
    ),
    forms(
        "linalg.lstsq",
        "x(5, 2).detach(), x(5).detach()",
        "x(5, 2).detach(), x(5, 3).detach(), driver='gelsd'",
        Raises(RuntimeError, "x(5, 2), x(4, 1)"),
    ),
    forms(
        "matrix_power linalg.matrix_power",
        *(f"({SQUARE}) / 3, {n}" for n in [1, 5, -2]),
        "ints(5, 2, 2), 0",
    ),
    forms(
        "linalg.cholesky",
        POSITIVE,
        f"{POSITIVE}, upper=True",
        Raises(RuntimeError, "-torch.eye(2)"),
    ),
    forms("linalg.eigvalsh", POSITIVE, "x(3, 3), 'U'", NOT_SQUARE),
    forms("linalg.svdvals", *(f"x({shape})" for shape in SHAPES), "x(2, 2) * 0 + torch.eye(2)"),
    forms(
        "linalg.qr",
        *(f"x({shape})" for shape in SHAPES),
        "x(3, 2).detach(), 'complete'",
        "x(3, 2).detach(), 'r'",
    ),
    {
        # The sign of each vector is a matter of choice, so compare what does not depend on it.
        "linalg.eigh": [
            f"both = torch.linalg.eigh({POSITIVE}); both.eigenvalues, both.eigenvectors**2"
        ],
        "linalg.svd": [
            *(
                f"u, s, vh = torch.linalg.svd(x({shape}), False); u**2, s, vh**2, u @ vh"
                for shape in SHAPES
            ),
            "full = torch.linalg.svd(x(4, 2).detach()); full.U @ full.U.T, full.S, full.Vh.shape",
        ],
        "linalg.slogdet": [f"torch.linalg.slogdet({SQUARE}).logabsdet"],
        "linalg.lstsq": [
            f"torch.linalg.lstsq({both}).solution" for both in ["x(5, 2), x(5, 3)", "x(2, 4), x(2)"]
        ],
        "svd": ["u, s, v = torch.svd(x(4, 2)); u * s @ v.T"],
        "Tensor.svd": ["old = x(2, 4).svd(); old.S, old.V**2"],
        "linalg.LinAlgError": [
            f"try: torch.linalg.inv({SINGULAR})\n"
            "except torch.linalg.LinAlgError as error: caught = error\n"
            "isinstance(caught, RuntimeError)"
        ],
    },
    forms("cosine_similarity pairwise_distance", "x(2, 3), x(2, 3)"),
    forms("conv1d", "x(1, 2, 5), x(3, 2, 2), stride=2"),
    forms("conv2d", "x(1, 2, 4, 4), x(3, 2, 2, 2), x(3), padding=1"),
)
