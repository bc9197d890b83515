"""Sums, extremes, order statistics and counts."""

from tests.parity.forms import forms, merged
from tests.parity.table import Raises

ONE_DIM = [
    "x(2, 3, 4), 1",
    "x(2, 3), dim=-1, keepdim=True",
    "x(2, 3), axis=0, keepdims=True",
    "x(), 0",
    Raises(IndexError, "x(2, 3), 2"),
]
MANY_DIMS = [*ONE_DIM, "x(2, 3, 4), (0, -1)", Raises(RuntimeError, "x(2, 3), (0, 0)")]
WHOLE = ["x(2, 3)", "x()"]
WITH_NAN = "torch.tensor([[1.0, np.nan, 3.0, 2.0], [4.0, 0.0, 7.0, 5.0]])"
RUNNING = ["x(2, 5), 1", "x(3, 2), dim=0", "x(3), axis=-1", "x(), 0", "x(0, 2), 0"]

TABLE = merged(
    forms("sum mean", *MANY_DIMS, *WHOLE, "x(0, 2), 0", "ints(5, 4), dtype=torch.float64"),
    forms("sum", "mask(5)", "ints(5, 4).int()", "ints(5, 4), dtype=torch.int32"),
    forms("mean", Raises(RuntimeError, "ints(5, 3)")),
    forms("prod", *ONE_DIM, *WHOLE, "x(5) * torch.tensor([1, 0, 1, 1, 1])", "ints(5, 3).int()"),
    forms(
        "var std",
        *[call for call in MANY_DIMS if call != "x(), 0"],
        "x(2, 3)",
        "x(2, 3), False",
        "x(2, 3), 1, unbiased=False",
        "x(2, 5), 1, correction=2",
        "x(1).detach()",
        "x(3) * 0",
        Raises(RuntimeError, "ints(5, 3)"),
    ),
    forms("amax amin", *MANY_DIMS, *WHOLE, "x(4) * 0", Raises(IndexError, "x(0, 2), 0")),
    forms("max min argmax argmin", *ONE_DIM, *WHOLE, "x(2, 3) * 0, 1", f"{WITH_NAN}, 1"),
    forms("max min", "x(3), x(3)", "x(4) * 0", "mask(2, 3), 1", Raises(RuntimeError, "x(0)")),
    forms("any all", "mask(2, 3)", "mask(4, 2), 1", "ints(2, 4, 2).byte(), 0, True", "x(0)"),
    forms("logsumexp", *MANY_DIMS, "x(3) * 1000, 0", "torch.full((2,), -np.inf), 0"),
    forms("cumsum", *RUNNING, "mask(5), 0", "ints(5, 4), 0, dtype=torch.float32"),
    forms("softmax log_softmax", *RUNNING, "x(4) * 100, 0", "x(3), 0, dtype=torch.float64"),
    {
        "max": ["best = torch.max(x(2, 3).detach(), 1); best.values, best.indices, repr(best)"],
    },
)
