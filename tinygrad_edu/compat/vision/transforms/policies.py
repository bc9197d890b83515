"""Augmentation by a policy, which chooses among a fixed list of operations and their strengths."""

import math
from dataclasses import dataclass

import tinygrad_edu as tg
from tinygrad_edu.compat.vision.transforms import functional as F
from tinygrad_edu.compat.vision.transforms.augmentation import up_to
from tinygrad_edu.compat.vision.transforms.colour import white_of
from tinygrad_edu.compat.vision.transforms.conversion import Picture, size_of
from tinygrad_edu.compat.vision.transforms.fixed import Transform
from tinygrad_edu.compat.vision.transforms.geometry import Fill, Interpolation, InterpolationMode

_WARPS = ["ShearX", "ShearY", "TranslateX", "TranslateY", "Rotate"]
_FACTORS = {
    "Brightness": F.adjust_brightness,
    "Color": F.adjust_saturation,
    "Contrast": F.adjust_contrast,
    "Sharpness": F.adjust_sharpness,
}
_GRADED = [*_WARPS, *_FACTORS, "Posterize", "Solarize"]
_PLAIN = {"AutoContrast": F.autocontrast, "Equalize": F.equalize}
_OPERATIONS = ["Identity", *_GRADED, *_PLAIN]


class Policy(Transform):
    """The operations, each at one of `num_magnitude_bins` levels of strength."""

    num_magnitude_bins: int
    interpolation: Interpolation
    fill: Fill

    def _strongest(self, height: int, width: int) -> list[float]:
        """The shears, the shifts in pixels, the angle, the four factors, and the bits to drop."""
        return [0.3, 0.3, 150 / 331 * width, 150 / 331 * height, 30, *[0.9] * 4, 4]

    def _goes_back(self) -> bool:
        return up_to(1) == 1

    def _amount(self, first: float, last: float, level: int) -> float:
        return float(tg.linspace(first, last, self.num_magnitude_bins, dtype=tg.float32)[level])

    def _threshold(self, white: int, level: int) -> float:
        return self._amount(white, 0, level)

    def _operate(self, img: Picture, name: str, level: int) -> Picture:
        if name not in _GRADED:
            return _PLAIN[name](img) if name in _PLAIN else img
        if name == "Solarize":
            return F.solarize(img, self._threshold(white_of(img), level))
        most = self._strongest(*size_of(img))[_GRADED.index(name)]
        amount = self._amount(0, most, level)
        if name == "Posterize":
            return F.posterize(img, 8 - round(amount))
        amount = -amount if self._goes_back() else amount
        if name in _FACTORS:
            return _FACTORS[name](img, 1 + amount)
        if name == "Rotate":
            return F.rotate(img, amount, self.interpolation, fill=self.fill)
        x, y = (amount, 0) if name.endswith("X") else (0, amount)
        if name.startswith("Translate"):
            return F.affine(img, 0, (int(x), int(y)), 1, 0, self.interpolation, self.fill)
        angles = math.degrees(math.atan(x)), math.degrees(math.atan(y))
        return F.affine(img, 0, (0, 0), 1, angles, self.interpolation, self.fill, (0, 0))


@dataclass(eq=False, repr=False)
class TrivialAugmentWide(Policy):
    """Apply one random operation, at a random strength (Müller and Hutter, 2021)."""

    _shown = "num_magnitude_bins interpolation fill"
    num_magnitude_bins: int = 31
    interpolation: Interpolation = InterpolationMode.NEAREST
    fill: Fill = None

    def _strongest(self, height: int, width: int) -> list[float]:
        return [0.99, 0.99, 32, 32, 135, *[0.99] * 4, 6]

    def forward(self, img: Picture) -> Picture:
        name = _OPERATIONS[up_to(len(_OPERATIONS) - 1)]
        level = up_to(self.num_magnitude_bins - 1) if name in _GRADED else 0
        return self._operate(img, name, level)


@dataclass(eq=False, repr=False)
class RandAugment(Policy):
    """Apply `num_ops` random operations, all at one strength (Cubuk and others, 2020)."""

    _shown = "num_ops magnitude num_magnitude_bins interpolation fill"
    num_ops: int = 2
    magnitude: int = 9
    num_magnitude_bins: int = 31
    interpolation: Interpolation = InterpolationMode.NEAREST
    fill: Fill = None

    def __post_init__(self) -> None:
        if not 0 <= self.magnitude <= (most := self.num_magnitude_bins - 1):
            raise ValueError(f"magnitude goes from 0 to {most}, not {self.magnitude}.")

    def forward(self, img: Picture) -> Picture:
        for _ in range(self.num_ops):
            name = _OPERATIONS[up_to(len(_OPERATIONS) - 1)]
            img = self._operate(img, name, self.magnitude)
        return img
