"""A small stand-in for torchvision, on Pillow. Under the alias, `import torchvision` gives it."""

import sys

from tinygrad_edu.compat.vision import datasets, io, models, transforms, utils
from tinygrad_edu.core.messages.missing import explain_missing_names

__version__ = "0.29.2"  # the release of torchvision that we match
version = sys.modules[f"{__name__}.version"] = sys.modules[__name__]

__all__ = ["datasets", "io", "models", "transforms", "utils"]

explain_missing_names(__name__)
