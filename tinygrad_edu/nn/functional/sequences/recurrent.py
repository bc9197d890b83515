"""One step of each kind of recurrent layer, and the loop that runs it along sequences.

A state is ``(h,)``, or ``(h, c)`` for an LSTM. What the input adds to the gates does not depend on
the state, so it is computed for all steps in one product, and a step is given its rows of that.
"""

from collections.abc import Sequence
from typing import NamedTuple

from tinygrad_edu._tensor import Tensor
from tinygrad_edu.core.apply import apply
from tinygrad_edu.core.observers.provenance import called, stage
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


def _rnn_step(mode: str, from_input: Tensor, state: State, weights: Weights) -> State:
    scores = called("a", linear(state[0], weights.weight_hh, from_input))
    return (called("h", scores.relu() if mode == "RNN_RELU" else scores.tanh()),)


def _lstm_step(mode: str, from_input: Tensor, state: State, weights: Weights) -> State:
    scores = called("a", linear(state[0], weights.weight_hh, from_input))
    c = called("c", apply(recurrent.lstm_memory, scores, state[1]))
    h = apply(recurrent.lstm_output, scores, c)
    return called("h", h if weights.weight_hr is None else linear(h, weights.weight_hr)), c


def _gru_step(mode: str, from_input: Tensor, state: State, weights: Weights) -> State:
    from_state = called("s", linear(state[0], weights.weight_hh, weights.bias_hh))
    return (called("h", apply(recurrent.gru_update, from_input, from_state, state[0])),)


_STEPS = {"RNN_TANH": _rnn_step, "RNN_RELU": _rnn_step, "GRU": _gru_step, "LSTM": _lstm_step}


def _from_input(mode: str, input: Tensor, weights: Weights) -> Tensor:
    bias = weights.bias_ih
    if mode != "GRU" and bias is not None and weights.bias_hh is not None:
        bias = called("b", bias + weights.bias_hh)  # only a GRU's reset gate tells the two apart
    return called("u", linear(input, weights.weight_ih, bias))


def run_step(mode: str, input: Tensor, state: State, weights: Weights) -> State:
    """The state after one input of [batch, features]."""
    for name, part in zip(("h@0", "c@0"), state, strict=False):
        if part._node is None:  # a later state has its name from the step that made it
            called(name, part)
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
    outputs, pieces = [], _from_input(mode, rows, weights).split(batch_sizes)
    first = len(pieces) + 1 if backwards else 0
    for name, part in zip("hc", state, strict=False):
        called(f"{name}@{first}", part)
    for time, from_input in list(enumerate(pieces, 1))[::order]:
        with stage(time):
            going = len(called(f"u@{time}", from_input))
            if going == batch_sizes[0]:
                new = state = step(mode, from_input, state, weights)
            else:  # the shorter sequences wait, and keep their state
                new = step(mode, from_input, tuple(part[:going] for part in state), weights)
                state = tuple(cat([a, b[going:]]) for a, b in zip(new, state, strict=True))
        outputs.append(new[0])
    return called("H", cat(outputs[::order])), state
