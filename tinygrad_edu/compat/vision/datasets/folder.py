"""A data set from a folder of files for each class."""

import os
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

from PIL import Image

from tinygrad_edu.compat.vision.datasets.utils import Root
from tinygrad_edu.compat.vision.datasets.vision import Transform, VisionDataset

IMG_EXTENSIONS = (".jpg", ".jpeg", ".png", ".ppm", ".bmp", ".pgm", ".tif", ".tiff", ".webp")


def has_file_allowed_extension(filename: str, extensions: str | Sequence[str]) -> bool:
    """Whether the name has one of these endings, in small or capital letters."""
    endings = extensions if isinstance(extensions, str) else tuple(extensions)
    return filename.lower().endswith(endings)


def is_image_file(filename: str) -> bool:
    """Whether `ImageFolder` takes a file of this name."""
    return has_file_allowed_extension(filename, IMG_EXTENSIONS)


def default_loader(path: Root) -> Image.Image:
    """An image file, in RGB."""
    try:
        with Image.open(path) as image:
            return image.convert("RGB")
    except OSError as error:
        error.add_note(f"while reading the image {path}")
        raise


pil_loader = default_loader


def find_classes(directory: Root) -> tuple[list[str], dict[str, int]]:
    """The names of the folders in `directory`, in order, and the label of each."""
    folders = (entry.name for entry in os.scandir(directory) if entry.is_dir())
    classes = sorted(filter(_is_content, folders))
    if not classes:
        raise FileNotFoundError(
            f"{directory} has no class folders. Put each class's images in a folder of its own."
        )
    return classes, {name: label for label, name in enumerate(classes)}


def make_dataset(
    directory: Root,
    class_to_idx: dict[str, int] | None = None,
    extensions: str | Sequence[str] | None = None,
    is_valid_file: Callable[[str], bool] | None = None,
    allow_empty: bool = False,
) -> list[tuple[str, int]]:
    """The path and the label of each file in the folders of these classes."""
    directory = os.path.expanduser(directory)
    if class_to_idx is None:
        _, class_to_idx = find_classes(directory)
    if not class_to_idx:
        raise ValueError("`class_to_idx` is empty, so there is no class to look for.")
    if (extensions is None) == (is_valid_file is None):
        raise ValueError("Say which files to take with one of `extensions` and `is_valid_file`.")
    if extensions is not None:
        is_valid_file = partial(has_file_allowed_extension, extensions=extensions)
    samples = []
    for name in sorted(class_to_idx):
        paths = list(filter(is_valid_file, _files(os.path.join(directory, name))))
        if not paths and not allow_empty:
            hint = f" A name must end in one of {extensions}." if extensions else ""
            raise FileNotFoundError(
                f"Found no valid file for the class {name!r} in {directory}.{hint}"
            )
        samples += [(path, class_to_idx[name]) for path in paths]
    return samples


class DatasetFolder(VisionDataset):
    """Files in ``root/cat/``, ``root/dog/`` and so on, labelled by the order of those names.

    For another layout, a subclass replaces `find_classes` or `make_dataset`.
    """

    def __init__(
        self,
        root: Root,
        loader: Callable[[str], Any],
        extensions: Sequence[str] | None = None,
        transform: Transform = None,
        target_transform: Transform = None,
        is_valid_file: Callable[[str], bool] | None = None,
        allow_empty: bool = False,
    ) -> None:
        super().__init__(root, transform=transform, target_transform=target_transform)
        self.loader, self.extensions = loader, extensions
        self.classes, self.class_to_idx = self.find_classes(self.root)
        self.samples = self.make_dataset(
            self.root,
            class_to_idx=self.class_to_idx,
            extensions=extensions,
            is_valid_file=is_valid_file,
            allow_empty=allow_empty,
        )
        self.targets = [sample[1] for sample in self.samples]

    def find_classes(self, directory: Root) -> tuple[list[str], dict[str, int]]:
        """The names of the classes, and the label of each."""
        return find_classes(directory)

    make_dataset = staticmethod(make_dataset)

    def __len__(self) -> int:
        return len(self.samples)

    def __getitem__(self, index: int) -> tuple[Any, Any]:
        path, label = self.samples[index]
        return self._transformed(self.loader(path), label)


class ImageFolder(DatasetFolder):
    """Images in ``root/cat/``, ``root/dog/`` and so on, labelled by the order of those names."""

    def __init__(
        self,
        root: Root,
        transform: Transform = None,
        target_transform: Transform = None,
        loader: Callable[[str], Any] = default_loader,
        is_valid_file: Callable[[str], bool] | None = None,
        allow_empty: bool = False,
    ) -> None:
        extensions = IMG_EXTENSIONS if is_valid_file is None else None
        super().__init__(
            root, loader, extensions, transform, target_transform, is_valid_file, allow_empty
        )
        self.imgs = self.samples


def _is_content(name: str) -> bool:
    """False for what Jupyter and macOS leave behind, which would shift every label by one."""
    return not name.startswith("._") and name not in (".ipynb_checkpoints", "__MACOSX")


def _files(top: str) -> Iterator[str]:
    for folder, _, names in sorted(os.walk(top, followlinks=True)):
        if all(map(_is_content, os.path.relpath(folder, top).split(os.sep))):
            yield from (os.path.join(folder, name) for name in sorted(names) if _is_content(name))
