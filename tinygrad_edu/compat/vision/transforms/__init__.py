"""Steps that prepare or vary an image, for a data set's `transform`."""

import sys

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
)
from tinygrad_edu.compat.vision.transforms.geometry import InterpolationMode
from tinygrad_edu.compat.vision.transforms.policies import (
    RandAugment,
    TrivialAugmentWide,
)
from tinygrad_edu.compat.vision.transforms.random_effects import (
    GaussianBlur,
    RandomChoice,
    RandomErasing,
    RandomPerspective,
)
from tinygrad_edu.core.messages.missing import explain_missing_names

__all__ = [
    "CenterCrop",
    "ColorJitter",
    "Compose",
    "ConvertImageDtype",
    "GaussianBlur",
    "Grayscale",
    "InterpolationMode",
    "Lambda",
    "Normalize",
    "PILToTensor",
    "Pad",
    "RandAugment",
    "RandomAffine",
    "RandomApply",
    "RandomChoice",
    "RandomCrop",
    "RandomErasing",
    "RandomGrayscale",
    "RandomHorizontalFlip",
    "RandomPerspective",
    "RandomResizedCrop",
    "RandomRotation",
    "RandomVerticalFlip",
    "Resize",
    "ToPILImage",
    "ToTensor",
    "TrivialAugmentWide",
    "functional",
]

from tinygrad_edu.compat.vision.transforms import v2 as v2  # last, as it builds on the names above

# Scripts also name torchvision's inner file, as in `from torchvision.transforms import transforms`.
transforms = sys.modules[f"{__name__}.transforms"] = sys.modules[__name__]

explain_missing_names(__name__)
