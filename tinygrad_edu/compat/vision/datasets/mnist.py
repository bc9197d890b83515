"""MNIST, and Fashion-MNIST in the same format."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from PIL import Image

from tinygrad_edu.compat.vision.datasets.base import Root, Transform, VisionDataset, unreadable
from tinygrad_edu.compat.vision.datasets.download import obtain
from tinygrad_edu.compat.vision.datasets.idx import read_idx
from tinygrad_edu.operations.making.creation import from_numpy

_DIGITS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")


class MNIST(VisionDataset):
    """Handwritten digits of 28 × 28 grey pixels, by Yann LeCun, Corinna Cortes and Chris Burges.

    The files live in ``root/MNIST/raw``. `data` and `targets` hold the whole set as tensors.
    """

    mirrors: Sequence[str] = ("https://ossci-datasets.s3.amazonaws.com/mnist/",)
    resources: Sequence[tuple[str, str]] = (
        ("train-images-idx3-ubyte.gz", "f68b3c2dcbeaaa9fbdd348bbdeb94873"),
        ("train-labels-idx1-ubyte.gz", "d53e105ee54ea40749a09fcbcd1e9432"),
        ("t10k-images-idx3-ubyte.gz", "9fb629c4189551a2d022fa330f9573f3"),
        ("t10k-labels-idx1-ubyte.gz", "ec29112dd5afa0611ce80d1b7f02629c"),
    )
    classes = [f"{digit} - {name}" for digit, name in enumerate(_DIGITS)]  # noqa: RUF012

    def __init__(
        self,
        root: Root,
        train: bool = True,
        transform: Transform = None,
        target_transform: Transform = None,
        download: bool = False,
    ) -> None:
        super().__init__(root, transform, target_transform)
        self.train = train
        self.raw_folder = str(Path(self.root, type(self).__name__, "raw"))
        split = "train" if train else "t10k"
        names = [f"{split}-images-idx3-ubyte.gz", f"{split}-labels-idx1-ubyte.gz"]
        # Scripts often download with one split, and then open the other without asking to.
        missing = {name: md5 for name, md5 in self.resources if not self._path(name).exists()}
        if download or missing.keys() & names:
            obtain(missing, Path(self.raw_folder), self.mirrors, download)

        images_path, labels_path = map(self._path, names)
        images, labels = read_idx(images_path, ndim=3), read_idx(labels_path, ndim=1)
        if len(images) != len(labels):
            cause = f"it has {len(labels):,} labels for the {len(images):,} of {images_path.name}"
            raise unreadable(labels_path, cause)
        self.data, self.targets = from_numpy(images), from_numpy(labels).long()

    def _path(self, name: str) -> Path:
        """Where a file is, packed or not. Some tools put a dot in the name as they unpack it."""
        unpacked = name.removesuffix(".gz")
        spellings = (unpacked, unpacked.replace("-idx", ".idx"))
        paths = (Path(self.raw_folder, spelling) for spelling in spellings)
        return next(filter(Path.is_file, paths), Path(self.raw_folder, name))

    def __len__(self) -> int:
        return len(self.data)

    def __getitem__(self, index: int) -> tuple[Any, Any]:
        image = Image.fromarray(self.data[index].numpy())
        return self._transformed(image, int(self.targets[index]))

    # The older names of `data` and `targets`
    train_data = test_data = property(lambda self: self.data)
    train_labels = test_labels = property(lambda self: self.targets)


class FashionMNIST(MNIST):
    """Clothes in ten classes, by Zalando Research. The files live in ``root/FashionMNIST/raw``."""

    mirrors = ("http://fashion-mnist.s3-website.eu-central-1.amazonaws.com/",)
    resources = (
        ("train-images-idx3-ubyte.gz", "8d4fb7e6c68d591d4c3dfef9ec88bf0d"),
        ("train-labels-idx1-ubyte.gz", "25c81989df183df01b3e8a0aad5dffbe"),
        ("t10k-images-idx3-ubyte.gz", "bef4ecab320f06d8554ea6380940ec79"),
        ("t10k-labels-idx1-ubyte.gz", "bb300cfdad3c16e7a12a480ee83cd310"),
    )
    classes = [  # noqa: RUF012
        *("T-shirt/top", "Trouser", "Pullover", "Dress", "Coat"),
        *("Sandal", "Shirt", "Sneaker", "Bag", "Ankle boot"),
    ]
