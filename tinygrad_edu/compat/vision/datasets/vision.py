"""What the data sets share."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from tinygrad_edu.compat.vision.datasets.utils import Root
from tinygrad_edu.utils.data import Dataset

type Transform = Callable[[Any], Any] | None


class StandardTransform:
    """One transform for the image and another for the label, as a transform of the pair."""

    def __init__(self, transform: Transform = None, target_transform: Transform = None) -> None:
        self.transform, self.target_transform = transform, target_transform

    def __call__(self, input: Any, target: Any) -> tuple[Any, Any]:
        return (
            input if self.transform is None else self.transform(input),
            target if self.target_transform is None else self.target_transform(target),
        )

    def __repr__(self) -> str:
        steps = {"Transform: ": self.transform, "Target transform: ": self.target_transform}
        shown = [
            title + repr(step).replace("\n", "\n" + " " * len(title))
            for title, step in steps.items()
            if step is not None
        ]
        return "\n".join([type(self).__name__, *shown])


class _LabelsByName:
    """The label of each of the `classes`. Unlike a property, it gives way to one that is set."""

    def __get__(self, data: Any, owner: type) -> Any:
        if data is None:
            return self
        return {name: label for label, name in enumerate(data.classes)}


class VisionDataset[T = Any](Dataset[T]):
    """A data set of (image, label) pairs, each passed through a transform as it is taken."""

    classes: list[str]
    class_to_idx: Any = _LabelsByName()
    transforms: Callable[[Any, Any], Any] | None = None

    def __init__(
        self,
        root: Root | None = None,
        transforms: Callable[[Any, Any], Any] | None = None,
        transform: Transform = None,
        target_transform: Transform = None,
    ) -> None:
        self.root: Any = root.expanduser() if isinstance(root, Path) else root
        if isinstance(root, str):
            self.root = os.path.expanduser(root)
        self.transform, self.target_transform = transform, target_transform
        if transform is not None or target_transform is not None:
            if transforms is not None:
                raise ValueError(
                    "Pass `transforms`, which takes the image and the label together, or "
                    "`transform` and `target_transform`, but not both kinds."
                )
            transforms = StandardTransform(transform, target_transform)
        self.transforms = transforms

    def _transformed(self, image: Any, label: Any) -> tuple[Any, Any]:
        # Not `self.transforms`, since scripts set `transform` on a data set that they have made.
        return StandardTransform(self.transform, self.target_transform)(image, label)

    def __len__(self) -> int:
        raise NotImplementedError

    def extra_repr(self) -> str:
        """More lines to show when the data set is printed."""
        return ""

    def __repr__(self) -> str:
        lines = [f"Dataset {type(self).__name__}", f"Number of datapoints: {len(self)}"]
        lines += [] if self.root is None else [f"Root location: {self.root}"]
        lines += self.extra_repr().splitlines()
        lines += [] if self.transforms is None else [repr(self.transforms)]
        return "\n    ".join(lines)
