"""One step of a recurrent layer, for a loop that you write yourself."""

from typing import Any

from tinygrad_edu._tensor import Tensor
from tinygrad_edu.core.values import dtypes
from tinygrad_edu.core.values.devices import Device
from tinygrad_edu.nn.functional.checks import require_layout
from tinygrad_edu.nn.functional.sequences.recurrent import run_step
from tinygrad_edu.nn.modules.sequences.recurrent_base import Recurrent, plain_mode
from tinygrad_edu.nn.modules.support.printing import unusual


class _Cell(Recurrent):
    nonlinearity = "tanh"

    def __init__(
        self,
        mode: str,
        input_size: int,
        hidden_size: int,
        bias: bool,
        device: Device,
        dtype: dtypes.dtype | None,
    ) -> None:
        super().__init__(mode, input_size, hidden_size, bias)
        self._add_weights("", input_size, device, dtype)
        self.reset_parameters()

    def forward(self, input: Tensor, hx: Any = None) -> Any:
        require_layout(input, self._get_name(), "batch, features", "features", error=ValueError)
        self._check_features(input, self.weight_ih, RuntimeError)
        state = self._starting_state(hx, input, input.shape[:-1], "It has a row for each input.")
        if input.ndim == 1:
            rows = run_step(self.mode, input[None], tuple(s[None] for s in state), self._weights())
            state = tuple(part[0] for part in rows)
        else:
            state = run_step(self.mode, input, state, self._weights())
        return state if self.mode == "LSTM" else state[0]

    def extra_repr(self) -> str:
        sizes = f"{self.input_size}, {self.hidden_size}"
        return sizes + unusual(self, bias=True, nonlinearity="tanh")


class RNNCell(_Cell):
    """One step of an `RNN`: ``h = cell(x, h)``."""

    def __init__(
        self,
        input_size: int,
        hidden_size: int,
        bias: bool = True,
        nonlinearity: str = "tanh",
        device: Device = None,
        dtype: dtypes.dtype | None = None,
    ) -> None:
        super().__init__(plain_mode(nonlinearity), input_size, hidden_size, bias, device, dtype)
        self.nonlinearity = nonlinearity


class GRUCell(_Cell):
    """One step of a `GRU`: ``h = cell(x, h)``."""

    def __init__(
        self,
        input_size: int,
        hidden_size: int,
        bias: bool = True,
        device: Device = None,
        dtype: dtypes.dtype | None = None,
    ) -> None:
        super().__init__("GRU", input_size, hidden_size, bias, device, dtype)


class LSTMCell(_Cell):
    """One step of an `LSTM`: ``h, c = cell(x, (h, c))``.

    >>> h, c = nn.LSTMCell(10, 20)(tg.ones(3, 10))
    >>> h.shape
    torch.Size([3, 20])
    """

    def __init__(
        self,
        input_size: int,
        hidden_size: int,
        bias: bool = True,
        device: Device = None,
        dtype: dtypes.dtype | None = None,
    ) -> None:
        super().__init__("LSTM", input_size, hidden_size, bias, device, dtype)
