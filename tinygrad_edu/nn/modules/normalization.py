"""Layers that keep their input at mean 0 and variance 1, so that deep networks train well.

Each computes ``(x - mean) / √(variance + eps) * weight + bias``. They differ in which values the
mean and the variance are taken over.
"""

from typing import Any, ClassVar

from tinygrad_edu._tensor import Tensor
from tinygrad_edu.core.messages.errors import in_layer
from tinygrad_edu.core.values import dtypes
from tinygrad_edu.core.values.devices import Device
from tinygrad_edu.core.values.shapes import Sizes, as_shape
from tinygrad_edu.nn import functional as F
from tinygrad_edu.nn import init
from tinygrad_edu.nn.functional.checks import require_layout
from tinygrad_edu.nn.functional.images.windows import IMAGES, SIGNALS
from tinygrad_edu.nn.modules.module import Module
from tinygrad_edu.nn.modules.support.printing import settings
from tinygrad_edu.nn.modules.support.weights import optional_parameter
from tinygrad_edu.nn.parameter import Parameter
from tinygrad_edu.operations.making.creation import zeros


class _Norm(Module):
    """The learned scale and shift, which start by changing nothing."""

    weight: Parameter
    bias: Parameter

    def _add_scale_and_shift(
        self, size: Sizes, weight: bool, bias: bool, device: Device, dtype: dtypes.dtype | None
    ) -> None:
        self.register_parameter("weight", optional_parameter(weight, size, dtype, device))
        self.register_parameter("bias", optional_parameter(weight and bias, size, dtype, device))
        self.reset_parameters()

    def reset_parameters(self) -> None:
        if self.weight is not None:
            init.ones_(self.weight)
        if self.bias is not None:
            init.zeros_(self.bias)


class _RunningNorm(_Norm):
    """A norm that can keep a running mean and variance of each channel, to use in eval mode."""

    _layouts: ClassVar[tuple[str, ...]]

    def __init__(
        self,
        num_features: int,
        eps: float = 1e-5,
        momentum: float | None = 0.1,
        affine: bool = True,
        track_running_stats: bool = True,
        device: Device = None,
        dtype: dtypes.dtype | None = None,
        *,
        bias: bool = True,
    ) -> None:
        super().__init__()
        self.num_features, self.eps, self.momentum = num_features, eps, momentum
        self.affine, self.track_running_stats = affine, track_running_stats
        buffers = {
            "running_mean": zeros(num_features, dtype=dtype),
            "running_var": zeros(num_features, dtype=dtype),
            "num_batches_tracked": zeros((), dtype=dtypes.int64),
        }
        for name, buffer in buffers.items():
            self.register_buffer(name, buffer if track_running_stats else None)
        self._add_scale_and_shift(num_features, affine, bias, device, dtype)

    def reset_running_stats(self) -> None:
        """Forget the batches that it has seen."""
        if self.track_running_stats:
            self.running_mean.zero_()
            self.running_var.fill_(1)
            self.num_batches_tracked.zero_()

    def reset_parameters(self) -> None:
        self.reset_running_stats()
        super().reset_parameters()

    def extra_repr(self) -> str:
        return (
            f"{self.num_features}, {settings(self, 'eps', 'momentum', 'affine')}, "
            f"bias={self.bias is not None}, track_running_stats={self.track_running_stats}"
        )


class _BatchNorm(_RunningNorm):
    def forward(self, input: Tensor) -> Tensor:
        require_layout(input, self._get_name(), *self._layouts, error=ValueError)
        mean, var = self.running_mean, self.running_var
        share: Any = self.momentum or 0.0
        if self.training and not self.track_running_stats:
            mean = var = None
        elif self.training and mean is not None:
            self.num_batches_tracked.add_(1)
            if self.momentum is None:  # the plain average of all batches
                share = 1 / self.num_batches_tracked.double()
        from_batch = self.training or mean is None
        return F.batch_norm(input, mean, var, self.weight, self.bias, from_batch, share, self.eps)


class BatchNorm1d(_BatchNorm):
    """Standardizes each feature over the batch. Eval mode uses running averages of past batches.

    >>> nn.BatchNorm1d(1, affine=False)(tg.tensor([[10.0], [30.0]]))
    tensor([[-1.],
            [ 1.]])
    """

    _layouts = ("batch, features", SIGNALS[0])


class BatchNorm2d(_BatchNorm):
    """Standardizes each channel over the batch and the pixels. Eval mode uses running averages."""

    _layouts = IMAGES[:1]


class _InstanceNorm(_RunningNorm):
    def __init__(
        self,
        num_features: int,
        eps: float = 1e-5,
        momentum: float | None = 0.1,
        affine: bool = False,
        track_running_stats: bool = False,
        device: Device = None,
        dtype: dtypes.dtype | None = None,
        *,
        bias: bool = True,
    ) -> None:
        options = eps, momentum, affine, track_running_stats, device, dtype
        super().__init__(num_features, *options, bias=bias)

    def forward(self, input: Tensor) -> Tensor:
        require_layout(input, self._get_name(), *self._layouts, error=ValueError)
        if input.ndim == self._layouts[0].count(","):
            return self.forward(input[None])[0]
        if self.affine and input.shape[1] != self.num_features:
            found = f"{self._get_name()} has {self.num_features} channels, but its input has"
            raise ValueError(in_layer(f"{found} {input.shape[1]}. Set num_features to that."))
        tensors = self.running_mean, self.running_var, self.weight, self.bias
        from_input = self.training or not self.track_running_stats
        return F.instance_norm(input, *tensors, from_input, self.momentum or 0.0, self.eps)


class InstanceNorm1d(_InstanceNorm):
    """Standardizes each channel of each signal by itself."""

    _layouts = SIGNALS


class InstanceNorm2d(_InstanceNorm):
    """Standardizes each channel of each image by itself."""

    _layouts = IMAGES


class GroupNorm(_Norm):
    """Standardizes each group of channels of each example, so the batch's size does not matter."""

    def __init__(
        self,
        num_groups: int,
        num_channels: int,
        eps: float = 1e-5,
        affine: bool = True,
        device: Device = None,
        dtype: dtypes.dtype | None = None,
        *,
        bias: bool = True,
    ) -> None:
        super().__init__()
        if num_channels % num_groups:
            raise ValueError(f"{num_channels} channels cannot be split into {num_groups} groups.")
        self.num_groups, self.num_channels = num_groups, num_channels
        self.eps, self.affine = eps, affine
        self._add_scale_and_shift(num_channels, affine, bias, device, dtype)

    def forward(self, input: Tensor) -> Tensor:
        return F.group_norm(input, self.num_groups, self.weight, self.bias, self.eps)

    def extra_repr(self) -> str:
        sizes = f"{self.num_groups}, {self.num_channels}"
        return f"{sizes}, {settings(self, 'eps', 'affine')}, bias={self.bias is not None}"


class LayerNorm(_Norm):
    """Standardizes each example over its last dimensions. It is the same in eval mode.

    >>> nn.LayerNorm(8)(tg.randn(2, 5, 8)).shape
    torch.Size([2, 5, 8])
    """

    def __init__(
        self,
        normalized_shape: Sizes,
        eps: float = 1e-5,
        elementwise_affine: bool = True,
        bias: bool = True,
        device: Device = None,
        dtype: dtypes.dtype | None = None,
    ) -> None:
        super().__init__()
        self.normalized_shape = as_shape([normalized_shape])
        self.eps, self.elementwise_affine = eps, elementwise_affine
        self._add_scale_and_shift(self.normalized_shape, elementwise_affine, bias, device, dtype)

    def forward(self, input: Tensor) -> Tensor:
        return F.layer_norm(input, self.normalized_shape, self.weight, self.bias, self.eps)

    def extra_repr(self) -> str:
        options = settings(self, "eps", "elementwise_affine")
        return f"{self.normalized_shape}, {options}, bias={self.bias is not None}"


class RMSNorm(_Norm):
    """``x / √mean(x²) * weight``: a `LayerNorm` with no mean and no bias."""

    def __init__(
        self,
        normalized_shape: Sizes,
        eps: float | None = None,
        elementwise_affine: bool = True,
        device: Device = None,
        dtype: dtypes.dtype | None = None,
    ) -> None:
        super().__init__()
        self.normalized_shape = as_shape([normalized_shape])
        self.eps, self.elementwise_affine = eps, elementwise_affine
        self._add_scale_and_shift(self.normalized_shape, elementwise_affine, False, device, dtype)

    def forward(self, input: Tensor) -> Tensor:
        return F.rms_norm(input, self.normalized_shape, self.weight, self.eps)

    def extra_repr(self) -> str:
        return f"{self.normalized_shape}, {settings(self, 'eps', 'elementwise_affine')}"


class LocalResponseNorm(Module):
    """AlexNet's norm, in which strong channels damp their neighbours."""

    def __init__(self, size: int, alpha: float = 1e-4, beta: float = 0.75, k: float = 1.0) -> None:
        super().__init__()
        self.size, self.alpha, self.beta, self.k = size, alpha, beta, k

    def forward(self, input: Tensor) -> Tensor:
        return F.local_response_norm(input, self.size, self.alpha, self.beta, self.k)

    def extra_repr(self) -> str:
        return f"{self.size}, {settings(self, 'alpha', 'beta', 'k')}"
