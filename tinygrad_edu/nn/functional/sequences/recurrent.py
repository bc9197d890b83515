"""One step of each kind of recurrent layer, and the loop that runs it along sequences.

A state is ``(h,)``, or ``(h, c)`` for an LSTM. What the input adds to the gates does not depend on
the state, so it is computed for all steps in one product, and a step is given its rows of that.
"""

from collections.abc import Sequence
from typing import NamedTuple

from tinygrad_edu._tensor import Tensor
from tinygrad_edu.core.apply import apply
from tinygrad_edu.core.observers.provenance import composite
from tinygrad_edu.nn.functional.matrices import linear
from tinygrad_edu.operations.arranging.joining import cat
from tinygrad_edu.primitives.layers import recurrent

type State = tuple[Tensor, ...]

GATES = {"RNN_TANH": 1, "RNN_RELU": 1, "GRU": 3, "LSTM": 4}


class Weights(NamedTuple):
    """One layer's, for one direction: from the input, from the hidden state, and to project it."""

    weight_ih: Tensor
    weight_hh: Tensor
    bias_ih: Tensor | None
    bias_hh: Tensor | None
    weight_hr: Tensor | None


@composite
def _rnn_step(mode: str, from_input: Tensor, state: State, weights: Weights) -> State:
    scores = linear(state[0], weights.weight_hh, from_input)
    return (scores.relu() if mode == "RNN_RELU" else scores.tanh(),)


@composite
def _lstm_step(mode: str, from_input: Tensor, state: State, weights: Weights) -> State:
    scores = linear(state[0], weights.weight_hh, from_input)
    c = apply(recurrent.lstm_memory, scores, state[1])
    h = apply(recurrent.lstm_output, scores, c)
    return h if weights.weight_hr is None else linear(h, weights.weight_hr), c


@composite
def _gru_step(mode: str, from_input: Tensor, state: State, weights: Weights) -> State:
    (h,), size = state, state[0].size(1)
    from_state = linear(h, weights.weight_hh, weights.bias_hh)
    reset, update = (from_input + from_state)[:, : 2 * size].sigmoid().chunk(2, 1)
    new = (from_input[:, 2 * size :] + reset * from_state[:, 2 * size :]).tanh()
    return (new + update * (h - new),)


_STEPS = {"RNN_TANH": _rnn_step, "RNN_RELU": _rnn_step, "GRU": _gru_step, "LSTM": _lstm_step}


def _from_input(mode: str, input: Tensor, weights: Weights) -> Tensor:
    bias = weights.bias_ih
    if mode != "GRU" and bias is not None and weights.bias_hh is not None:
        bias = bias + weights.bias_hh  # only a GRU's reset gate tells the two apart
    return linear(input, weights.weight_ih, bias)


def run_step(mode: str, input: Tensor, state: State, weights: Weights) -> State:
    """The state after one input of [batch, features]."""
    return _STEPS[mode](mode, _from_input(mode, input, weights), state, weights)


def run_sequences(
    mode: str,
    rows: Tensor,
    batch_sizes: Sequence[int],
    state: State,
    weights: Weights,
    backwards: bool,
) -> tuple[Tensor, State]:
    """The output for each of the `rows`, which are laid out as in a packed sequence, and the state
    after the last step."""
    step, order = _STEPS[mode], -1 if backwards else 1
    outputs = []
    for from_input in _from_input(mode, rows, weights).split(batch_sizes)[::order]:
        going = len(from_input)
        if going == batch_sizes[0]:
            new = state = step(mode, from_input, state, weights)
        else:  # the shorter sequences wait, and keep their state
            new = step(mode, from_input, tuple(part[:going] for part in state), weights)
            state = tuple(cat([a, b[going:]]) for a, b in zip(new, state, strict=True))
        outputs.append(new[0])
    return cat(outputs[::order]), state
