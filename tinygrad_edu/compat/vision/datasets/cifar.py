"""CIFAR-10, from the archive of pickles that its authors publish."""

import gzip
import io
import tarfile
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from tinygrad_edu.compat.vision.datasets.base import (
    BAD_GZIP,
    MAX_FILE_BYTES,
    Root,
    Transform,
    VisionDataset,
    read_at_most,
    unreadable,
)
from tinygrad_edu.compat.vision.datasets.download import obtain
from tinygrad_edu.compat.vision.datasets.pickles import array_of_bytes, read_pickle
from tinygrad_edu.core.base import Array
from tinygrad_edu.serialization.atomic import replacing

_TRAIN_BATCHES = [f"data_batch_{number}" for number in range(1, 6)]
_MEMBERS = [*_TRAIN_BATCHES, "test_batch", "batches.meta"]
_BAD_ARCHIVE = (*BAD_GZIP, tarfile.TarError, ValueError, OverflowError, RecursionError)


class CIFAR10(VisionDataset):
    """Photographs of 32 × 32 pixels in ten classes, by Alex Krizhevsky, Vinod Nair and G. Hinton.

    The files live in ``root/cifar-10-batches-py``. `data` is an array of shape (N, 32, 32, 3), and
    `targets` a list.
    """

    base_folder = "cifar-10-batches-py"
    filename = "cifar-10-python.tar.gz"
    url = f"https://www.cs.toronto.edu/~kriz/{filename}"
    tgz_md5 = "c58f30108f718f92721af3b95e74349a"
    classes = [  # noqa: RUF012
        *("airplane", "automobile", "bird", "cat", "deer"),
        *("dog", "frog", "horse", "ship", "truck"),
    ]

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
        folder, archive = Path(self.root, self.base_folder), Path(self.root, self.filename)
        paths = [folder / name for name in (_TRAIN_BATCHES if train else ["test_batch"])]
        if not all(map(Path.exists, paths)):
            if not archive.exists():
                mirror = self.url.removesuffix(self.filename)
                obtain({self.filename: self.tgz_md5}, archive.parent, [mirror], download)
            _extract(archive, folder)
        batches = [read_batch(path) for path in paths]
        self.data = np.concatenate([images for images, _ in batches]).transpose(0, 2, 3, 1)
        self.targets = [label for _, labels in batches for label in labels]

    def __len__(self) -> int:
        return len(self.data)

    def __getitem__(self, index: int) -> tuple[Any, Any]:
        return self._transformed(Image.fromarray(self.data[index]), self.targets[index])


def read_batch(path: Path) -> tuple[Array, list[int]]:
    """The images, of shape (N, 3, 32, 32), and the labels in one file."""
    if path.stat().st_size > MAX_FILE_BYTES:
        raise unreadable(path, f"it is larger than the limit of {MAX_FILE_BYTES:,} bytes")
    try:
        batch = read_pickle(path.read_bytes())
        images, labels = array_of_bytes(batch["data"]), batch["labels"]
        if type(labels) is not list or not all(type(n) is int and 0 <= n < 10 for n in labels):
            raise ValueError("its labels are not a list of numbers from 0 to 9")
        if images.shape != (len(labels), 3 * 32 * 32):
            raise ValueError(f"it has {len(labels)} labels, and images of shape {images.shape}")
    except ValueError as error:
        raise unreadable(path, f"{error!s:.200}") from None
    except TypeError, LookupError, AttributeError, OverflowError:
        raise unreadable(path, "it is not a pickle of a dict with `data` and `labels`") from None
    return images.reshape(-1, 3, 32, 32), labels


def _extract(archive: Path, folder: Path) -> None:
    """Copy out the files that we know by name. No path in the archive decides where one goes."""
    try:
        # Unpacked as a whole first: tarfile would ask a stream for any size that a header claims.
        with gzip.open(archive) as packed:
            data = read_at_most(packed, MAX_FILE_BYTES + 1)
        if len(data) > MAX_FILE_BYTES:
            raise ValueError(f"it unpacks past the limit of {MAX_FILE_BYTES:,} bytes")
        with tarfile.open(fileobj=io.BytesIO(data), mode="r:") as tar:
            members = {name: tar.getmember(f"{folder.name}/{name}") for name in _MEMBERS}
    except KeyError as error:
        raise unreadable(archive, error.args[0]) from None
    except _BAD_ARCHIVE as error:
        raise unreadable(archive, error) from None
    folder.mkdir(exist_ok=True)
    for name, member in members.items():
        with replacing(folder / name) as file:
            file.write(data[member.offset_data : member.offset_data + member.size])
