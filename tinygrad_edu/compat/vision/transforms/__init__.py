"""Steps that prepare or vary an image, for a data set's `transform`."""

from typing import TYPE_CHECKING

from tinygrad_edu.compat.vision.transforms import functional, v2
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
    "ToPILImage",
    "ToTensor",
    "functional",
    "v2",
]

if not TYPE_CHECKING:

    def __getattr__(name):
        raise no_such_name("torchvision.transforms", name, __all__)
