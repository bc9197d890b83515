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
    forms("cumprod", *RUNNING, "x(9) * (torch.arange(9) != 3), 0", "ints(4, 6).int(), 0"),
    forms("logcumsumexp", *RUNNING, "x(5) * 1000, 0"),
    forms("cummax cummin", *RUNNING, "ints(3, 2, 9), 1", f"{WITH_NAN}, 1"),
    forms("diff", "x(2, 5)", "x(5, 2), 2, 0", "mask(6)", "x(3), prepend=x(1), append=x(2)"),
    forms("trapezoid trapz", "x(2, 5)", "x(5, 2), x(5), dim=0", "x(2, 5), x(2, 5)", "x(4), dx=0.1"),
    forms("nansum nanmean", *MANY_DIMS, *WHOLE, WITH_NAN, f"{WITH_NAN}, 1"),
    forms("aminmax", "x(2, 3).detach()", "ints(9, 2, 3), dim=1, keepdim=True"),
    forms(
        "var_mean std_mean", "x(2, 3)", "x(2, 3), False", "x(2, 4), 1, correction=0, keepdim=True"
    ),
    forms(
        "median nanmedian", *ONE_DIM, *WHOLE, "x(4) * 0", "ints(9, 6)", WITH_NAN, f"{WITH_NAN}, 1"
    ),
    forms("mode", "torch.tensor([[1, 2, 2, 1, 3], [4, 0, 4, 4, 0]])", *ONE_DIM),
    forms(
        "quantile nanquantile",
        "x(9), 0.3",
        "x(3, 6), torch.tensor([0.0, 0.5, 1.0]), dim=1, keepdim=True",
        f"{WITH_NAN}, 0.4, 1",
        *(
            f"x(6, 2), 0.3, 0, interpolation={way!r}"
            for way in ["lower", "higher", "nearest", "midpoint"]
        ),
        Raises(RuntimeError, "x(3), 50"),
        Raises(RuntimeError, "ints(3, 3), 0.5"),
    ),
    forms("cov corrcoef", "x(3, 5)", "x(5)", "ints(9, 2, 5)", Raises(RuntimeError, "x(2, 2, 2)")),
    forms("cov", "x(3, 5), correction=0"),
    forms(
        "sort argsort",
        "x(3, 4)",
        "x(3, 4), 0, True",
        "ints(3, 40), descending=True, stable=True",
        "mask(6), axis=0",
        "x()",
        WITH_NAN,
        f"{WITH_NAN}, descending=True",
    ),
    forms(
        "topk",
        "x(3, 5), 2",
        "x(5, 2), k=3, dim=0, largest=False",
        f"{WITH_NAN}, 2",
        Raises(RuntimeError, "x(3), 4"),
    ),
    forms("kthvalue", "x(3, 5), 2", "x(5, 2), 5, 0, True", Raises(RuntimeError, "x(3), 0")),
    forms(
        "searchsorted",
        "torch.arange(5), ints(7, 2, 3)",
        "torch.arange(6).view(2, 3), ints(7, 2, 4), side='right', out_int32=True",
        "torch.arange(5), 2.5",
        Raises(RuntimeError, "torch.arange(6).view(2, 3), ints(7, 3, 4)"),
    ),
    forms(
        "bucketize", "x(2, 3), torch.tensor([-1, 0, 1])", "ints(4, 9), torch.arange(3), right=True"
    ),
    forms(
        "isin", "ints(9, 2, 5), ints(9, 4)", "ints(3, 5), 1, invert=True", f"{WITH_NAN}, {WITH_NAN}"
    ),
    forms("count_nonzero", "ints(2, 3, 4)", "mask(3, 4), 1", "ints(2, 3, 4), dim=(0, 1)"),
    forms(
        "bincount",
        "ints(5, 9)",
        "ints(5, 9), x(9).detach(), minlength=8",
        "ints(5, 0)",
        Raises(RuntimeError, "ints(5, 9) - 3"),
        Raises(RuntimeError, "x(3)"),
    ),
    forms(
        "histc", "x(50).detach(), 5", "x(50).detach(), bins=4, min=-1, max=1", "torch.ones(3), 3"
    ),
    forms(
        "unique unique_consecutive",
        "ints(4, 9)",
        "ints(3, 3, 4), return_inverse=True, return_counts=True",
        "ints(2, 9, 2), dim=0, return_counts=True",
        "mask(2, 9), dim=1, return_inverse=True",
        "ints(4, 0), return_counts=True",
    ),
    {
        "sort": ["import pickle; pickle.loads(pickle.dumps(torch.sort(ints(9, 4)))).indices"],
        "aminmax": ["both = torch.aminmax(ints(9, 4)); both.min, both.max, repr(both)"],
    },
)
