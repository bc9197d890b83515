"""MNIST, and Fashion-MNIST in the same format."""

from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from PIL import Image

from tinygrad_edu._tensor import Tensor
from tinygrad_edu.compat.vision.datasets.idx import read_idx
from tinygrad_edu.compat.vision.datasets.utils import (
    Root,
    check_integrity,
    is_readable,
    not_found,
    obtain,
    unreadable,
    where_to_put,
)
from tinygrad_edu.compat.vision.datasets.vision import Transform, VisionDataset
from tinygrad_edu.core.base import Array
from tinygrad_edu.operations.making.creation import from_numpy

_DIGITS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")


class MNIST(VisionDataset):
    """Handwritten digits of 28 × 28 grey pixels, by Yann LeCun, Corinna Cortes and Chris Burges.

    The files live in ``root/MNIST/raw``. `data` and `targets` hold the whole set as tensors.
    """

    mirrors = [
        "https://ossci-datasets.s3.amazonaws.com/mnist/",
        "http://yann.lecun.com/exdb/mnist/",
    ]
    resources = [
        ("train-images-idx3-ubyte.gz", "f68b3c2dcbeaaa9fbdd348bbdeb94873"),
        ("train-labels-idx1-ubyte.gz", "d53e105ee54ea40749a09fcbcd1e9432"),
        ("t10k-images-idx3-ubyte.gz", "9fb629c4189551a2d022fa330f9573f3"),
        ("t10k-labels-idx1-ubyte.gz", "ec29112dd5afa0611ce80d1b7f02629c"),
    ]
    classes = [f"{digit} - {name}" for digit, name in enumerate(_DIGITS)]

    def __init__(
        self,
        root: Root,
        train: bool = True,
        transform: Transform = None,
        target_transform: Transform = None,
        download: bool = False,
    ) -> None:
        super().__init__(root, transform=transform, target_transform=target_transform)
        self.train = train
        if download:
            self.download()
        if not self._check_exists():
            names = [name for name, _ in self.resources]
            missing = [name for name in names if not _copies(Path(self.raw_folder, name))]
            raise not_found(where_to_put(missing, Path(self.raw_folder), self.mirrors))
        self.data, self.targets = self._load_data()

    @property
    def raw_folder(self) -> str:
        return str(Path(self.root, type(self).__name__, "raw"))

    @property
    def processed_folder(self) -> str:
        return str(Path(self.root, type(self).__name__, "processed"))

    def download(self) -> None:
        """Fetch the files of both splits that are missing or cut short."""
        folder = Path(self.raw_folder)
        wanted = [(name, md5) for name, md5 in self.resources if not _is_whole(folder / name, md5)]
        for done, (name, md5) in enumerate(wanted):
            advice = where_to_put(dict(wanted[done:]), folder, self.mirrors)
            obtain([mirror + name for mirror in self.mirrors], folder / name, md5, advice)

    def _check_exists(self) -> bool:
        other_split = "t10k" if self.train else "train"
        needed = (name for name, _ in self.resources if not name.startswith(other_split))
        return all(_copies(Path(self.raw_folder, name)) for name in needed)

    def _load_data(self) -> tuple[Tensor, Tensor]:
        start = Path(self.raw_folder, "train" if self.train else "t10k")
        images = read_image_file(f"{start}-images-idx3-ubyte")
        labels = read_label_file(path := f"{start}-labels-idx1-ubyte")
        if len(images) != len(labels):
            cause = f"it has {len(labels):,} labels for the {len(images):,} images"
            raise unreadable(_copies(Path(path))[0], cause)
        return images, labels

    def extra_repr(self) -> str:
        return f"Split: {'Train' if self.train else 'Test'}"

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

    mirrors = ["http://fashion-mnist.s3-website.eu-central-1.amazonaws.com/"]
    resources = [
        ("train-images-idx3-ubyte.gz", "8d4fb7e6c68d591d4c3dfef9ec88bf0d"),
        ("train-labels-idx1-ubyte.gz", "25c81989df183df01b3e8a0aad5dffbe"),
        ("t10k-images-idx3-ubyte.gz", "bef4ecab320f06d8554ea6380940ec79"),
        ("t10k-labels-idx1-ubyte.gz", "bb300cfdad3c16e7a12a480ee83cd310"),
    ]
    classes = [
        *("T-shirt/top", "Trouser", "Pullover", "Dress", "Coat"),
        *("Sandal", "Shirt", "Sneaker", "Bag", "Ankle boot"),
    ]


def read_image_file(path: Root) -> Tensor:
    """The images in an IDX file, of shape (N, height, width)."""
    return from_numpy(_read(Path(path), ndim=3))


def read_label_file(path: Root) -> Tensor:
    """The labels in an IDX file."""
    return from_numpy(_read(Path(path), ndim=1)).long()


def _copies(path: Path) -> list[Path]:
    """Where a file is, unpacked or packed. Some tools put a dot in the name as they unpack it."""
    unpacked = path.name.removesuffix(".gz")
    spellings = (unpacked, unpacked.replace("-idx", ".idx"), f"{unpacked}.gz")
    return list(filter(Path.is_file, map(path.with_name, spellings)))


def _read(path: Path, ndim: int) -> Array:
    """Read the first whole copy. Unpacking that was stopped leaves a cut one beside the archive."""
    *others, last = _copies(path) or [path]
    for copy in others:
        with suppress(RuntimeError):
            return read_idx(copy, ndim)
    return read_idx(last, ndim)


def _is_whole(path: Path, md5: str | None) -> bool:
    if md5 is not None and check_integrity(path, md5):
        return True
    return is_readable(partial(_read, ndim=1 if "labels" in path.name else 3), path)
