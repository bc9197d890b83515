"""Addition, multiplication and their relatives."""

import numpy as np

from tinygrad_edu.core.base import Array, Value
from tinygrad_edu.core.observers.keeping import SMALL
from tinygrad_edu.core.primitive import primitive
from tinygrad_edu.core.values.promotion import common, floating
from tinygrad_edu.primitives.comparison import keep


@primitive(notation="{a} + {b}", promote=common, elementwise=True)
def add(a: Array, b: Array) -> Value:
    return a + b


@add.rule("a", formula="{grad} · 1")
@add.rule("b", formula="{grad} · 1")
def _(grad: Value) -> Value:
    return grad


@primitive(notation="{a} − {b}", promote=common, elementwise=True)
def sub(a: Array, b: Array) -> Value:
    return a - b


@sub.rule("a", formula="{grad} · 1")
def _(grad: Value) -> Value:
    return grad


@sub.rule("b", formula="{grad} · (−1)")
def _(grad: Value) -> Value:
    return -grad


@primitive(notation="−{x}", elementwise=True)
def neg(x: Array) -> Value:
    return -x


@neg.rule("x", formula="{grad} · (−1)")
def _(grad: Value) -> Value:
    return -grad


@primitive(notation="{a} · {b}", promote=common, elementwise=True)
def mul(a: Array, b: Array) -> Value:
    return a * b


@mul.rule("a", formula="{grad} · {b}")
def _(grad: Value, b: Value) -> Value:
    return grad * b


@mul.rule("b", formula="{grad} · {a}")
def _(grad: Value, a: Value) -> Value:
    return grad * a


@primitive(notation="{a} / {b}", promote=floating, elementwise=True)
def div(a: Array, b: Array) -> Value:
    return a / b


@div.rule("a", formula="{grad} / {b}")
def _(grad: Value, b: Value) -> Value:
    return grad / b


@div.rule("b", formula="{grad} · (−{a} / {b}²)")
def _(grad: Value, a: Value, b: Value) -> Value:
    return -grad * (a / b / b)


@primitive(notation="{base}^{exponent}", promote=common, elementwise=True)
def pow(base: Array, exponent: Array) -> Value:
    try:
        return base**exponent
    except ValueError:  # NumPy has no whole 1 / baseⁿ. Only ±1 leaves anything of it.
        negative = exponent < 0
        return base ** np.where(negative, exponent % 2, exponent) * (
            ~negative | (np.abs(base) == 1)
        )


@pow.rule("base", formula="{grad} · {exponent} · {base}^({exponent} − 1)")
def _(grad: Value, base: Value, exponent: Value) -> Value:
    # x⁰ is flat even at 0, where the formula gives 0 · ∞.
    if isinstance(exponent, int | float):
        return grad * (exponent * base ** (exponent - 1)) if exponent != 0 else flat(grad)
    return keep(grad * (exponent * base ** (exponent - 1)), exponent != 0)


@pow.rule("exponent", formula="{grad} · {out} · ln({base})")
def _(grad: Value, base: Value, exponent: Value, out: Value) -> Value:
    return grad * keep(out * log(base), (exponent < 0) | (base != 0))


@primitive(promote=floating, elementwise=True)
def exp(x: Array) -> Value:
    return np.exp(x)


@exp.rule("x", formula="{grad} · {out}")
def _(grad: Value, out: Value) -> Value:
    return grad * out


@primitive(promote=floating, elementwise=True)
def log(x: Array) -> Value:
    return np.log(x)


@log.rule("x", formula="{grad} / {x}")
def _(grad: Value, x: Value) -> Value:
    return grad / x


@primitive(promote=floating, elementwise=True)
def log1p(x: Array) -> Value:
    """ln(1 + x), without losing a small x to rounding."""
    if np.size(x) <= SMALL:
        return np.log1p(x)
    rounded = 1 + x  # NumPy's log is far faster than its log1p, so add back what rounding lost
    lost = (x - (rounded - 1)) / rounded
    return np.log(rounded) + keep.forward(lost, lost == lost)


@log1p.rule("x", formula="{grad} / (1 + {x})")
def _(grad: Value, x: Value) -> Value:
    return grad / (1 + x)


@primitive(promote=floating, elementwise=True)
def sqrt(x: Array) -> Value:
    return np.sqrt(x)


@sqrt.rule("x", formula="{grad} / (2 · {out})")
def _(grad: Value, out: Value) -> Value:
    return grad / (2 * out)


@primitive(promote=floating, elementwise=True)
def sin(x: Array) -> Value:
    return np.sin(x)


@sin.rule("x", formula="{grad} · cos({x})")
def _(grad: Value, x: Value) -> Value:
    return grad * cos(x)


@primitive(promote=floating, elementwise=True)
def cos(x: Array) -> Value:
    return np.cos(x)


@cos.rule("x", formula="{grad} · (−sin({x}))")
def _(grad: Value, x: Value) -> Value:
    return grad * -sin(x)


@primitive(notation="|{x}|", elementwise=True)
def abs(x: Array) -> Value:
    return np.abs(x)


@abs.rule("x", formula="{grad} · sign({x})")
def _(grad: Value, x: Value) -> Value:
    return grad * sign(x)


@primitive(elementwise=True)
def sign(x: Array) -> Value:
    if x.dtype == bool:
        return x.copy()
    return (x > 0).astype(x.dtype) - (x < 0)  # NaN gives 0, as in PyTorch


@primitive(elementwise=True)
def floor(x: Array) -> Value:
    return np.floor(x) if x.dtype.kind == "f" else x.copy()


@primitive(promote=common, elementwise=True)
def floor_divide(a: Array, b: Array) -> Value:
    _refuse_whole_division_by_zero(b)
    return np.floor_divide(a, b)


@sign.rule("x", formula="{grad} · 0")
@floor.rule("x", formula="{grad} · 0")
@floor_divide.rule("a", formula="{grad} · 0")
@floor_divide.rule("b", formula="{grad} · 0")
def flat(grad: Value) -> Value:
    """The rule of any staircase."""
    return keep(grad, False)


@primitive(notation="{a} mod {b}", promote=common, elementwise=True)
def remainder(a: Array, b: Array) -> Value:
    _refuse_whole_division_by_zero(b)
    return np.remainder(a, b)


@remainder.rule("a", formula="{grad} · 1")
def _(grad: Value) -> Value:
    return grad


@remainder.rule("b", formula="{grad} · (−⌊{a} / {b}⌋)")
def _(grad: Value, a: Value, b: Value) -> Value:
    return -grad * floor_divide(a, b)


def _refuse_whole_division_by_zero(divisor: Value) -> None:
    if (
        np.result_type(divisor).kind != "f"
        and isinstance(divisor, np.ndarray)
        and not divisor.all()
    ):
        raise RuntimeError("ZeroDivisionError: an integer tensor cannot be divided by zero.")
