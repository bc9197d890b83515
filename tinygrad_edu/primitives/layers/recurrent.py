"""An LSTM's two equations, each as one node. Composed, they would be a dozen for every step.

`scores` is [batch, 4·hidden]. Side by side, it holds the scores of the input gate i, the forget
gate f, the candidate g and the output gate o.
"""

from tinygrad_edu.core.base import Value
from tinygrad_edu.core.primitive import primitive
from tinygrad_edu.primitives.arithmetic import flat
from tinygrad_edu.primitives.indexing import scatter_add
from tinygrad_edu.primitives.layers.activations import sigmoid, tanh
from tinygrad_edu.primitives.reshaping import cat, clone


@primitive(notation="f · {c} + i · g, by the gates of {scores}", fused=True, keeps="gates")
def lstm_memory(scores: Value, c: Value) -> Value:
    """The new memory, ``f · c + i · g``."""
    by_gate = clone(scores.reshape(len(c), 4, c.shape[1]).swapaxes(0, 1)[:3], "C")
    gates = cat(0, (0, 2, 3), sigmoid(by_gate[:2]), tanh(by_gate[2:]))
    return gates[1] * c + gates[0] * gates[2], gates


@lstm_memory.rule("c", formula="{grad} · f")
def _(grad: Value, gates: Value) -> Value:
    return grad * gates[1]


@lstm_memory.rule("scores", formula="{grad} · [g · i(1 − i), {c} · f(1 − f), i · (1 − g²), 0]")
def _(grad: Value, gates: Value, c: Value) -> Value:
    i, g, size = gates[0], gates[2], c.shape[1]
    slopes = grad * gates[:2] * (1 - gates[:2])
    parts = slopes[0] * g, slopes[1] * c, grad * i * (1 - g * g), flat(grad)
    return cat(1, (0, size, 2 * size, 3 * size, 4 * size), *parts)


@primitive(notation="o · tanh({c}), by the gates of {scores}", fused=True, keeps="factors")
def lstm_output(scores: Value, c: Value) -> Value:
    """The new h, ``o · tanh(c)``."""
    o, squashed = sigmoid(scores[:, 3 * c.shape[1] :]), tanh(c)
    return o * squashed, cat(0, (0, 1, 2), o[None], squashed[None])


@lstm_output.rule("c", formula="{grad} · o · (1 − tanh²({c}))")
def _(grad: Value, factors: Value) -> Value:
    o, squashed = factors[0], factors[1]
    return grad * o * (1 - squashed * squashed)


@lstm_output.rule("scores", formula="{grad} · [0, 0, 0, tanh({c}) · o(1 − o)]")
def _(grad: Value, factors: Value) -> Value:
    o, squashed, (rows, size) = factors[0], factors[1], grad.shape
    last_quarter = ..., slice(3 * size, None)
    return scatter_add(grad * squashed * o * (1 - o), (rows, 4 * size), last_quarter)
