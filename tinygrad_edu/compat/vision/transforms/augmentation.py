"""The random transforms. They draw in torchvision's order, so a seed gives the same images."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import tinygrad_edu as tg
from tinygrad_edu.compat.vision.transforms import functional as F
from tinygrad_edu.compat.vision.transforms.colour import channels_of
from tinygrad_edu.compat.vision.transforms.conversion import Picture, size_of
from tinygrad_edu.compat.vision.transforms.fixed import Compose, Transform
from tinygrad_edu.compat.vision.transforms.geometry import (
    Fill,
    Interpolation,
    InterpolationMode,
    Sizes,
    pair,
)

type Range = float | Sequence[float]
"""(least, greatest), or how far to go either way."""


def between(low: float, high: float) -> float:
    return float(tg.empty(1).uniform_(low, high))


def up_to(last: int) -> int:
    return int(tg.randint(0, last + 1, (1,)))


def _range(name: str, given: Range, around: float = 0, least: float = -math.inf) -> list[float]:
    if isinstance(given, Sequence):
        ends = [float(end) for end in given]
    else:
        ends = [max(float(around - given), least), float(around + given)]
    if len(ends) != 2 or not least <= ends[0] <= ends[1]:
        raise ValueError(f"{name} must be a positive number or a range (low, high), not {given}.")
    return ends


class Sometimes(Transform):
    """A transform that is applied with probability `p`."""

    _shown = "p"
    _change: Callable[..., Picture]

    def __init__(self, p: float = 0.5) -> None:
        self.p = p

    def _happens(self) -> bool:
        return bool(tg.rand(1) < self.p)

    def forward(self, img: Picture) -> Picture:
        return self._change(img) if self._happens() else img


class RandomHorizontalFlip(Sometimes):
    """Swap left and right, with probability `p`."""

    _change = staticmethod(F.hflip)


class RandomVerticalFlip(Sometimes):
    """Swap top and bottom, with probability `p`."""

    _change = staticmethod(F.vflip)


class RandomGrayscale(Sometimes):
    """Take the colour out, with probability `p`."""

    def __init__(self, p: float = 0.1) -> None:
        super().__init__(p)

    def forward(self, img: Picture) -> Picture:
        return F.rgb_to_grayscale(img, channels_of(img)) if self._happens() else img


class RandomApply(Sometimes):
    """Apply all of `transforms` with probability `p`, or else none."""

    _shown = "transforms p"

    def __init__(self, transforms: Sequence[Callable[[Any], Any]], p: float = 0.5) -> None:
        super().__init__(p)
        self.transforms = transforms

    def forward(self, img: Picture) -> Picture:
        return Compose(self.transforms)(img) if self._happens() else img


@dataclass(eq=False, repr=False)
class RandomCrop(Transform):
    """Pad the image, and cut out a part of this size from anywhere in it."""

    _shown = "size padding"
    size: Any
    padding: Sizes | None = None
    pad_if_needed: bool = False
    fill: Fill = 0
    padding_mode: str = "constant"

    def __post_init__(self) -> None:
        self.size = pair(self.size)

    @staticmethod
    def get_params(img: Picture, output_size: Sequence[int]) -> tuple[int, int, int, int]:
        """Draw (top, left, height, width), to crop several images alike."""
        (rows, columns), (height, width) = size_of(img), output_size
        if height > rows or width > columns:
            raise ValueError(f"Cannot crop {height} × {width} from an image of {rows} × {columns}.")
        if (height, width) == (rows, columns):
            return 0, 0, height, width
        return up_to(rows - height), up_to(columns - width), height, width

    def forward(self, img: Picture) -> Picture:
        if self.padding is not None:
            img = F.pad(img, self.padding, self.fill, self.padding_mode)
        if self.pad_if_needed:
            (rows, columns), (height, width) = size_of(img), self.size
            lacking = max(width - columns, 0), max(height - rows, 0)
            img = F.pad(img, lacking, self.fill, self.padding_mode)
        return F.crop(img, *self.get_params(img, self.size))


@dataclass(eq=False, repr=False)
class RandomResizedCrop(Transform):
    """Cut out a part, with a share of the area in `scale` and a width / height in `ratio`."""

    _shown = "size scale ratio interpolation antialias"
    size: Any
    scale: Sequence[float] = (0.08, 1.0)
    ratio: Sequence[float] = (3 / 4, 4 / 3)
    interpolation: Interpolation = InterpolationMode.BILINEAR
    antialias: bool | None = True

    def __post_init__(self) -> None:
        self.size = pair(self.size)

    @staticmethod
    def get_params(
        img: Picture, scale: Sequence[float], ratio: Sequence[float]
    ) -> tuple[int, int, int, int]:
        """Draw (top, left, height, width). After ten that do not fit, take the middle."""
        rows, columns = size_of(img)
        for _ in range(10):
            area = rows * columns * between(*scale)
            aspect = math.exp(between(*map(math.log, ratio)))
            height, width = round(math.sqrt(area / aspect)), round(math.sqrt(area * aspect))
            if 0 < height <= rows and 0 < width <= columns:
                return up_to(rows - height), up_to(columns - width), height, width
        height, width = (
            min(rows, round(columns / min(ratio))),
            min(columns, round(rows * max(ratio))),
        )
        return (rows - height) // 2, (columns - width) // 2, height, width

    def forward(self, img: Picture) -> Picture:
        part = self.get_params(img, self.scale, self.ratio)
        return F.resized_crop(img, *part, self.size, self.interpolation, self.antialias)


@dataclass(eq=False, repr=False)
class RandomRotation(Transform):
    """Turn by an angle within `degrees`."""

    _shown = "degrees interpolation expand fill"
    degrees: Any  # a Range
    interpolation: Interpolation = InterpolationMode.NEAREST
    expand: bool = False
    center: Sequence[float] | None = None
    fill: Fill = 0

    def __post_init__(self) -> None:
        self.degrees = _range("degrees", self.degrees)

    def forward(self, img: Picture) -> Picture:
        angle = between(*self.degrees)
        return F.rotate(img, angle, self.interpolation, self.expand, self.center, self.fill)


@dataclass(eq=False, repr=False)
class RandomAffine(Transform):
    """Turn, shift by up to the shares of (width, height) in `translate`, scale and shear."""

    _shown = "degrees translate scale shear"
    degrees: Any  # a Range
    translate: Sequence[float] | None = None
    scale: Sequence[float] | None = None
    shear: Any = None
    interpolation: Interpolation = InterpolationMode.NEAREST
    fill: Fill = 0
    center: Sequence[float] | None = None

    def __post_init__(self) -> None:
        if self.translate is not None and not all(0 <= share <= 1 for share in self.translate):
            raise ValueError(f"translate takes shares between 0 and 1, not {self.translate}.")
        self.degrees = _range("degrees", self.degrees)
        if isinstance(self.shear, int | float):
            self.shear = _range("shear", self.shear)

    def forward(self, img: Picture) -> Picture:
        angle, shift = between(*self.degrees), [0, 0]
        if self.translate is not None:
            reach = [a * b for a, b in zip(self.translate, size_of(img)[::-1], strict=True)]
            shift = [round(between(-most, most)) for most in reach]
        scale = 1 if self.scale is None else between(*self.scale)
        ends = self.shear or ()
        shear = [between(*ends[i : i + 2]) for i in range(0, len(ends), 2)]
        look = self.interpolation, self.fill, self.center
        return F.affine(img, angle, shift, scale, shear or 0, *look)


class ColorJitter(Transform):
    """Change brightness, contrast, saturation and hue by random amounts, in a random order."""

    _shown = "brightness contrast saturation hue"

    def __init__(
        self, brightness: Range = 0, contrast: Range = 0, saturation: Range = 0, hue: Range = 0
    ) -> None:
        self.brightness = _jitter("brightness", brightness, around=1, least=0.0)
        self.contrast = _jitter("contrast", contrast, around=1, least=0.0)
        self.saturation = _jitter("saturation", saturation, around=1, least=0.0)
        self.hue = _jitter("hue", hue, around=0, least=-0.5)
        if self.hue and self.hue[1] > 0.5:
            raise ValueError(f"hue goes up to 0.5, half a turn of the colour wheel, not {hue}.")

    def forward(self, img: Picture) -> Picture:
        changes = [F.adjust_brightness, F.adjust_contrast, F.adjust_saturation, F.adjust_hue]
        order = tg.randperm(4).tolist()
        ranges = (self.brightness, self.contrast, self.saturation, self.hue)
        amounts = [ends and between(*ends) for ends in ranges]
        for i in order:
            if amounts[i] is not None:
                img = changes[i](img, amounts[i])
        return img


def _jitter(name: str, given: Range, around: float, least: float) -> tuple[float, float] | None:
    low, high = _range(name, given, around, least)
    return None if low == high == around else (low, high)
