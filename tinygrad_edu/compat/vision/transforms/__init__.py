"""Steps that prepare or vary an image, for a data set's `transform`."""

import sys

from tinygrad_edu.compat import own_names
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
from tinygrad_edu.compat.vision.transforms.policies import RandAugment, TrivialAugmentWide
from tinygrad_edu.compat.vision.transforms.random_effects import (
    GaussianBlur,
    RandomAdjustSharpness,
    RandomAutocontrast,
    RandomChoice,
    RandomEqualize,
    RandomErasing,
    RandomInvert,
    RandomPerspective,
    RandomPosterize,
    RandomSolarize,
)
from tinygrad_edu.core.messages.missing import explain_missing_names

__all__ = [*own_names(__name__), "functional"]

from tinygrad_edu.compat.vision.transforms import v2 as v2  # last, as it builds on the names above

# Scripts also name torchvision's inner file, as in `from torchvision.transforms import transforms`.
transforms = sys.modules[f"{__name__}.transforms"] = sys.modules[__name__]

explain_missing_names(__name__)
