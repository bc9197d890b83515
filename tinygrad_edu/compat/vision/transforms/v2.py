"""The newer spellings, for one image at a time: boxes, masks and tuples are not transformed.

Most classes are those of `transforms`. A few draw their random numbers in another way.
"""

import sys
from dataclasses import dataclass
from typing import Any

import tinygrad_edu as tg
from tinygrad_edu._tensor import Tensor
from tinygrad_edu.compat.vision import transforms as v1
from tinygrad_edu.compat.vision.transforms import *  # noqa: F403
from tinygrad_edu.compat.vision.transforms import functional
from tinygrad_edu.compat.vision.transforms.fixed import Transform
from tinygrad_edu.compat.vision.transforms.mixing import CutMix, MixUp
from tinygrad_edu.compat.vision.transforms.policies import Policy
from tinygrad_edu.core.messages.missing import explain_missing_names
from tinygrad_edu.nn import Identity

__all__ = ["CutMix", "Identity", "MixUp", "ToDtype", "ToImage", "ToPureTensor"]
__all__ += v1.__all__

__path__: list[str] = []  # for `import torchvision.transforms.v2.functional`
sys.modules[f"{__name__}.functional"] = functional

ToPureTensor = Identity  # an image is a plain tensor here already


class ToImage(Transform):
    """An image or an array becomes a tensor of shape (C, H, W), with the same values."""

    def forward(self, pic: Any) -> Tensor:
        if isinstance(pic, Tensor):
            return pic[None] if pic.ndim == 2 else pic
        return functional.pil_to_tensor(pic)


@dataclass(eq=False, repr=False)
class ToDtype(Transform):
    """Change a tensor's dtype. With `scale`, 255 in bytes becomes 1 in floats."""

    _shown = "scale"
    dtype: tg.dtype
    scale: bool = False

    def forward(self, img: Any) -> Any:
        if not isinstance(img, Tensor):
            return img
        return functional.convert_image_dtype(img, self.dtype) if self.scale else img.to(self.dtype)


class _NewerPolicy(Policy):
    def _goes_back(self) -> bool:
        return bool(tg.rand(()) <= 0.5)

    def _threshold(self, white: int, level: int) -> float:
        return white * self._amount(1, 0, level)


class TrivialAugmentWide(_NewerPolicy, v1.TrivialAugmentWide):
    """Apply one random operation, at a random strength."""


class RandAugment(_NewerPolicy, v1.RandAugment):
    """Apply `num_ops` random operations, all at one strength."""


class RandomChoice(v1.RandomChoice):
    def forward(self, *inputs: Any) -> Any:
        weights = tg.tensor(self.p or [1] * len(self.transforms), dtype=tg.float32)
        return self.transforms[int(weights.multinomial(1))](*inputs)


explain_missing_names(__name__)
