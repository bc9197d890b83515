"""A data set from a folder of images for each class."""

import os
from collections.abc import Callable, Iterator
from typing import Any

from PIL import Image

from tinygrad_edu.compat.vision.datasets.base import Root, Transform, VisionDataset

IMG_EXTENSIONS = (".jpg", ".jpeg", ".png", ".ppm", ".bmp", ".pgm", ".tif", ".tiff", ".webp")


def default_loader(path: str) -> Image.Image:
    """An image file, in RGB."""
    try:
        with Image.open(path) as image:
            return image.convert("RGB")
    except OSError as error:
        error.add_note(f"while reading the image {path}")
        raise


class ImageFolder(VisionDataset):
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
        super().__init__(root, transform, target_transform)
        self.loader = loader
        is_image = is_valid_file or (lambda path: path.lower().endswith(IMG_EXTENSIONS))
        folders = (entry.name for entry in os.scandir(self.root) if entry.is_dir())
        self.classes = sorted(filter(_is_content, folders))
        if not self.classes:
            raise FileNotFoundError(
                f"{self.root} has no class folders. Put each class's images in a folder of its own."
            )
        self.samples: list[tuple[str, int]] = []
        for label, name in enumerate(self.classes):
            paths = list(filter(is_image, _files(os.path.join(self.root, name))))
            if not paths and not allow_empty:
                raise FileNotFoundError(
                    f"Found no valid file for the class {name!r} in {self.root}. By default an "
                    f"image's name ends in one of {', '.join(IMG_EXTENSIONS)}."
                )
            self.samples += [(path, label) for path in paths]
        self.imgs = self.samples
        self.targets = [label for _, label in self.samples]

    def __len__(self) -> int:
        return len(self.samples)

    def __getitem__(self, index: int) -> tuple[Any, Any]:
        path, label = self.samples[index]
        return self._transformed(self.loader(path), label)


def _is_content(name: str) -> bool:
    """False for what Jupyter and macOS leave behind, which would shift every label by one."""
    return not name.startswith("._") and name not in (".ipynb_checkpoints", "__MACOSX")


def _files(top: str) -> Iterator[str]:
    for folder, _, names in sorted(os.walk(top, followlinks=True)):
        if all(map(_is_content, os.path.relpath(folder, top).split(os.sep))):
            yield from (os.path.join(folder, name) for name in sorted(names) if _is_content(name))
