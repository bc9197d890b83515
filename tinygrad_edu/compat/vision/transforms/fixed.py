"""The transforms that do the same every time. Each holds the settings of one function."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Self

import tinygrad_edu as tg
from tinygrad_edu._tensor import Tensor
from tinygrad_edu.compat.vision.transforms import functional as F
from tinygrad_edu.compat.vision.transforms.conversion import Picture
from tinygrad_edu.compat.vision.transforms.geometry import (
    Fill,
    Interpolation,
    InterpolationMode,
    Sizes,
    pair,
)
from tinygrad_edu.nn import Module


class Transform(Module):
    """A module, so that it can also stand in `nn.Sequential`. Its settings may be a dataclass's."""

    _shown = ""  # the settings that print

    def __new__(cls, *args: Any, **kwargs: Any) -> Self:
        transform = super().__new__(cls, *args, **kwargs)
        Module.__init__(transform)  # which the `__init__` of a dataclass would not call
        return transform

    def extra_repr(self) -> str:
        settings = {name: getattr(self, name) for name in self._shown.split()}
        return ", ".join(f"{name}={getattr(x, 'value', x)}" for name, x in settings.items())


class Compose:
    """Apply transforms one after another."""

    def __init__(self, transforms: Sequence[Callable[[Any], Any]]) -> None:
        self.transforms = transforms

    def __call__(self, img: Any) -> Any:
        for transform in self.transforms:
            img = transform(img)
        return img

    def __repr__(self) -> str:
        return "".join(["Compose(", *(f"\n    {step}" for step in self.transforms), "\n)"])


@dataclass(eq=False, repr=False)
class Lambda(Transform):
    """Apply a function of your own."""

    lambd: Callable[[Any], Any]

    def forward(self, img: Any) -> Any:
        return self.lambd(img)


class ToTensor(Transform):
    """An image of bytes becomes a tensor of shape (C, H, W), with values from 0 to 1."""

    def forward(self, pic: Any) -> Tensor:
        return F.to_tensor(pic)


class PILToTensor(Transform):
    """An image becomes a tensor of shape (C, H, W), with the same values."""

    def forward(self, pic: Any) -> Tensor:
        return F.pil_to_tensor(pic)


class ToPILImage(Transform):
    """A tensor or an array becomes a Pillow image."""

    def __init__(self, mode: str | None = None) -> None:
        self.mode, self._shown = mode, "mode" if mode else ""

    def forward(self, pic: Any) -> Picture:
        return F.to_pil_image(pic, self.mode)


@dataclass(eq=False, repr=False)
class ConvertImageDtype(Transform):
    """Change a tensor's dtype, and scale its values to match."""

    dtype: tg.dtype

    def forward(self, image: Tensor) -> Tensor:
        return F.convert_image_dtype(image, self.dtype)


@dataclass(eq=False, repr=False)
class Normalize(Transform):
    """(x − mean) / std, for each channel."""

    _shown = "mean std"
    mean: Any
    std: Any
    inplace: bool = False

    def forward(self, tensor: Tensor) -> Tensor:
        return F.normalize(tensor, self.mean, self.std, self.inplace)


@dataclass(eq=False, repr=False)
class Resize(Transform):
    """Scale to (height, width), or so that the shorter side is `size`."""

    _shown = "size interpolation max_size antialias"
    size: Sizes
    interpolation: Interpolation = InterpolationMode.BILINEAR
    max_size: int | None = None
    antialias: bool | None = True

    def forward(self, img: Picture) -> Picture:
        return F.resize(img, self.size, self.interpolation, self.max_size, self.antialias)


class CenterCrop(Transform):
    """Cut out the middle."""

    _shown = "size"

    def __init__(self, size: Sizes) -> None:
        self.size = pair(size)

    def forward(self, img: Picture) -> Picture:
        return F.center_crop(img, self.size)


@dataclass(eq=False, repr=False)
class Pad(Transform):
    """Add a border."""

    _shown = "padding fill padding_mode"
    padding: Sizes
    fill: Fill = 0
    padding_mode: str = "constant"

    def forward(self, img: Picture) -> Picture:
        return F.pad(img, self.padding, self.fill, self.padding_mode)


@dataclass(eq=False, repr=False)
class Grayscale(Transform):
    """Take the colour out."""

    _shown = "num_output_channels"
    num_output_channels: int = 1

    def forward(self, img: Picture) -> Picture:
        return F.rgb_to_grayscale(img, self.num_output_channels)
