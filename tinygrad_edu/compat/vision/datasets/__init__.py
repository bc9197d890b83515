"""Data sets of images, kept on disk as torchvision keeps them."""

from typing import TYPE_CHECKING

from tinygrad_edu.compat.vision.datasets.cifar import CIFAR10, CIFAR100
from tinygrad_edu.compat.vision.datasets.folder import DatasetFolder, ImageFolder
from tinygrad_edu.compat.vision.datasets.mnist import MNIST, FashionMNIST
from tinygrad_edu.compat.vision.datasets.vision import VisionDataset
from tinygrad_edu.core.messages.missing import no_such_name

__all__ = [
    "CIFAR10",
    "CIFAR100",
    "MNIST",
    "DatasetFolder",
    "FashionMNIST",
    "ImageFolder",
    "VisionDataset",
]

if not TYPE_CHECKING:

    def __getattr__(name):
        raise no_such_name("torchvision.datasets", name, __all__)
