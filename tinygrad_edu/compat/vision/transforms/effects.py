"""Blurring and sharpening, and the effects that give each level of brightness a new one."""

from collections.abc import Sequence

import numpy as np
from PIL import ImageEnhance, ImageOps

import tinygrad_edu as tg
from tinygrad_edu.compat.vision.transforms.colour import away_from, white_of
from tinygrad_edu.compat.vision.transforms.conversion import (
    Picture,
    convert_image_dtype,
    pil_to_tensor,
    size_of,
    to_pil_image,
)
from tinygrad_edu.compat.vision.transforms.geometry import Sizes, in_dtype_of, is_pillow, pad, pair
from tinygrad_edu.core.base import Array


def invert(img: Picture) -> Picture:
    """The negative."""
    return ImageOps.invert(img) if is_pillow(img) else white_of(img) - img


def solarize(img: Picture, threshold: float) -> Picture:
    """Invert the levels from `threshold` up."""
    if threshold > white_of(img):
        raise TypeError(f"The threshold {threshold} is over this image's white, {white_of(img)}.")
    if is_pillow(img):
        return ImageOps.solarize(img, threshold)  # type: ignore[arg-type]
    return invert(img).where(img >= threshold, img)


def posterize(img: Picture, bits: int) -> Picture:
    """Keep only so many bits of each level."""
    if not 0 <= bits <= 8:
        raise ValueError(f"bits goes from 0 to 8, but is {bits}.")
    if is_pillow(img):
        return ImageOps.posterize(img, bits)
    if img.is_floating_point():
        return (img * 2**bits).floor().clamp(0, 2**bits - 1) / 2**bits if bits < 8 else img
    return img & (256 - 2 ** (8 - bits))


def autocontrast(img: Picture) -> Picture:
    """Stretch each channel to reach from black to white."""
    if is_pillow(img):
        return ImageOps.autocontrast(img)
    low, high = img.amin((-2, -1), keepdim=True), img.amax((-2, -1), keepdim=True)
    stretch = white_of(img) / (high - low).where(high > low, 1)
    return ((img - low) * stretch).clamp(0, white_of(img)).to(img).where(high > low, img)


def equalize(img: Picture) -> Picture:
    """Spread the levels of each channel, so that they are all about as common."""
    if is_pillow(img):
        return ImageOps.equalize(img)
    channels = convert_image_dtype(img, tg.uint8).reshape(-1, *size_of(img))
    spread = tg.cat([pil_to_tensor(equalize(to_pil_image(channel))) for channel in channels])
    return convert_image_dtype(spread.reshape(img.shape), img.dtype)


def adjust_sharpness(img: Picture, sharpness_factor: float) -> Picture:
    """Move away from a slightly blurred copy by this factor."""
    if is_pillow(img):
        return ImageEnhance.Sharpness(img).enhance(sharpness_factor)
    blurred = img.clone()
    if min(size_of(img)) > 2:
        blurred[..., 1:-1, 1:-1] = _filter(img, np.array([[1, 1, 1], [1, 5, 1], [1, 1, 1]]))
    return away_from(blurred, img, sharpness_factor)


def gaussian_blur(
    img: Picture, kernel_size: Sizes, sigma: float | Sequence[float] | None = None
) -> Picture:
    """Average each pixel with its neighbours. The size and `sigma` are (across, down), or one."""
    if is_pillow(img):
        return to_pil_image(gaussian_blur(pil_to_tensor(img), kernel_size, sigma), img.mode)
    sizes = np.array(pair(kernel_size))
    spreads = np.broadcast_to(0.15 * sizes + 0.35 if sigma is None else sigma, 2)
    if not ((sizes > 0) & (sizes % 2 == 1) & (spreads > 0)).all():
        raise ValueError(f"kernel_size must be odd and sigma positive: {kernel_size}, {sigma}.")
    across, down = ((np.arange(sizes[i]) - sizes[i] // 2) / spreads[i] for i in (0, 1))
    bell = np.exp(-(across**2 + down[:, None] ** 2) / 2)
    return _filter(pad(img, (sizes // 2).tolist(), padding_mode="reflect"), bell)


def _filter(img: Picture, weights: Array) -> Picture:
    """The weighted mean of each whole window."""
    planes = (img if img.is_floating_point() else img.float()).reshape(-1, 1, *size_of(img))
    means = tg.conv2d(planes, tg.tensor(weights / weights.sum(), dtype=planes.dtype)[None, None])
    return in_dtype_of(img, means.reshape(*img.shape[:-2], *size_of(means)))
