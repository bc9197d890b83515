"""Mixing each image of a batch with the one before it, and their labels in the same shares."""

import math
from typing import Any

import tinygrad_edu as tg
from tinygrad_edu._tensor import Tensor
from tinygrad_edu.compat.vision.transforms.augmentation import up_to
from tinygrad_edu.compat.vision.transforms.fixed import Transform


class MixUp(Transform):
    """Blend whole images, by a share drawn from Beta(alpha, alpha). It takes (images, labels)."""

    _shown = "alpha num_classes"

    def __init__(self, *, alpha: float = 1.0, num_classes: int | None = None) -> None:
        self.alpha, self.num_classes = float(alpha), num_classes

    def forward(self, *batch: Any) -> tuple[Tensor, Tensor]:
        images, labels = batch[0] if len(batch) == 1 else batch
        if (
            not isinstance(labels, Tensor)
            or images.ndim != 4
            or images.shape[:1] != labels.shape[:1]
        ):
            raise ValueError(
                f"{type(self).__name__} takes a batch of images (N, C, H, W) and its N labels. "
                "Apply it to what the DataLoader gives, not in the data set's `transform`."
            )
        if labels.ndim == 1:
            if self.num_classes is None:
                raise ValueError("Give `num_classes`, so that each label can become a row.")
            labels = tg.nn.functional.one_hot(labels, self.num_classes)
        share = float(tg.distributions.Beta(self.alpha, self.alpha).sample())
        images, share = self._mix(images, share)
        return images, share * labels + (1 - share) * labels.roll(1, 0)

    def _mix(self, images: Tensor, share: float) -> tuple[Tensor, float]:
        if not images.is_floating_point():
            raise RuntimeError(f"MixUp blends floats, not {images.dtype}. Put `ToDtype` first.")
        return share * images + (1 - share) * images.roll(1, 0), share


class CutMix(MixUp):
    """Paste in a rectangle of the other image. The labels mix by area."""

    def _mix(self, images: Tensor, share: float) -> tuple[Tensor, float]:
        def span(size: int) -> slice:
            middle, reach = up_to(size - 1), int(math.sqrt(1 - share) / 2 * size)
            return slice(max(middle - reach, 0), middle + reach)

        columns, rows, mixed = span(images.shape[-1]), span(images.shape[-2]), images.clone()
        mixed[..., rows, columns] = patch = images.roll(1, 0)[..., rows, columns]
        return mixed, 1 - patch.numel() / images.numel()
