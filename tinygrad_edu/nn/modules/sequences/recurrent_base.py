"""What recurrent layers and their cells share: their weights, and the checks of their inputs."""

from typing import Any

from tinygrad_edu._tensor import Tensor
from tinygrad_edu.core.base import Shape
from tinygrad_edu.core.messages.errors import in_layer, require_tensor
from tinygrad_edu.core.values import dtypes
from tinygrad_edu.core.values.devices import Device
from tinygrad_edu.nn.functional.checks import require_dtype_of
from tinygrad_edu.nn.functional.sequences.recurrent import GATES, State, Weights
from tinygrad_edu.nn.modules.module import Module
from tinygrad_edu.nn.modules.support.weights import optional_parameter, spread_evenly


def plain_mode(nonlinearity: str) -> str:
    if nonlinearity not in ("tanh", "relu"):
        raise ValueError(f"nonlinearity must be 'tanh' or 'relu', not {nonlinearity!r}.")
    return f"RNN_{nonlinearity.upper()}"


class Recurrent(Module):
    def __init__(
        self, mode: str, input_size: int, hidden_size: int, bias: bool, proj_size: int = 0
    ) -> None:
        super().__init__()
        if mode not in GATES:
            raise ValueError(f"mode must be one of {', '.join(GATES)}, not {mode!r}.")
        self.mode, self.input_size, self.hidden_size = mode, input_size, hidden_size
        self.bias, self.proj_size = bias, proj_size

    def _add_weights(
        self, suffix: str, inputs: int, device: Device, dtype: dtypes.dtype | None
    ) -> None:
        rows = GATES[self.mode] * self.hidden_size
        shapes = [(rows, inputs), (rows, self._state_sizes()[0]), (rows,), (rows,)]
        shapes.append((self.proj_size, self.hidden_size))
        wanted = [True, True, self.bias, self.bias, self.proj_size > 0]
        for name, shape, needed in zip(Weights._fields, shapes, wanted, strict=True):
            self.register_parameter(name + suffix, optional_parameter(needed, shape, dtype, device))

    def _weights(self, suffix: str = "") -> Weights:
        return Weights._make(getattr(self, name + suffix) for name in Weights._fields)

    def reset_parameters(self) -> None:
        spread_evenly(self.hidden_size, *self.parameters())

    def _state_sizes(self) -> list[int]:
        return [self.proj_size or self.hidden_size] + [self.hidden_size] * (self.mode == "LSTM")

    def _check_features(self, input: Tensor, weight: Tensor, error: type[Exception]) -> None:
        require_dtype_of(weight, input, self._get_name(), error)
        if input.size(-1) != self.input_size:
            fix = f"Set input_size={input.size(-1)}, or change what comes before the layer."
            if self.input_size == 1:
                fix = "Give each step its one feature with `x.unsqueeze(-1)`."
            found = f"{self._get_name()} has input_size={self.input_size}, but got shape"
            raise RuntimeError(in_layer(f"{found} {list(input.shape)}. {fix}"))

    def _starting_state(self, hx: Any, input: Tensor, leading: Shape, advice: str) -> State:
        """The given state as a tuple, or zeros. Each part must be [*leading, its size]."""
        name, sizes = self._get_name(), self._state_sizes()
        if hx is None:
            return tuple(input.new_zeros((*leading, size)) for size in sizes)
        is_pair = isinstance(hx, tuple | list) and len(hx) == 2
        if is_pair != (self.mode == "LSTM"):
            form = "one tensor, h" if is_pair else "a pair of tensors, (h, c)"
            raise (AttributeError if is_pair else RuntimeError)(
                in_layer(f"The state of {name} is {form}, but it got a {type(hx).__name__}.")
            )
        state = tuple(hx) if is_pair else (hx,)
        for part, size in zip(state, sizes, strict=True):
            require_tensor(part, name)
            require_dtype_of(input, part, name)
            if part.shape != (*leading, size):
                found = f"{name} expected a state of shape {[*leading, size]}, but got"
                raise RuntimeError(in_layer(f"{found} {list(part.shape)}. {advice}"))
        return state
