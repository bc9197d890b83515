"""Laying images out in a grid, and writing them to a file."""

import os
from typing import IO, Any

import tinygrad_edu as tg
from tinygrad_edu._tensor import Tensor
from tinygrad_edu.compat.vision.transforms.conversion import to_pil_image
from tinygrad_edu.core.messages.errors import require_tensor
from tinygrad_edu.core.messages.missing import explain_missing_names

__all__ = ["make_grid", "save_image"]


def make_grid(
    tensor: Tensor | list[Tensor],
    nrow: int = 8,
    padding: int = 2,
    normalize: bool = False,
    value_range: tuple[float, float] | None = None,
    scale_each: bool = False,
    pad_value: float = 0.0,
) -> Tensor:
    """One picture (3, H, W) of a batch of images (N, C, h, w), with `nrow` of them in each row.

    `normalize` maps `value_range`, or else the least and greatest values, to 0 and 1.

    >>> make_grid(tg.zeros(6, 1, 4, 4), nrow=3, padding=1).shape
    torch.Size([3, 11, 16])
    """
    with tg.no_grad():
        images = tg.stack(tensor) if isinstance(tensor, list) else tensor
        require_tensor(images, "make_grid")
        images = images.detach()[(None,) * (4 - images.ndim)]
        if images.shape[1] == 1:
            images = images.repeat(1, 3, 1, 1)
        if normalize and scale_each:
            images = tg.stack([_stretch(image, value_range) for image in images])
        elif normalize:
            images = _stretch(images, value_range)
        count, channels, height, width = images.shape
        if count == 1:
            return images[0]
        columns = min(nrow, count)
        rows, down, across = -(-count // columns), height + padding, width + padding
        shape = (channels, rows * down + padding, columns * across + padding)
        grid = tg.full(shape, pad_value, dtype=images.dtype)
        for i, image in enumerate(images):
            top, left = i // columns * down + padding, i % columns * across + padding
            grid[:, top : top + height, left : left + width] = image
        return grid


def _stretch(images: Tensor, value_range: tuple[float, float] | None) -> Tensor:
    low, high = value_range or (float(images.min()), float(images.max()))
    return (images.clamp(low, high) - low) / max(high - low, 1e-5)


def save_image(
    tensor: Tensor | list[Tensor],
    fp: str | os.PathLike[str] | IO[bytes],
    format: str | None = None,
    **kwargs: Any,
) -> None:
    """Write images with values from 0 to 1 as one picture. `kwargs` go to `make_grid`."""
    levels = (make_grid(tensor, **kwargs) * 255 + 0.5).clamp(0, 255)
    to_pil_image(levels.byte()).save(fp, format)


explain_missing_names(__name__)
