"""Cropping, padding, flipping and resizing."""

from collections.abc import Sequence
from enum import Enum
from functools import lru_cache
from typing import Any

import numpy as np
from PIL import Image

import tinygrad_edu as tg
from tinygrad_edu._tensor import Tensor
from tinygrad_edu.compat.vision.transforms.conversion import Picture, size_of
from tinygrad_edu.core.base import Array

type Sizes = int | Sequence[int]
type Fill = float | Sequence[float] | None


class InterpolationMode(Enum):
    """How to find the colour between pixels."""

    NEAREST = "nearest"
    BILINEAR = "bilinear"
    BICUBIC = "bicubic"
    BOX = "box"
    HAMMING = "hamming"
    LANCZOS = "lanczos"


type Interpolation = InterpolationMode | int | str


def pillow_filter(interpolation: Interpolation) -> Image.Resampling:
    """Scripts give one of torchvision's modes, its name, or Pillow's own number."""
    if isinstance(interpolation, InterpolationMode | str):
        return Image.Resampling[InterpolationMode(interpolation).name]
    return Image.Resampling(interpolation)


def pillow_colour(img: Image.Image, fill: Fill) -> Any:
    levels = np.broadcast_to(fill or 0, len(img.getbands()))
    return float(levels[0]) if img.mode == "F" else tuple(levels.astype(int).tolist())


def pair(size: Sizes) -> tuple[int, int]:
    """(height, width), from both or from one number."""
    sizes = np.ravel(size).astype(int).tolist()
    if len(sizes) not in (1, 2):
        raise ValueError(f"A size is one number or (height, width), not {size}.")
    return sizes[0], sizes[-1]


def hflip(img: Picture) -> Picture:
    """Swap left and right."""
    return img.transpose(Image.Transpose.FLIP_LEFT_RIGHT) if is_pillow(img) else img.flip(-1)


def vflip(img: Picture) -> Picture:
    """Swap top and bottom."""
    return img.transpose(Image.Transpose.FLIP_TOP_BOTTOM) if is_pillow(img) else img.flip(-2)


def is_pillow(img: Picture) -> bool:
    size_of(img)  # raises for what is no picture at all
    return isinstance(img, Image.Image)


def pad(img: Picture, padding: Sizes, fill: Fill = 0, padding_mode: str = "constant") -> Picture:
    """Add a border: one width, (sides, top and bottom), or (left, top, right, bottom)."""
    widths = np.ravel(padding).tolist()
    if len(widths) not in (1, 2, 4):
        raise ValueError(f"padding must be 1, 2 or 4 numbers, not {padding}.")
    if padding_mode not in ("constant", "edge", "reflect", "symmetric"):
        raise ValueError(f"padding_mode is constant, edge, reflect or symmetric: {padding_mode!r}.")
    left, top, right, bottom = widths * (4 // len(widths))
    height, width = size_of(img)
    if min(widths) < 0:
        rows, columns = height + min(top, 0) + min(bottom, 0), width + min(left, 0) + min(right, 0)
        inner = crop(img, max(-top, 0), max(-left, 0), rows, columns)
        return pad(inner, [max(x, 0) for x in (left, top, right, bottom)], fill, padding_mode)
    new_height, new_width = top + height + bottom, left + width + right
    mode: Any = padding_mode
    if is_pillow(img):
        padded = img.crop((-left, -top, width + right, height + bottom))  # keeps the palette
        if padding_mode == "constant":
            padded.paste(pillow_colour(img, fill), (0, 0, new_width, new_height))
            padded.paste(img, (left, top))
        else:
            borders = (top, bottom), (left, right)
            # Band by band, since Pillow would take any three for RGB and convert them.
            bands = [Image.fromarray(np.pad(band, borders, mode)) for band in img.split()]
            padded.paste(bands[0] if len(bands) == 1 else Image.merge(img.mode, bands))
        return padded
    if padding_mode == "constant":
        padded = tg.full((*img.shape[:-2], new_height, new_width), fill or 0, dtype=img.dtype)  # type: ignore[arg-type]
        padded[..., top : top + height, left : left + width] = img
        return padded
    down, across = np.arange(height), np.arange(width)
    return _pick(img, np.pad(down, (top, bottom), mode), np.pad(across, (left, right), mode))


def _pick(img: Tensor, rows: Array, columns: Array) -> Tensor:
    return img.index_select(-2, tg.tensor(rows)).index_select(-1, tg.tensor(columns))


def crop(img: Picture, top: int, left: int, height: int, width: int) -> Picture:
    """Cut out a rectangle. What lies outside the image is black."""
    if is_pillow(img):
        return img.crop((left, top, left + width, top + height))
    beyond = [-left, -top, left + width - img.shape[-1], top + height - img.shape[-2]]
    if max(beyond) > 0:
        img, top, left = pad(img, [max(x, 0) for x in beyond]), max(top, 0), max(left, 0)
    return img[..., top : top + height, left : left + width]


def center_crop(img: Picture, output_size: Sizes) -> Picture:
    """Cut out the middle."""
    wanted = pair(output_size)
    spare = (has - keep for has, keep in zip(size_of(img), wanted, strict=True))
    top, left = (round(extra / 2) if extra >= 0 else -(-extra // 2) for extra in spare)
    return crop(img, top, left, *wanted)


def resize(
    img: Picture,
    size: Sizes,
    interpolation: Interpolation = InterpolationMode.BILINEAR,
    max_size: int | None = None,
    antialias: bool | None = True,
) -> Picture:
    """Scale to (height, width), or so that the shorter side is `size` and the longer ≤ max_size."""
    old, (height, width) = size_of(img), pair(size)
    if max_size is not None and (np.size(size) != 1 or max_size <= height):
        raise ValueError(f"max_size={max_size} goes only with one smaller size, not with {size}.")
    if np.size(size) == 1:
        short, long = height, int(height * max(old) / min(old))
        if max_size is not None and long > max_size:
            short, long = int(max_size * short / long), max_size
        height, width = (short, long) if old[0] < old[1] else (long, short)
    resample = pillow_filter(interpolation)
    if is_pillow(img):
        return img.resize((width, height), resample)
    if (height, width) == old:
        return img
    batch = (img if img.is_floating_point() else img.float()).reshape(-1, 1, *old)
    if antialias and resample != Image.Resampling.NEAREST:
        down, across = _weights(old[0], height, resample), _weights(old[1], width, resample)
        batch = tg.tensor(down, dtype=batch.dtype) @ batch @ tg.tensor(across.T, dtype=batch.dtype)
    else:
        batch = tg.nn.functional.interpolate(batch, (height, width), mode=resample.name.lower())
    return in_dtype_of(img, batch.reshape(*img.shape[:-2], height, width))


@lru_cache(maxsize=32)
def _weights(old: int, new: int, resample: Image.Resampling) -> Array:
    """Resizing is linear, so its matrix is what it makes of the identity."""
    return np.asarray(Image.fromarray(np.eye(old, dtype=np.float32)).resize((old, new), resample))


def in_dtype_of(original: Tensor, result: Tensor) -> Tensor:
    if original.is_floating_point():
        return result
    return (result.clamp(0, 255) if original.dtype is tg.uint8 else result).round().to(original)


def resized_crop(
    img: Picture,
    top: int,
    left: int,
    height: int,
    width: int,
    size: Sizes,
    interpolation: Interpolation = InterpolationMode.BILINEAR,
    antialias: bool | None = True,
) -> Picture:
    """Cut out a rectangle, and scale it."""
    return resize(crop(img, top, left, height, width), size, interpolation, antialias=antialias)
