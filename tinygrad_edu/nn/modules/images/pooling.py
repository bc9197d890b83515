"""Layers that shrink each channel, keeping one number for each window. They learn nothing."""

from typing import Any

from tinygrad_edu._tensor import Tensor
from tinygrad_edu.core.base import Shape
from tinygrad_edu.core.values.shapes import Sizes
from tinygrad_edu.nn import functional as F
from tinygrad_edu.nn.functional.images.windows import each_side
from tinygrad_edu.nn.modules.module import Module
from tinygrad_edu.nn.modules.support.printing import settings


class _Pool(Module):
    def __init__(self, kernel_size: Sizes, stride: Sizes | None, padding: Sizes) -> None:
        super().__init__()
        self.kernel_size, self.padding = kernel_size, padding
        self.stride = kernel_size if stride is None else stride

    def _window(self) -> tuple[Sizes, Sizes, Sizes]:
        return self.kernel_size, self.stride, self.padding

    def _spell_out(self, dims: int) -> None:
        """Keep the options as tuples, for the layers that PyTorch prints so."""
        self.kernel_size, self.stride, self.padding = (each_side(n, dims) for n in self._window())

    def extra_repr(self) -> str:
        return settings(self, "kernel_size", "stride", "padding")


class _MaxPool(_Pool):
    def __init__(
        self,
        kernel_size: Sizes,
        stride: Sizes | None = None,
        padding: Sizes = 0,
        dilation: Sizes = 1,
        return_indices: bool = False,
        ceil_mode: bool = False,
    ) -> None:
        super().__init__(kernel_size, stride, padding)
        self.dilation, self.return_indices, self.ceil_mode = dilation, return_indices, ceil_mode

    def extra_repr(self) -> str:
        return f"{super().extra_repr()}, {settings(self, 'dilation', 'ceil_mode')}"


class MaxPool1d(_MaxPool):
    """`MaxPool2d` for signals."""

    def forward(self, input: Tensor) -> Any:
        options = self.dilation, self.ceil_mode, self.return_indices
        return F.max_pool1d(input, *self._window(), *options)


class MaxPool2d(_MaxPool):
    """Keeps the largest pixel of each window. Unless a stride is given, windows do not overlap.

    >>> nn.MaxPool2d(2)(tg.ones(32, 6, 24, 24)).shape
    torch.Size([32, 6, 12, 12])
    """

    def forward(self, input: Tensor) -> Any:
        options = self.dilation, self.ceil_mode, self.return_indices
        return F.max_pool2d(input, *self._window(), *options)


class MaxUnpool1d(_Pool):
    """`MaxUnpool2d` for signals."""

    def __init__(self, kernel_size: Sizes, stride: Sizes | None = None, padding: Sizes = 0) -> None:
        super().__init__(kernel_size, stride, padding)
        self._spell_out(1)

    def forward(self, input: Tensor, indices: Tensor, output_size: Shape | None = None) -> Tensor:
        return F.max_unpool1d(input, indices, *self._window(), output_size)


class MaxUnpool2d(_Pool):
    """Puts each maximum back where ``MaxPool2d(return_indices=True)`` found it, among zeros."""

    def __init__(self, kernel_size: Sizes, stride: Sizes | None = None, padding: Sizes = 0) -> None:
        super().__init__(kernel_size, stride, padding)
        self._spell_out(2)

    def forward(self, input: Tensor, indices: Tensor, output_size: Shape | None = None) -> Tensor:
        return F.max_unpool2d(input, indices, *self._window(), output_size)


class AvgPool1d(_Pool):
    """`AvgPool2d` for signals."""

    def __init__(
        self,
        kernel_size: Sizes,
        stride: Sizes | None = None,
        padding: Sizes = 0,
        ceil_mode: bool = False,
        count_include_pad: bool = True,
    ) -> None:
        super().__init__(kernel_size, stride, padding)
        self._spell_out(1)
        self.ceil_mode, self.count_include_pad = ceil_mode, count_include_pad

    def forward(self, input: Tensor) -> Tensor:
        return F.avg_pool1d(input, *self._window(), self.ceil_mode, self.count_include_pad)


class AvgPool2d(_Pool):
    """Keeps the mean of each window."""

    def __init__(
        self,
        kernel_size: Sizes,
        stride: Sizes | None = None,
        padding: Sizes = 0,
        ceil_mode: bool = False,
        count_include_pad: bool = True,
        divisor_override: int | None = None,
    ) -> None:
        super().__init__(kernel_size, stride, padding)
        self.ceil_mode, self.count_include_pad = ceil_mode, count_include_pad
        self.divisor_override = divisor_override

    def forward(self, input: Tensor) -> Tensor:
        options = self.ceil_mode, self.count_include_pad, self.divisor_override
        return F.avg_pool2d(input, *self._window(), *options)


class _AdaptivePool(Module):
    def __init__(self, output_size: Any) -> None:
        super().__init__()
        self.output_size = output_size

    def extra_repr(self) -> str:
        return settings(self, "output_size")


class AdaptiveAvgPool1d(_AdaptivePool):
    """`AdaptiveAvgPool2d` for signals."""

    def forward(self, input: Tensor) -> Tensor:
        return F.adaptive_avg_pool1d(input, self.output_size)


class AdaptiveAvgPool2d(_AdaptivePool):
    """Averages images of any size down to `output_size`. With 1, it is each channel's mean.

    >>> nn.AdaptiveAvgPool2d(1)(tg.ones(32, 64, 7, 9)).shape
    torch.Size([32, 64, 1, 1])
    """

    def forward(self, input: Tensor) -> Tensor:
        return F.adaptive_avg_pool2d(input, self.output_size)


class _AdaptiveMaxPool(_AdaptivePool):
    def __init__(self, output_size: Any, return_indices: bool = False) -> None:
        super().__init__(output_size)
        self.return_indices = return_indices


class AdaptiveMaxPool1d(_AdaptiveMaxPool):
    """`AdaptiveMaxPool2d` for signals."""

    def forward(self, input: Tensor) -> Any:
        return F.adaptive_max_pool1d(input, self.output_size, self.return_indices)


class AdaptiveMaxPool2d(_AdaptiveMaxPool):
    """Takes maxima of images of any size, down to `output_size`."""

    def forward(self, input: Tensor) -> Any:
        return F.adaptive_max_pool2d(input, self.output_size, self.return_indices)
