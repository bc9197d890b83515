"""More random transforms: the effects, erasing, perspective, and a choice among others."""

import math
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import tinygrad_edu as tg
from tinygrad_edu._tensor import Tensor
from tinygrad_edu.compat.vision.transforms import functional as F
from tinygrad_edu.compat.vision.transforms.augmentation import Range, Sometimes, between, up_to
from tinygrad_edu.compat.vision.transforms.conversion import Picture, size_of
from tinygrad_edu.compat.vision.transforms.fixed import Transform
from tinygrad_edu.compat.vision.transforms.geometry import (
    Fill,
    Interpolation,
    InterpolationMode,
    Sizes,
    pair,
)


class GaussianBlur(Transform):
    """Blur, with a standard deviation that is `sigma` or is drawn from that range."""

    _shown = "kernel_size sigma"

    def __init__(self, kernel_size: Sizes, sigma: Range = (0.1, 2.0)) -> None:
        self.kernel_size = pair(kernel_size)
        self.sigma = sigma if isinstance(sigma, Sequence) else (sigma, sigma)

    def forward(self, img: Picture) -> Picture:
        return F.gaussian_blur(img, self.kernel_size, between(*self.sigma))


class RandomInvert(Sometimes):
    _change = staticmethod(F.invert)


class RandomAutocontrast(Sometimes):
    _change = staticmethod(F.autocontrast)


class RandomEqualize(Sometimes):
    _change = staticmethod(F.equalize)


class RandomPosterize(Sometimes):
    def __init__(self, bits: int, p: float = 0.5) -> None:
        super().__init__(p)
        self._change = partial(F.posterize, bits=bits)


class RandomSolarize(Sometimes):
    def __init__(self, threshold: float, p: float = 0.5) -> None:
        super().__init__(p)
        self._change = partial(F.solarize, threshold=threshold)


class RandomAdjustSharpness(Sometimes):
    def __init__(self, sharpness_factor: float, p: float = 0.5) -> None:
        super().__init__(p)
        self._change = partial(F.adjust_sharpness, sharpness_factor=sharpness_factor)


@dataclass(eq=False, repr=False)
class RandomErasing(Sometimes):
    """Paint over a rectangle of a tensor, with `value` or with noise if that is "random"."""

    _shown = "p scale ratio value inplace"
    p: float = 0.5
    scale: Sequence[float] = (0.02, 0.33)
    ratio: Sequence[float] = (0.3, 3.3)
    value: float | Sequence[float] | str = 0
    inplace: bool = False

    def __post_init__(self) -> None:
        if not 0 <= self.scale[0] <= self.scale[1] <= 1:
            raise ValueError(f"scale is a range of shares of the area, 0 to 1, not {self.scale}.")

    def forward(self, img: Tensor) -> Tensor:
        if not isinstance(img, Tensor):
            raise TypeError("RandomErasing takes a tensor. Put `ToTensor()` before it.")
        channels, rows, columns = img.shape[-3:]
        for _ in range(10 if self._happens() else 0):
            area = rows * columns * between(*self.scale)
            aspect = math.exp(between(*map(math.log, self.ratio)))
            height, width = round(math.sqrt(area * aspect)), round(math.sqrt(area / aspect))
            if height < rows and width < columns:
                if self.value == "random":
                    paint = tg.randn(channels, height, width)
                else:
                    paint = tg.tensor(self.value).reshape(-1, 1, 1)
                top, left = up_to(rows - height), up_to(columns - width)
                img = img if self.inplace else img.clone()
                img[..., top : top + height, left : left + width] = paint
                break
        return img


@dataclass(eq=False, repr=False)
class RandomPerspective(Sometimes):
    """Move each corner inward, by up to `distortion_scale` of the way to the middle."""

    distortion_scale: float = 0.5
    p: float = 0.5
    interpolation: Interpolation = InterpolationMode.BILINEAR
    fill: Fill = 0

    def forward(self, img: Picture) -> Picture:
        if not self._happens():
            return img
        height, width = size_of(img)
        across, down = (int(self.distortion_scale * (size // 2)) for size in (width, height))
        corners = [(0, 0), (width - 1, 0), (width - 1, height - 1), (0, height - 1)]
        moved = [
            (max(x - across, 0) + up_to(across), max(y - down, 0) + up_to(down)) for x, y in corners
        ]
        return F.perspective(img, corners, moved, self.interpolation, self.fill)


@dataclass(eq=False, repr=False)
class RandomChoice(Transform):
    """Apply one of `transforms`. As in torchvision, Python's `random` chooses it."""

    _shown = "transforms p"
    transforms: Sequence[Callable[[Any], Any]]
    p: Sequence[float] | None = None

    def forward(self, img: Picture) -> Picture:
        return random.choices(self.transforms, self.p)[0](img)
