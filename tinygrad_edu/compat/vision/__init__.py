"""A small stand-in for torchvision, on Pillow. Under the alias, `import torchvision` gives it."""

from typing import TYPE_CHECKING

from tinygrad_edu.compat.vision import datasets, io, models, transforms, utils
from tinygrad_edu.core.messages.missing import no_such_name

__version__ = "0.29.2"  # the release of torchvision that we match

__all__ = ["datasets", "io", "models", "transforms", "utils"]

if not TYPE_CHECKING:

    def __getattr__(name):
        raise no_such_name("torchvision", name, __all__)
