"""CIFAR-10, from the archive of pickles that its authors publish."""

import gzip
import io
import tarfile
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from tinygrad_edu.compat.vision.datasets.utils import (
    BAD_GZIP,
    MAX_FILE_BYTES,
    Root,
    is_readable,
    not_found,
    obtain,
    read_at_most,
    unreadable,
    where_to_put,
)
from tinygrad_edu.compat.vision.datasets.vision import Transform, VisionDataset
from tinygrad_edu.core.base import Array
from tinygrad_edu.serialization.atomic import replacing
from tinygrad_edu.serialization.container import Unreadable
from tinygrad_edu.serialization.pickles import plain_name, read_pickle
from tinygrad_edu.serialization.structure import NeedsPickle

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
    train_list = [
        ["data_batch_1", "c99cafc152244af753f735de768cd75f"],
        ["data_batch_2", "d4bba439e000b95fd0a9bffe97cbabec"],
        ["data_batch_3", "54ebc095f3ab1f0389bbae665268c751"],
        ["data_batch_4", "634d18415352ddfa80567beed471001a"],
        ["data_batch_5", "482c414d41f54cd18b22e5b47cb7c3cb"],
    ]
    test_list = [["test_batch", "40351d587109b95175f43aff81a1287e"]]
    meta = dict(filename="batches.meta", key="label_names", md5="5ff9c542aee3614f3951f8cda6e48888")
    classes = [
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
        super().__init__(root, transform=transform, target_transform=target_transform)
        self.train = train
        if download:
            self.download()
        paths = [self._path(name) for name, _ in (self.train_list if train else self.test_list)]
        if not all(map(Path.exists, paths)):
            if not Path(self.root, self.filename).exists():
                raise not_found(where_to_put([self.filename], Path(self.root), [self.url]))
            self._extract(Path(self.root, self.filename))
        batches = [read_batch(path) for path in paths]
        self.data = np.concatenate([images for images, _ in batches]).transpose(0, 2, 3, 1)
        self.targets = [label for _, labels in batches for label in labels]
        self._load_meta()

    def download(self) -> None:
        """Unpack the archive if a batch is missing or cut short, and first fetch it if it is."""
        archive = Path(self.root, self.filename)
        if not self._check_integrity() and not is_readable(self._extract, archive):
            advice = where_to_put([self.filename], archive.parent, [self.url])
            obtain([self.url], archive, self.tgz_md5, advice)
            self._extract(archive)

    def _check_integrity(self) -> bool:
        paths = [self._path(name) for name, _ in self.train_list + self.test_list]
        paths += filter(Path.exists, [self._path(self.meta["filename"])])
        return all(is_readable(_read_dict, path) for path in paths)

    def _load_meta(self) -> None:
        path, key = self._path(self.meta["filename"]), self.meta["key"]
        # The batches alone will do, as long as the classes are CIFAR-10's.
        if path.exists() or self.meta != CIFAR10.meta:
            names = _read_dict(path).get(key)
            if type(names) is not list:
                raise unreadable(path, f"it has no list of `{key}`")
            self.classes = list(map(_as_text, names))

    def _path(self, name: str) -> Path:
        return Path(self.root, self.base_folder, name)

    def _extract(self, archive: Path) -> None:
        names = [name for name, _ in self.train_list + self.test_list]
        _extract(archive, self.base_folder, [*names, self.meta["filename"]])

    def extra_repr(self) -> str:
        return f"Split: {'Train' if self.train else 'Test'}"

    def __len__(self) -> int:
        return len(self.data)

    def __getitem__(self, index: int) -> tuple[Any, Any]:
        return self._transformed(Image.fromarray(self.data[index]), self.targets[index])


class CIFAR100(CIFAR10):
    """The same kind of photographs in 100 classes. The files live in ``root/cifar-100-python``."""

    base_folder = "cifar-100-python"
    filename = "cifar-100-python.tar.gz"
    url = f"https://www.cs.toronto.edu/~kriz/{filename}"
    tgz_md5 = "eb9058c3a382ffc7106e4002c42a8d85"
    train_list = [["train", "16019d7e3df5f24257cddd939b257f8d"]]
    test_list = [["test", "f0ef6b0ae62326f3e7ffdfab6717acfc"]]
    meta = dict(filename="meta", key="fine_label_names", md5="7973b15100ade9c7d40fb424638fde48")


def read_batch(path: Path) -> tuple[Array, list[int]]:
    """The images, of shape (N, 3, 32, 32), and the labels in one file."""
    batch = _read_dict(path)
    images, labels = batch.get("data"), batch.get("labels", batch.get("fine_labels"))
    if not isinstance(images, np.ndarray) or images.dtype != np.uint8:
        raise unreadable(path, "its images are not a NumPy array of uint8")
    if type(labels) is not list or not all(type(n) is int and n >= 0 for n in labels):
        raise unreadable(path, "its labels are not a list of numbers from 0 up")
    if images.shape != (len(labels), 3 * 32 * 32):
        raise unreadable(path, f"it has {len(labels)} labels, and images of shape {images.shape}")
    return images.reshape(-1, 3, 32, 32), labels


def _read_dict(path: Path) -> dict[Any, Any]:
    if path.stat().st_size > MAX_FILE_BYTES:
        raise unreadable(path, f"it is larger than the limit of {MAX_FILE_BYTES:,} bytes")
    try:
        contents = read_pickle(io.BytesIO(path.read_bytes()), plain_name)
        return {_as_text(key): value for key, value in contents.items()}
    except NeedsPickle as found:
        raise unreadable(path, f"it holds a {found}, which data has no use for") from None
    except (ValueError, Unreadable) as error:
        raise unreadable(path, f"{error!s:.200}".rstrip(".")) from None
    except TypeError, LookupError, AttributeError, OverflowError:
        raise unreadable(path, "it is not a pickle of a dict") from None


def _as_text(name: Any) -> Any:
    return name.decode("latin-1") if isinstance(name, bytes) else name


def _extract(archive: Path, folder: str, names: list[str]) -> None:
    """Copy out the files that we know by name. No path in the archive decides where one goes."""
    try:
        # Unpacked as a whole first: tarfile would ask a stream for any size that a header claims.
        with gzip.open(archive) as packed:
            data = read_at_most(packed, MAX_FILE_BYTES + 1)
        if len(data) > MAX_FILE_BYTES:
            raise ValueError(f"it unpacks past the limit of {MAX_FILE_BYTES:,} bytes")
        with tarfile.open(fileobj=io.BytesIO(data), mode="r:") as tar:
            members = {name: tar.getmember(f"{folder}/{name}") for name in names}
    except KeyError as error:
        raise unreadable(archive, error.args[0]) from None
    except _BAD_ARCHIVE as error:
        raise unreadable(archive, error) from None
    (archive.parent / folder).mkdir(parents=True, exist_ok=True)
    for name, member in members.items():
        with replacing(archive.parent / folder / name) as file:
            file.write(data[member.offset_data : member.offset_data + member.size])
