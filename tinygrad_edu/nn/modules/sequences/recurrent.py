"""Layers that read a sequence step by step, and carry a state from each step to the next."""

from typing import Any

from tinygrad_edu._tensor import Tensor
from tinygrad_edu.core.messages.errors import in_layer
from tinygrad_edu.core.observers.provenance import called, stage
from tinygrad_edu.core.values import dtypes
from tinygrad_edu.core.values.devices import Device
from tinygrad_edu.nn import functional as F
from tinygrad_edu.nn.functional.checks import require_layout, warn
from tinygrad_edu.nn.functional.regularization import check_probability
from tinygrad_edu.nn.functional.sequences.recurrent import State, run_sequences
from tinygrad_edu.nn.modules.sequences.recurrent_base import Recurrent, plain_mode
from tinygrad_edu.nn.modules.support.printing import unusual
from tinygrad_edu.nn.utils.rnn import PackedSequence
from tinygrad_edu.operations.arranging.joining import cat


class RNNBase(Recurrent):
    """The base of `RNN`, `GRU` and `LSTM`, which take its arguments without `mode`.

    The input is [time, batch, input_size], or [batch, time, input_size] with `batch_first`, or a
    `PackedSequence`. The result is the top layer's h at every step, and each layer's last state,
    [num_layers · directions, batch, hidden_size]. `dropout` acts between the layers.
    """

    def __init__(
        self,
        mode: str,
        input_size: int,
        hidden_size: int,
        num_layers: int = 1,
        bias: bool = True,
        batch_first: bool = False,
        dropout: float = 0.0,
        bidirectional: bool = False,
        proj_size: int = 0,
        device: Device = None,
        dtype: dtypes.dtype | None = None,
    ) -> None:
        super().__init__(mode, input_size, hidden_size, bias, proj_size)
        check_probability(dropout)
        if min(hidden_size, num_layers) < 1:
            raise ValueError(
                f"hidden_size={hidden_size} and num_layers={num_layers} must be above 0."
            )
        if proj_size and (mode != "LSTM" or not 0 < proj_size < hidden_size):
            raise ValueError("proj_size is only for an LSTM, and must be below its hidden_size.")
        if dropout and num_layers == 1:
            warn("dropout acts between layers, so it does nothing with num_layers=1.")
        self.num_layers, self.batch_first = num_layers, batch_first
        self.dropout, self.bidirectional = float(dropout), bidirectional
        from_below = self._state_sizes()[0] * len(self._suffixes(0))
        for layer in range(num_layers):
            for suffix in self._suffixes(layer):
                self._add_weights(suffix, from_below if layer else input_size, device, dtype)
        self.reset_parameters()

    def _suffixes(self, layer: int) -> list[str]:
        """How the names of a layer's weights end, for each direction."""
        return [f"_l{layer}"] + [f"_l{layer}_reverse"] * bool(self.bidirectional)

    @property
    def all_weights(self) -> list[list[Tensor]]:
        """The parameters of each layer and direction."""
        suffixes = [suffix for layer in range(self.num_layers) for suffix in self._suffixes(layer)]
        return [[w for w in self._weights(suffix) if w is not None] for suffix in suffixes]

    def flatten_parameters(self) -> None:
        """Does nothing. On a GPU, PyTorch gathers the weights in memory here."""

    def forward(self, input: Tensor | PackedSequence, hx: Any = None) -> tuple[Any, Any]:
        run = self._run_packed if isinstance(input, PackedSequence) else self._run_padded
        output, state = run(input, hx)
        return output, state if self.mode == "LSTM" else state[0]

    def _run_padded(self, input: Any, hx: Any) -> tuple[Tensor, State]:
        layout = "batch, time, features" if self.batch_first else "time, batch, features"
        require_layout(input, self._get_name(), layout, "time, features", error=ValueError)
        batched = input.ndim == 3
        steps = input.transpose(0, 1) if self.batch_first and batched else input
        if not len(steps):
            raise RuntimeError(in_layer(f"{self._get_name()} got a sequence with no steps."))
        reading = f"With batch_first={self.batch_first}, it reads" if batched else "It reads"
        reading += (
            f" the input, {list(input.shape)}, as [{layout if batched else 'time, features'}]."
        )
        state = self._start(hx, input, steps.shape[1:-1], reading)
        if not batched:
            rows, state = self._run(steps, [1] * len(steps), tuple(s[:, None] for s in state))
            return rows, tuple(part[:, 0] for part in state)
        rows, state = self._run(steps.flatten(0, 1), [steps.size(1)] * len(steps), state)
        output = rows.unflatten(0, steps.shape[:2])
        return output.transpose(0, 1) if self.batch_first else output, state

    def _run_packed(self, input: Any, hx: Any) -> tuple[PackedSequence, State]:
        rows, batch_sizes, order, back = input
        require_layout(rows, f"In a packed sequence, {self._get_name()}", "steps, features")
        sizes = batch_sizes.tolist()
        state = self._start(hx, rows, (sizes[0],), f"The input packs {sizes[0]} sequences.")
        rows, state = self._run(rows, sizes, _reordered(state, order))
        return PackedSequence(rows, batch_sizes, order, back), _reordered(state, back)

    def _start(self, hx: Any, input: Tensor, batch: tuple[int, ...], reading: str) -> State:
        self._check_features(input, self.weight_ih_l0, ValueError)
        advice = (
            f"That is [num_layers · directions, {'batch, ' * len(batch)}hidden_size]. {reading} "
            "An epoch's last batch may be smaller, so take the batch size from the input."
        )
        leading = (self.num_layers * len(self._suffixes(0)), *batch)
        return self._starting_state(hx, input, leading, advice)

    def _run(self, rows: Tensor, batch_sizes: list[int], start: State) -> tuple[Tensor, State]:
        ends: list[State] = []
        is_a_stack = self.num_layers > 1 or self.bidirectional
        for layer in range(self.num_layers):
            rows = F.dropout(rows, self.dropout, self.training) if layer else rows
            outputs = []
            for backwards, suffix in enumerate(self._suffixes(layer)):
                with stage(None, layer + 1 if is_a_stack else None, bool(backwards)):
                    state, weights = tuple(part[len(ends)] for part in start), self._weights(suffix)
                    output, end = run_sequences(
                        self.mode, rows, batch_sizes, state, weights, bool(backwards)
                    )
                outputs.append(output)
                ends.append(end)
            rows = called("Y", cat(outputs, 1)) if self.bidirectional else outputs[0]
        return rows, tuple(cat([end[i][None] for end in ends]) for i in range(len(start)))

    def extra_repr(self) -> str:
        return f"{self.input_size}, {self.hidden_size}" + unusual(
            self,
            proj_size=0,
            num_layers=1,
            bias=True,
            batch_first=False,
            dropout=0,
            bidirectional=False,
        )


def _reordered(state: State, order: Tensor | None) -> State:
    return state if order is None else tuple(part[:, order] for part in state)


class RNN(RNNBase):
    """``h = tanh(x @ weight_ih.T + h @ weight_hh.T + biases)``, or ReLU, at each step.

    See `RNNBase` for the other arguments and the shapes.
    """

    def __init__(
        self,
        input_size: int,
        hidden_size: int,
        num_layers: int = 1,
        nonlinearity: str = "tanh",
        *args: Any,
        **kwargs: Any,
    ) -> None:
        super().__init__(
            plain_mode(nonlinearity), input_size, hidden_size, num_layers, *args, **kwargs
        )
        self.nonlinearity = nonlinearity


class GRU(RNNBase):
    """A recurrent layer whose update gate z chooses how much of its state to keep.

    ``h = z·h + (1 - z)·n``, where the candidate n sees the old h through a reset gate. See
    `RNNBase` for the arguments and the shapes.
    """

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__("GRU", *args, **kwargs)


class LSTM(RNNBase):
    """A recurrent layer with a memory c, which gates forget (f), write to (i) and read from (o).

    ``c = f·c + i·g`` and ``h = o·tanh(c)``, where the gates and the candidate g are computed from x
    and the old h. See `RNNBase` for the arguments and the shapes.

    >>> output, (h, c) = nn.LSTM(10, 20, num_layers=2, batch_first=True)(tg.ones(3, 5, 10))
    >>> output.shape, h.shape
    (torch.Size([3, 5, 20]), torch.Size([2, 3, 20]))
    """

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__("LSTM", *args, **kwargs)
