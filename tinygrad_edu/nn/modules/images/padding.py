"""Layers that add a border: one width for all sides, or (left, right) and then (top, bottom)."""

from typing import ClassVar

from tinygrad_edu._tensor import Tensor
from tinygrad_edu.core.values.shapes import Sizes
from tinygrad_edu.nn import functional as F
from tinygrad_edu.nn.functional.images.windows import each_side
from tinygrad_edu.nn.modules.module import Module
from tinygrad_edu.nn.modules.support.printing import settings


class _Pad(Module):
    _sides: ClassVar[int]
    _mode: ClassVar[str] = "constant"
    value: float = 0.0

    def __init__(self, padding: Sizes) -> None:
        super().__init__()
        self.padding = each_side(padding, self._sides)

    def forward(self, input: Tensor) -> Tensor:
        return F.pad(input, self.padding, self._mode, self.value)

    def extra_repr(self) -> str:
        return str(self.padding)


class _ConstantPad(_Pad):
    def __init__(self, padding: Sizes, value: float) -> None:
        super().__init__(padding)
        self.value = value

    def extra_repr(self) -> str:
        return settings(self, "padding", "value")


class ZeroPad1d(_Pad):
    """Pads a signal with zeros."""

    _sides = 2


class ZeroPad2d(_Pad):
    """Pads an image with zeros."""

    _sides = 4


class ConstantPad1d(_ConstantPad):
    """Pads a signal with `value`."""

    _sides = 2


class ConstantPad2d(_ConstantPad):
    """Pads an image with `value`."""

    _sides = 4


class ReflectionPad1d(_Pad):
    """Pads a signal with its mirror image."""

    _sides, _mode = 2, "reflect"


class ReflectionPad2d(_Pad):
    """Pads an image with its mirror image."""

    _sides, _mode = 4, "reflect"


class ReplicationPad1d(_Pad):
    """Pads a signal by repeating its edge."""

    _sides, _mode = 2, "replicate"


class ReplicationPad2d(_Pad):
    """Pads an image by repeating its edge."""

    _sides, _mode = 4, "replicate"


class CircularPad1d(_Pad):
    """Pads a signal with what lies at its other end."""

    _sides, _mode = 2, "circular"


class CircularPad2d(_Pad):
    """Pads an image with what lies at its other end."""

    _sides, _mode = 4, "circular"
