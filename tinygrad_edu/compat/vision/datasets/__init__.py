"""Data sets of images, kept on disk as torchvision keeps them."""

from tinygrad_edu.compat import own_names
from tinygrad_edu.compat.vision.datasets.cifar import CIFAR10, CIFAR100
from tinygrad_edu.compat.vision.datasets.folder import DatasetFolder, ImageFolder
from tinygrad_edu.compat.vision.datasets.mnist import MNIST, FashionMNIST
from tinygrad_edu.compat.vision.datasets.vision import VisionDataset
from tinygrad_edu.core.messages.missing import explain_missing_names

__all__ = own_names(__name__)
explain_missing_names(__name__)
