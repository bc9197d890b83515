"""The newer spellings, for one image at a time: boxes, masks and tuples are not transformed."""

from typing import TYPE_CHECKING, Any

import tinygrad_edu as tg
from tinygrad_edu._tensor import Tensor
from tinygrad_edu.compat.vision.transforms import functional
from tinygrad_edu.compat.vision.transforms.augmentation import (
    ColorJitter,
    RandomAffine,
    RandomApply,
    RandomCrop,
    RandomGrayscale,
    RandomHorizontalFlip,
    RandomResizedCrop,
    RandomRotation,
    RandomVerticalFlip,
)
from tinygrad_edu.compat.vision.transforms.fixed import (
    CenterCrop,
    Compose,
    ConvertImageDtype,
    Grayscale,
    Lambda,
    Normalize,
    Pad,
    PILToTensor,
    Resize,
    ToPILImage,
    ToTensor,
    Transform,
)
from tinygrad_edu.compat.vision.transforms.geometry import InterpolationMode
from tinygrad_edu.core.messages.missing import no_such_name

__all__ = [
    "CenterCrop",
    "ColorJitter",
    "Compose",
    "ConvertImageDtype",
    "Grayscale",
    "InterpolationMode",
    "Lambda",
    "Normalize",
    "PILToTensor",
    "Pad",
    "RandomAffine",
    "RandomApply",
    "RandomCrop",
    "RandomGrayscale",
    "RandomHorizontalFlip",
    "RandomResizedCrop",
    "RandomRotation",
    "RandomVerticalFlip",
    "Resize",
    "ToDtype",
    "ToImage",
    "ToPILImage",
    "ToTensor",
    "functional",
]


class ToImage(Transform):
    """An image or an array becomes a tensor of shape (C, H, W), with the same values."""

    def forward(self, pic: Any) -> Tensor:
        if isinstance(pic, Tensor):
            return pic[None] if pic.ndim == 2 else pic
        return functional.pil_to_tensor(pic)


class ToDtype(Transform):
    """Change a tensor's dtype. With `scale`, 255 in bytes becomes 1 in floats."""

    _shown = "scale"

    def __init__(self, dtype: tg.dtype, scale: bool = False) -> None:
        super().__init__()
        self.dtype, self.scale = dtype, scale

    def forward(self, img: Any) -> Any:
        if not isinstance(img, Tensor):
            return img
        return functional.convert_image_dtype(img, self.dtype) if self.scale else img.to(self.dtype)


if not TYPE_CHECKING:

    def __getattr__(name):
        raise no_such_name("torchvision.transforms.v2", name, __all__)
