"""Arithmetic, functions of one element, comparisons and masks."""

from tests.parity.forms import forms, merged
from tests.parity.table import Raises

ODD = "torch.tensor([0.0, -0.0, 0.5, -1.5, 2.5, 1.0, -1.0, np.inf, -np.inf, np.nan])"
ZEROS = "x(3) * torch.tensor([0.0, 1.0, 0.0])"
SMALL = "torch.tensor([1e-20, -1e-7, 1e-3], dtype=torch.float64)"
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
    forms("add sub subtract", *WITH_NUMBERS, "x(3), x(3), alpha=0.5", "ints(5, 3), 2, alpha=3"),
    forms("sub", Raises(RuntimeError, "mask(3), mask(3)")),
    forms("mul multiply", *WITH_NUMBERS, "mask(4), mask(4)", "mask(4), 2.0"),
    forms(
        "div divide",
        *WITH_NUMBERS,
        f"{ODD}, 0",
        "x(6), 0.3, rounding_mode='floor'",
        "x(6), 0.3, rounding_mode='trunc'",
        "ints(19, 9) - 9, -4, rounding_mode='trunc'",
        Raises(RuntimeError, "x(2), 2, rounding_mode='up'"),
    ),
    forms("remainder fmod", *WITH_NUMBERS, Raises(RuntimeError, "ints(3, 2), 0")),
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
    forms("maximum minimum fmax fmin", *PAIRS, f"{ZEROS}, {ZEROS}", f"{ODD}, torch.zeros(10)"),
    forms(
        "clamp clip",
        "x(9), -1, 1",
        "x(9), min=0",
        "x(9), max=x(9)",
        "x(9), 1, -1",
        "ints(9, 5), 2, 5",
        "ints(9, 5), min=2.5",
        f"{ODD}, 0, 1",
        Raises(RuntimeError, "x(3)"),
    ),
    forms(
        "neg negative abs absolute sign sgn square relu", "x(2, 3)", "ints(9, 5) - 4", ZEROS, ODD
    ),
    forms("exp sin cos tanh sigmoid erf reciprocal", "x(2, 3)", "x(3).double()", "ints(4, 5)", ODD),
    forms(
        "log log1p log2 log10 sqrt rsqrt",
        "positive(2, 3)",
        "positive().double()",
        "ints(4, 5)",
        ODD,
    ),
    forms(
        "eq ne lt le gt ge not_equal less less_equal greater greater_equal",
        "ints(3, 9), ints(3, 9)",
        *WITH_NUMBERS,
        f"{ODD}, {ODD}",
    ),
    forms(
        "bitwise_and bitwise_or bitwise_xor",
        "mask(8), mask(8)",
        "ints(9, 5), 6",
        Raises(RuntimeError, "x(3), x(3)"),
    ),
    forms("bitwise_not", "mask(4)", "ints(9, 4)", "ints(9, 4).byte()"),
    forms("isnan isinf isfinite isposinf isneginf", ODD, "x(3)", "ints(3, 3)", "mask(3)"),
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
    forms("true_divide", *WITH_NUMBERS),
    forms("clamp_min clamp_max", "x(9), 0.5", "x(9), x(9)", "ints(9, 5), 4"),
    forms("addcmul addcdiv", "x(2, 3), x(3), positive(2, 1), value=0.3", "x(), x(3), positive(3)"),
    forms("lerp", "x(3), x(3), 0.2", "x(3), x(2, 3), 0.9", "x(6), x(6), between(0, 1, 6)"),
    forms("floor ceil round trunc fix", "x(9)", "ints(9, 5) - 4", ODD),
    forms("round", "x(9) * 100, decimals=1", "x(9) * 100, decimals=-1"),
    forms("frac", "x(9)", ODD),
    forms(
        "tan atan arctan sinh cosh asinh arcsinh expm1 exp2 erfc sinc deg2rad rad2deg",
        "x(3).detach()",
        "x(2, 3)",
        "x(3).double()",
        "ints(4, 5)",
        ODD,
    ),
    forms("asin arcsin acos arccos atanh arctanh erfinv", ODD, "between(-1, 1, 9)", "ints(2, 4)"),
    forms("acosh arccosh", ODD, "between(1, 9, 5)"),
    forms("lgamma digamma", "between(-4, 9, 20)", "between(0, 1e4, 5).double()", "ints(5, 5)"),
    forms("lgamma digamma", "torch.tensor([0, -2, np.inf, np.nan])"),
    {
        name: [f"torch.{name}({SMALL}) / {SMALL}"]
        for name in ["expm1", "sinh", "asinh", "asin", "atanh", "erfinv"]
    },
    forms("atan2 arctan2", *PAIRS, f"{ZEROS}, {ZEROS}"),
    forms("hypot logaddexp", "x(2, 3), x(3)", "x(3) * 1e20, x(3) * 1e20", f"{ODD}, {ODD}"),
    forms("logit", "between(0, 1, 5)", "between(-1, 2, 9), eps=0.1", ODD),
    forms("xlogy", "x(3), positive(3)", "x(3), 2.0", f"{ODD}[:, None], {ODD}"),
    forms("nan_to_num", ODD, f"{ODD} * x(10).detach(), 1, 2, -3", "x(3)", "ints(3, 2)"),
    forms("logical_and logical_or logical_xor", "mask(9), mask(9)", "ints(3, 2, 3), x(3)"),
    forms("logical_not", "mask(4)", "ints(3, 4)", ODD),
    forms(
        "bitwise_left_shift bitwise_right_shift", "ints(99, 5) - 50, 2", "ints(99, 5), ints(4, 5)"
    ),
    forms(
        "masked_select", "x(2, 3), mask(3)", "x(3), mask(2, 3)", Raises(RuntimeError, "x(3), x(3)")
    ),
    forms("argwhere", "mask(3, 4)"),
    {
        "Tensor.where": ["x(4).where(mask(4), x(4)), x(4).where(mask(4), 0)"],
        "Tensor.__lshift__": [
            "a = ints(9, 3); a <<= 3; a >>= 1; a.__lshift__(1), a >> 1, 1 << a % 5, 99 >> a % 5",
            "a = ints(256, 5).byte(); a >> 8, a >> 3, a << 3",
        ],
        "log2": ["torch.log2(2.0 ** torch.arange(60).double()).frac().any()"],
        "log10": ["torch.log10(torch.tensor([1e3, 1e15], dtype=torch.float64)).floor()"],
    },
    forms("add sub", "x(3), -0.1, x(3)", Raises(TypeError, "x(3), x(3), x(3)")),
    forms("addcmul addcdiv", "x(3), 0.5, x(3), positive(3)"),
    forms("float_power", "positive(3), 2", "ints(5, 3), x(3)"),
    forms("signbit", ODD, "ints(5, 5) - 2"),
    forms("copysign", "x(9), x(9).detach()", "ints(5, 4), -0.0"),
    forms("heaviside", "ints(3, 9) - 1, torch.tensor(5)"),
    forms("sign", "mask(4)"),
    forms("clamp", "mask(6), min=mask(6)"),
)
