"""One step of an LSTM as one node. As separate operations it would be a dozen, for every step."""

from __future__ import annotations

from tinygrad_edu.core.base import Value
from tinygrad_edu.core.primitive import primitive
from tinygrad_edu.primitives.activations import sigmoid, tanh
from tinygrad_edu.primitives.movement import cat, clone, permute


def _side_by_side(parts: list[Value], axis: int) -> Value:
    size = parts[0].shape[axis]
    return cat(axis, tuple(size * i for i in range(len(parts) + 1)), *parts)


def _stack(*parts: Value) -> Value:
    return _side_by_side([part[None] for part in parts], 0)


@primitive(fused=True, keeps="gates")
def lstm_cell(scores: Value, c: Value) -> Value:
    """From the gates' scores, [batch, 4·hidden], and the memory c: the new h and c, stacked."""
    by_gate = clone(permute(scores.reshape(len(c), 4, c.shape[1]), (1, 0, 2)), "C")
    (i, f), g, o = sigmoid(by_gate[:2]), tanh(by_gate[2]), sigmoid(by_gate[3])
    new_c = f * c + i * g
    squashed = tanh(new_c)
    return _stack(o * squashed, new_c), _stack(i, f, g, o, squashed)


def _at_new_c(grad: Value, gates: Value) -> Value:
    """The new memory acts through the next step, and also through this step's h."""
    o, squashed = gates[3], gates[4]
    return grad[1] + grad[0] * o * (1 - squashed * squashed)


@lstm_cell.rule("c", formula="δ · f, where δ = {grad}[1] + {grad}[0] · o · (1 − tanh²(c′))")
def _(grad: Value, gates: Value) -> Value:
    return _at_new_c(grad, gates) * gates[1]


@lstm_cell.rule(
    "scores",
    formula="[δ·g·i(1−i), δ·{c}·f(1−f), δ·i·(1−g²), {grad}[0]·tanh(c′)·o(1−o)], "
    "where δ = {grad}[1] + {grad}[0] · o · (1 − tanh²(c′))",
)
def _(grad: Value, gates: Value, c: Value) -> Value:
    i, f, g, o, squashed = gates
    delta = _at_new_c(grad, gates)
    parts = [
        delta * g * i * (1 - i),
        delta * c * f * (1 - f),
        delta * i * (1 - g * g),
        grad[0] * squashed * o * (1 - o),
    ]
    return _side_by_side(parts, 1)
