"""The fully connected layers, and the layers that only pass their input on."""

from collections.abc import Sequence
from typing import Any

from tinygrad_edu._tensor import Tensor
from tinygrad_edu.core.values import dtypes
from tinygrad_edu.core.values.devices import Device
from tinygrad_edu.nn import functional as F
from tinygrad_edu.nn.modules.module import Module
from tinygrad_edu.nn.modules.support.members import called_before_made
from tinygrad_edu.nn.modules.support.weights import optional_parameter, spread_evenly
from tinygrad_edu.nn.parameter import Parameter
from tinygrad_edu.operations.making.creation import empty


class Linear(Module):
    """``y = x @ weight.T + bias``, from [..., in_features] to [..., out_features].

    The weight and the bias start evenly spread within ±1/√in_features.

    >>> nn.Linear(4, 3)(tg.ones(32, 4)).shape
    torch.Size([32, 3])
    """

    bias: Parameter

    def __init__(
        self,
        in_features: int,
        out_features: int,
        bias: bool = True,
        device: Device = None,
        dtype: dtypes.dtype | None = None,
    ) -> None:
        super().__init__()
        self.in_features, self.out_features = in_features, out_features
        self.weight = Parameter(empty(out_features, in_features, device=device, dtype=dtype))
        self.register_parameter("bias", optional_parameter(bias, out_features, dtype))
        self.reset_parameters()

    def reset_parameters(self) -> None:
        spread_evenly(self.in_features, self.weight, self.bias)

    def forward(self, input: Tensor) -> Tensor:
        return F.linear(input, self.weight, self.bias)

    def extra_repr(self) -> str:
        sizes = f"in_features={self.in_features}, out_features={self.out_features}"
        return f"{sizes}, bias={self.bias is not None}"


class Bilinear(Module):
    """``y[k] = x1 @ weight[k] @ x2 + bias[k]``: a weight for each pair of features."""

    bias: Parameter

    def __init__(
        self,
        in1_features: int,
        in2_features: int,
        out_features: int,
        bias: bool = True,
        device: Device = None,
        dtype: dtypes.dtype | None = None,
    ) -> None:
        super().__init__()
        self.in1_features, self.in2_features = in1_features, in2_features
        self.out_features = out_features
        shape = (out_features, in1_features, in2_features)
        self.weight = Parameter(empty(shape, device=device, dtype=dtype))
        self.register_parameter("bias", optional_parameter(bias, out_features, dtype))
        self.reset_parameters()

    def reset_parameters(self) -> None:
        spread_evenly(self.in1_features, self.weight, self.bias)

    def forward(self, input1: Tensor, input2: Tensor) -> Tensor:
        return F.bilinear(input1, input2, self.weight, self.bias)

    def extra_repr(self) -> str:
        inputs = f"in1_features={self.in1_features}, in2_features={self.in2_features}"
        return f"{inputs}, out_features={self.out_features}, bias={self.bias is not None}"


class Identity(Module):
    """Returns its input. It takes any arguments, so it can stand in for any layer."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__()

    def forward(self, input: Tensor) -> Tensor:
        return input


class Flatten(Module):
    """Merges all dimensions but the batch: [n, 8, 8] becomes [n, 64]."""

    def __init__(self, start_dim: int = 1, end_dim: int = -1) -> None:
        if isinstance(start_dim, Tensor):
            raise called_before_made(self, start_dim)
        super().__init__()
        self.start_dim, self.end_dim = start_dim, end_dim

    def forward(self, input: Tensor) -> Tensor:
        return Tensor.flatten(input, self.start_dim, self.end_dim)

    def extra_repr(self) -> str:
        return f"start_dim={self.start_dim}, end_dim={self.end_dim}"


class Unflatten(Module):
    """Splits one dimension into several: with ``(1, (8, 8))``, [n, 64] becomes [n, 8, 8]."""

    def __init__(self, dim: int, unflattened_size: Sequence[int]) -> None:
        super().__init__()
        self.dim, self.unflattened_size = dim, unflattened_size

    def forward(self, input: Tensor) -> Tensor:
        return input.unflatten(self.dim, self.unflattened_size)

    def extra_repr(self) -> str:
        return f"dim={self.dim}, unflattened_size={self.unflattened_size}"
