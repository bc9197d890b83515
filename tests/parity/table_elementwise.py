"""Arithmetic, functions of one element, comparisons and masks."""

from tests.parity.forms import forms, merged
from tests.parity.table import Raises

ODD = "torch.tensor([0.0, -0.0, 0.5, -1.5, 2.5, 1.0, -1.0, np.inf, -np.inf, np.nan])"
ZEROS = "x(3) * torch.tensor([0.0, 1.0, 0.0])"
PAIRS = [
    "x(2, 3), x(3)",
    "x(2, 1), x(3).double()",
    "x(3), x().double()",
    "ints(9, 4) - 4, ints(3, 4) + 1",
    "(ints(9, 4) - 4).int(), x(4)",
    Raises(RuntimeError, "x(2), x(3)"),
]
WITH_NUMBERS = [*PAIRS, "x(3), 1.5", "ints(9, 4) - 4, 3", "ints(9, 4), -2.5"]

TABLE = merged(
    forms("add sub", *WITH_NUMBERS, "x(3), x(3), alpha=0.5", "ints(5, 3), 2, alpha=3"),
    forms("sub", Raises(RuntimeError, "mask(3), mask(3)")),
    forms("mul", *WITH_NUMBERS, "mask(4), mask(4)", "mask(4), 2.0"),
    forms(
        "div",
        *WITH_NUMBERS,
        f"{ODD}, 0",
        "x(6), 0.3, rounding_mode='floor'",
        "x(6), 0.3, rounding_mode='trunc'",
        "ints(19, 9) - 9, -4, rounding_mode='trunc'",
        Raises(RuntimeError, "x(2), 2, rounding_mode='up'"),
    ),
    forms("remainder", *WITH_NUMBERS, Raises(RuntimeError, "ints(3, 2), 0")),
    forms("floor_divide", "x(5).detach(), 0.3", "ints(9, 6) - 4, 3"),
    forms(
        "pow",
        "positive(2, 3), x(3)",
        "x(3), 2",
        f"{ZEROS}, 0",
        "ints(5, 3), 2",
        "ints(5, 3), 0.5",
        Raises(RuntimeError, "ints(5, 3), -1"),
    ),
    forms("maximum minimum", *PAIRS, f"{ZEROS}, {ZEROS}", f"{ODD}, torch.zeros(10)"),
    forms(
        "clamp",
        "x(9), -1, 1",
        "x(9), min=0",
        "x(9), max=x(9)",
        "x(9), 1, -1",
        "ints(9, 5), 2, 5",
        "ints(9, 5), min=2.5",
        f"{ODD}, 0, 1",
        Raises(RuntimeError, "x(3)"),
    ),
    forms("neg abs sign floor square relu", "x(2, 3)", "ints(9, 5) - 4", ZEROS, ODD),
    forms("exp sin cos tanh sigmoid erf reciprocal", "x(2, 3)", "x(3).double()", "ints(4, 5)", ODD),
    forms("log log1p sqrt", "positive(2, 3)", "positive().double()", "ints(4, 5)", ODD),
    forms("eq ne lt le gt ge", "ints(3, 9), ints(3, 9)", *WITH_NUMBERS, f"{ODD}, {ODD}"),
    forms(
        "bitwise_and bitwise_or bitwise_xor",
        "mask(8), mask(8)",
        "ints(9, 5), 6",
        Raises(RuntimeError, "x(3), x(3)"),
    ),
    forms("bitwise_not", "mask(4)", "ints(9, 4)", "ints(9, 4).byte()"),
    forms("isnan isinf isfinite", ODD, "x(3)", "ints(3, 3)", "mask(3)"),
    forms(
        "isclose allclose",
        f"{ODD}, {ODD}",
        f"{ODD}, {ODD} + 1e-9, equal_nan=True",
        "x(9), x(9), rtol=0.5, atol=1",
        Raises(RuntimeError, "x(3), x(3).double()"),
    ),
    forms("equal", "x(3), x(3)", "torch.ones(2), torch.ones(2)", "torch.ones(2), torch.ones(1, 2)"),
    forms(
        "masked_fill",
        "x(2, 3), mask(3), -1.5",
        "x(2, 3), mask(2, 3), x()",
        "ints(5, 4), mask(4), 7",
        Raises(RuntimeError, "x(3), ints(2, 3), 0"),
        Raises(RuntimeError, "x(3), mask(3), x(3)"),
    ),
    forms("nonzero", "mask(3, 4)", "ints(2, 3, 2), as_tuple=True", "x()", "x(), as_tuple=True"),
    {
        "where": [
            "torch.where(mask(2, 3), x(3), x(2, 1))",
            "torch.where(mask(4), x(4), 0)",
            "torch.where(mask(4), 1, 0.5), torch.where(mask(4), 1, 0)",
            "torch.where(mask(3, 3))",
            Raises(RuntimeError, "torch.where(x(3), x(3), x(3))"),
        ],
        "Tensor.__add__": [
            "a, b = x(3), positive(3); a.__add__(b), a - b, a * b, a / b, a % b, b**a",
            "a = x(3); -a, +a, abs(a)",
            "a = positive(3); 2 + a, 2 - a, 2 * a, 2 / a, 2**a, 7 // a.detach(), 7 % a.detach()",
            "a = positive(3); a += 1; a -= x(3); a *= 2; a /= 3; a **= 2; a",
            "a = ints(50, 4); a //= 2; a %= 7; a |= 8; a &= 13; a ^= 1; a",
            "a, b = mask(5), mask(5); a & b, a | b, a ^ b, ~a, True & a",
            "a = ints(3, 5); a == 1, a != 1, a < 1, a <= 1, 1 < a, a == None, a != 'text'",
            "np.float32(2) * x(3), np.float64(2) + x(3), x(3) * np.int64(2)",
            Raises(RuntimeError, "a = ints(5, 3); a /= 2; a"),
            Raises(RuntimeError, "a = x(3); a += x(2, 3); a"),
            Raises(RuntimeError, "a = torch.ones(2, requires_grad=True); a += 1; a"),
            Raises(TypeError, "x(3) + [1, 2, 3]"),
        ],
    },
)
