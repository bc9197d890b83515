"""The functions that make a network non-linear."""

import numpy as np

from tinygrad_edu.core.base import Array, Shape, Value
from tinygrad_edu.core.observers.keeping import SMALL
from tinygrad_edu.core.primitive import primitive
from tinygrad_edu.core.values.broadcasting import sum
from tinygrad_edu.core.values.constants import filled
from tinygrad_edu.core.values.promotion import floating
from tinygrad_edu.primitives.arithmetic import abs, exp, flat, log, log1p
from tinygrad_edu.primitives.comparison import keep, maximum
from tinygrad_edu.primitives.reductions import shift_for_exp


@primitive(definition="max({x}, 0)", elementwise=True, rectifies=True)
def relu(x: Array) -> Value:
    # NumPy compares with an array of zeros three times as fast as with the number.
    return np.maximum(x, filled(x.shape[-1:] if x.size > SMALL else x.shape, 0, x.dtype))


@relu.rule("x", formula="{grad} · [{x} > 0]")
def _(grad: Value, out: Value) -> Value:
    return let_through(grad, out)


@primitive(notation="{x} · [{gate} ≠ 0]", elementwise=True)
def let_through(x: Array, gate: Array) -> Value:
    """`keep`, with the gate in the graph: relu then has a second derivative, of 0."""
    return keep.forward(x, gate.astype(bool))


@let_through.rule("x", formula="{grad} · [{gate} ≠ 0]")
def _(grad: Value, gate: Value) -> Value:
    return let_through(grad, gate)


let_through.rule("gate", formula="{grad} · 0")(flat)


@primitive(promote=floating, elementwise=True)
def tanh(x: Array) -> Value:
    return np.tanh(x)


@tanh.rule("x", formula="{grad} · (1 − {out}²)")
def _(grad: Value, out: Value) -> Value:
    return grad * (1 - out * out)


@primitive(notation="σ({x})", definition="1 / (1 + exp(−{x}))", promote=floating, elementwise=True)
def sigmoid(x: Array) -> Value:
    return 1 / (1 + np.exp(-x))  # if exp overflows, 1/∞ is the right answer


@sigmoid.rule("x", formula="{grad} · {out} · (1 − {out})")
def _(grad: Value, out: Value) -> Value:
    return grad * (1 - out) * out


@primitive(definition="ln(1 + exp({x}))", fused=True, elementwise=True, promote=floating)
def softplus(x: Value) -> Value:
    """ln(1 + eˣ), arranged so that exp cannot overflow."""
    return maximum(x, 0) + log1p(exp(-abs(x)))


@softplus.rule("x", formula="{grad} · σ({x})")
def _(grad: Value, x: Value) -> Value:
    return grad * sigmoid(x)


@primitive(definition="exp({x}) / Σ(exp({x}), dim={axes})", fused=True)
def softmax(x: Value, axes: Shape) -> Value:
    powers = exp(x - shift_for_exp(x, axes))
    return powers / sum(powers, axes, True)


@softmax.rule("x", formula="{out} · ({grad} − s), where s = Σ({grad} · {out}, dim={axes})")
def _(grad: Value, out: Value, axes: Shape) -> Value:
    return out * (grad - sum(grad * out, axes, True))


@primitive(definition="{x} − ln(Σ(exp({x}), dim={axes}))", fused=True)
def log_softmax(x: Value, axes: Shape) -> Value:
    shifted = x - shift_for_exp(x, axes)
    return shifted - log(sum(exp(shifted), axes, True))


@log_softmax.rule("x", formula="{grad} − exp({out}) · Σ({grad}, dim={axes})")
def _(grad: Value, out: Value, axes: Shape) -> Value:
    return grad - exp(out) * sum(grad, axes, True)
