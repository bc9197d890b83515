"""The equations of an LSTM and a GRU, each as one node. Composed, they would be a dozen a step.

An LSTM's `scores` is [batch, 4·hidden]. Side by side, it holds the scores of the input gate i, the
forget gate f, the candidate g and the output gate o. A GRU's are those of r, z and n.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

from tinygrad_edu.core.base import Value
from tinygrad_edu.core.primitive import primitive
from tinygrad_edu.primitives.arithmetic import flat
from tinygrad_edu.primitives.indexing import scatter_add
from tinygrad_edu.primitives.layers.activations import sigmoid, tanh
from tinygrad_edu.primitives.reshaping import cat, clone


def _with_gates(text: str, gates: str, count: int) -> Callable[..., str]:
    """A formula in which `#0`, `#1` and so on pick each gate's columns."""

    def formula(operands: list[Any]) -> str:
        size, full = operands[0].shape[1] // count, f"{text}, where {gates}"
        for gate in range(count):
            full = full.replace(f"#{gate}", f"[:, {gate * size}:{(gate + 1) * size}]")
        return full

    return formula


_lstm = partial(
    _with_gates,
    gates="i = σ({scores}#0); f = σ({scores}#1); g = tanh({scores}#2); o = σ({scores}#3); "
    "δi = {grad} · g · i · (1 − i); δf = {grad} · {c} · f · (1 − f); δg = {grad} · i · (1 − g²); "
    "δo = {grad} · tanh({c}) · o · (1 − o)",
    count=4,
)


@primitive(notation=_lstm("f · {c} + i · g"), fused=True, keeps="gates")
def lstm_memory(scores: Value, c: Value) -> Value:
    """The new memory, ``f · c + i · g``."""
    by_gate = clone(scores.reshape(len(c), 4, c.shape[1]).swapaxes(0, 1)[:3], "C")
    gates = cat(0, (0, 2, 3), sigmoid(by_gate[:2]), tanh(by_gate[2:]))
    return gates[1] * c + gates[0] * gates[2], gates


@lstm_memory.rule("c", formula=_lstm("{grad} · f"))
def _(grad: Value, gates: Value) -> Value:
    return grad * gates[1]


@lstm_memory.rule("scores", formula=_lstm("cat(δi, δf, δg, 0 · {grad}, dim=1)"))
def _(grad: Value, gates: Value, c: Value) -> Value:
    i, g, size = gates[0], gates[2], c.shape[1]
    slopes = grad * gates[:2] * (1 - gates[:2])
    parts = slopes[0] * g, slopes[1] * c, grad * i * (1 - g * g), flat(grad)
    return cat(1, (0, size, 2 * size, 3 * size, 4 * size), *parts)


@primitive(notation=_lstm("o · tanh({c})"), fused=True, keeps="factors")
def lstm_output(scores: Value, c: Value) -> Value:
    """The new h, ``o · tanh(c)``."""
    o, squashed = sigmoid(scores[:, 3 * c.shape[1] :]), tanh(c)
    return o * squashed, cat(0, (0, 1, 2), o[None], squashed[None])


@lstm_output.rule("c", formula=_lstm("{grad} · o · (1 − tanh({c})²)"))
def _(grad: Value, factors: Value) -> Value:
    o, squashed = factors[0], factors[1]
    return grad * o * (1 - squashed * squashed)


@lstm_output.rule("scores", formula=_lstm("add_at(δo, {scores_shape}, key#3)"))
def _(grad: Value, factors: Value) -> Value:
    o, squashed, (rows, size) = factors[0], factors[1], grad.shape
    last_quarter = ..., slice(3 * size, None)
    return scatter_add(grad * squashed * o * (1 - o), (rows, 4 * size), last_quarter)


_gru = partial(
    _with_gates,
    gates="r = σ({from_input}#0 + {from_state}#0); z = σ({from_input}#1 + {from_state}#1); "
    "n = tanh({from_input}#2 + r · {from_state}#2); δn = {grad} · (1 − z) · (1 − n²); "
    "δr = δn · {from_state}#2 · r · (1 − r); δz = {grad} · ({h} − n) · z · (1 − z)",
    count=3,
)


@primitive(notation=_gru("(1 − z) · n + z · {h}"), fused=True, keeps="gates")
def gru_update(from_input: Value, from_state: Value, h: Value) -> Value:
    """The new h. The update gate z chooses between the old one and the candidate n."""
    size = h.shape[1]
    both = sigmoid(from_input[:, : 2 * size] + from_state[:, : 2 * size])
    r, z = both[:, :size], both[:, size:]
    n = tanh(from_input[:, 2 * size :] + r * from_state[:, 2 * size :])
    return n + z * (h - n), cat(0, (0, 1, 2, 3), r[None], z[None], n[None])


def _through_gru_gates(
    grad: Value, gates: Value, from_state: Value, h: Value, share: Value
) -> Value:
    """The gradients of the three scores, side by side. The candidate's is multiplied by `share`."""
    r, z, n, size = gates[0], gates[1], gates[2], h.shape[1]
    to_n = grad * (1 - z) * (1 - n * n)
    to_r, to_z = to_n * from_state[:, 2 * size :] * r * (1 - r), grad * (h - n) * z * (1 - z)
    return cat(1, (0, size, 2 * size, 3 * size), to_r, to_z, to_n * share)


@gru_update.rule("from_input", formula=_gru("cat(δr, δz, δn, dim=1)"))
def _(grad: Value, gates: Value, from_state: Value, h: Value) -> Value:
    return _through_gru_gates(grad, gates, from_state, h, 1)


@gru_update.rule("from_state", formula=_gru("cat(δr, δz, δn · r, dim=1)"))
def _(grad: Value, gates: Value, from_state: Value, h: Value) -> Value:
    return _through_gru_gates(grad, gates, from_state, h, gates[0])


@gru_update.rule("h", formula=_gru("{grad} · z"))
def _(grad: Value, gates: Value) -> Value:
    return grad * gates[1]
