"""What the data sets share."""

import gzip
import os
import zlib
from collections.abc import Callable, Iterable, Sequence
from io import BufferedIOBase
from pathlib import Path
from typing import Any

from tinygrad_edu.utils.data import Dataset

type Root = str | os.PathLike[str]
type Transform = Callable[[Any], Any] | None

MAX_FILE_BYTES = 2**28  # packed or unpacked; CIFAR-10's archive, the largest, is under 180 MiB
BAD_GZIP = (EOFError, gzip.BadGzipFile, zlib.error)


class VisionDataset(Dataset[Any]):
    """A data set of (image, label) pairs, each passed through a transform as it is taken."""

    classes: list[str]

    def __init__(
        self, root: Root, transform: Transform = None, target_transform: Transform = None
    ) -> None:
        self.root = os.path.expanduser(root)
        self.transform, self.target_transform = transform, target_transform

    @property
    def class_to_idx(self) -> dict[str, int]:
        """The label of each class, by its name."""
        return {name: label for label, name in enumerate(self.classes)}

    def _transformed(self, image: Any, label: Any) -> tuple[Any, Any]:
        return (
            image if self.transform is None else self.transform(image),
            label if self.target_transform is None else self.target_transform(label),
        )

    def __len__(self) -> int:
        raise NotImplementedError

    def __repr__(self) -> str:
        lines = [f"Number of datapoints: {len(self)}", f"Root location: {self.root}"]
        if hasattr(self, "train"):
            lines.append(f"Split: {'Train' if self.train else 'Test'}")
        steps = {"Transform: ": self.transform, "Target transform: ": self.target_transform}
        shown = [
            title + repr(step).replace("\n", "\n" + " " * len(title))
            for title, step in steps.items()
            if step is not None
        ]
        if shown:
            lines.append("\n".join(["StandardTransform", *shown]))
        return "\n    ".join([f"Dataset {type(self).__name__}", *lines])


def read_at_most(file: BufferedIOBase, size: int) -> bytearray:
    """Read in pieces, so that memory goes only to the bytes that are really there."""
    data = bytearray()
    while chunk := file.read(min(size - len(data), 2**20)):
        data += chunk
    return data


def unreadable(path: Path, cause: object) -> RuntimeError:
    return RuntimeError(f"Cannot read {path}: {cause}. Delete it, and download it again.")


def where_to_put(names: Iterable[str], folder: Path, sources: Sequence[str]) -> str:
    """Instructions for fetching files by hand."""
    listed = "".join(f"\n  {name}" for name in names)
    return f"put these files, from {' or '.join(sources)}, in {folder.absolute()}:{listed}"
