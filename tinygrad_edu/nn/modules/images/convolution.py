"""Layers that use the same small set of weights at every place of a signal or an image."""

import math
from collections.abc import Callable, Sequence
from typing import Any, ClassVar

from tinygrad_edu._tensor import Tensor
from tinygrad_edu.core.base import Shape
from tinygrad_edu.core.messages.errors import in_layer
from tinygrad_edu.core.values import dtypes
from tinygrad_edu.core.values.devices import Device
from tinygrad_edu.core.values.shapes import Sizes
from tinygrad_edu.nn import functional as F
from tinygrad_edu.nn.functional.images.convolution import named_padding
from tinygrad_edu.nn.functional.images.windows import each_side
from tinygrad_edu.nn.modules.module import Module
from tinygrad_edu.nn.modules.support.printing import settings, unusual
from tinygrad_edu.nn.modules.support.weights import optional_parameter, spread_evenly
from tinygrad_edu.nn.parameter import Parameter
from tinygrad_edu.operations.making.creation import empty

_PADDING_MODES = ("zeros", "reflect", "replicate", "circular")


class _Conv(Module):
    _dims: ClassVar[int]
    _convolve: ClassVar[Callable[..., Tensor]]
    bias: Parameter

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: Sizes,
        stride: Sizes = 1,
        padding: Sizes | str = 0,
        dilation: Sizes = 1,
        groups: int = 1,
        bias: bool = True,
        padding_mode: str = "zeros",
        device: Device = None,
        dtype: dtypes.dtype | None = None,
    ) -> None:
        super().__init__()
        if padding_mode not in _PADDING_MODES:
            raise ValueError(f"padding_mode must be one of {_PADDING_MODES}, not {padding_mode!r}.")
        self.in_channels, self.out_channels, self.groups = in_channels, out_channels, groups
        self.kernel_size, self.stride, self.dilation, self.output_padding = (
            each_side(option, self._dims) for option in (kernel_size, stride, dilation, 0)
        )
        self.padding = padding if isinstance(padding, str) else each_side(padding, self._dims)
        self.padding_mode = padding_mode
        self._borders()
        self.weight = Parameter(empty(self._weight_shape(), device=device, dtype=dtype))
        self.register_parameter("bias", optional_parameter(bias, out_channels, dtype))
        self.reset_parameters()

    def _weight_shape(self) -> Shape:
        if self.groups < 1 or self.in_channels % self.groups or self.out_channels % self.groups:
            raise ValueError(
                f"groups={self.groups} must divide both in_channels={self.in_channels} and "
                f"out_channels={self.out_channels}."
            )
        return self.out_channels, self.in_channels // self.groups, *self.kernel_size

    def _borders(self) -> list[int]:
        """The padding, in the order that `pad` takes."""
        if isinstance(self.padding, str):
            window = self.kernel_size, self.stride, self.dilation
            before, after = named_padding(self.padding, *window, ValueError)
        else:
            before = after = self.padding
        return [width for pair in zip(before[::-1], after[::-1], strict=True) for width in pair]

    def reset_parameters(self) -> None:
        spread_evenly(math.prod(self.weight.shape[1:]), self.weight, self.bias)

    def forward(self, input: Tensor) -> Tensor:
        padding: Any = self.padding
        if self.padding_mode != "zeros":
            input, padding = F.pad(input, self._borders(), self.padding_mode), 0
        options = self.stride, padding, self.dilation, self.groups
        return type(self)._convolve(input, self.weight, self.bias, *options)

    def extra_repr(self) -> str:
        zeros, ones = (0,) * self._dims, (1,) * self._dims
        return (
            f"{self.in_channels}, {self.out_channels}, {settings(self, 'kernel_size', 'stride')}"
            + unusual(self, padding=zeros, dilation=ones, output_padding=zeros, groups=1)
            + ", bias=False" * (self.bias is None)
            + unusual(self, padding_mode="zeros")
        )


class Conv1d(_Conv):
    """`Conv2d` for signals of [batch, in_channels, length]."""

    _dims, _convolve = 1, F.conv1d


class Conv2d(_Conv):
    """Slides `out_channels` learned kernels over images of [batch, in_channels, height, width].

    A side of n pixels becomes ``(n + 2·padding - dilation·(kernel_size - 1) - 1) // stride + 1``.
    With `groups`, the channels are split into that many sets, which do not see each other.

    >>> nn.Conv2d(1, 6, kernel_size=5)(tg.ones(32, 1, 28, 28)).shape
    torch.Size([32, 6, 24, 24])
    """

    _dims, _convolve = 2, F.conv2d


class _ConvTranspose(_Conv):
    padding: Shape

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: Sizes,
        stride: Sizes = 1,
        padding: Sizes = 0,
        output_padding: Sizes = 0,
        groups: int = 1,
        bias: bool = True,
        dilation: Sizes = 1,
        padding_mode: str = "zeros",
        device: Device = None,
        dtype: dtypes.dtype | None = None,
    ) -> None:
        if padding_mode != "zeros" or isinstance(padding, str):
            raise ValueError("A transposed convolution takes only numbers, and zeros, as padding.")
        options = kernel_size, stride, padding, dilation, groups, bias, padding_mode, device, dtype
        super().__init__(in_channels, out_channels, *options)
        self.output_padding = each_side(output_padding, self._dims)

    def _weight_shape(self) -> Shape:
        outputs, _, *kernel = super()._weight_shape()
        return self.in_channels, outputs // self.groups, *kernel

    def forward(self, input: Tensor, output_size: Sequence[int] | None = None) -> Tensor:
        extra = self.output_padding if output_size is None else self._padding_to(output_size, input)
        options = self.stride, self.padding, extra, self.groups, self.dilation
        return type(self)._convolve(input, self.weight, self.bias, *options)

    def _padding_to(self, output_size: Sequence[int], input: Tensor) -> Shape:
        extra = []
        for axis in range(-self._dims, 0):
            step, reach = self.stride[axis], self.dilation[axis] * (self.kernel_size[axis] - 1) + 1
            least = (input.shape[axis] - 1) * step + reach - 2 * self.padding[axis]
            if not least <= output_size[axis] < least + step:
                found = f"A side of {input.shape[axis]} can become {least} to {least + step - 1}"
                raise ValueError(
                    in_layer(f"{found}, but output_size asks for {output_size[axis]}.")
                )
            extra.append(output_size[axis] - least)
        return tuple(extra)


class ConvTranspose1d(_ConvTranspose):
    """`ConvTranspose2d` for signals."""

    _dims, _convolve = 1, F.conv_transpose1d


class ConvTranspose2d(_ConvTranspose):
    """Enlarges images, undoing the change of shape that a `Conv2d` with the same options makes.

    >>> nn.ConvTranspose2d(8, 3, 4, stride=2, padding=1)(tg.ones(32, 8, 7, 7)).shape
    torch.Size([32, 3, 14, 14])
    """

    _dims, _convolve = 2, F.conv_transpose2d


class Unfold(Module):
    """Copies each patch of an image into a column, which makes convolution a matrix product."""

    def __init__(
        self, kernel_size: Sizes, dilation: Sizes = 1, padding: Sizes = 0, stride: Sizes = 1
    ) -> None:
        super().__init__()
        self.kernel_size, self.dilation = kernel_size, dilation
        self.padding, self.stride = padding, stride

    def forward(self, input: Tensor) -> Tensor:
        return F.unfold(input, self.kernel_size, self.dilation, self.padding, self.stride)

    def extra_repr(self) -> str:
        return settings(self, "kernel_size", "dilation", "padding", "stride")


class Fold(Module):
    """Lays the columns that `Unfold` gives back into an image. Where they overlap, they add up."""

    def __init__(
        self,
        output_size: Sizes,
        kernel_size: Sizes,
        dilation: Sizes = 1,
        padding: Sizes = 0,
        stride: Sizes = 1,
    ) -> None:
        super().__init__()
        self.output_size, self.kernel_size, self.dilation = output_size, kernel_size, dilation
        self.padding, self.stride = padding, stride

    def forward(self, input: Tensor) -> Tensor:
        window = self.kernel_size, self.dilation, self.padding, self.stride
        return F.fold(input, self.output_size, *window)

    def extra_repr(self) -> str:
        return settings(self, "output_size", "kernel_size", "dilation", "padding", "stride")
