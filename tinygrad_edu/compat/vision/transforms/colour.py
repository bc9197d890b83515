"""Changing brightness, contrast, saturation and hue. A factor of 1 changes nothing."""

from PIL import Image, ImageEnhance

import tinygrad_edu as tg
from tinygrad_edu._tensor import Tensor
from tinygrad_edu.compat.vision.transforms.conversion import Picture, convert_image_dtype
from tinygrad_edu.compat.vision.transforms.geometry import is_pillow


def rgb_to_grayscale(img: Picture, num_output_channels: int = 1) -> Picture:
    """The brightness that the eye sees, in one channel or in three equal ones."""
    if num_output_channels not in (1, 3):
        raise ValueError(f"num_output_channels must be 1 or 3, not {num_output_channels}.")
    if is_pillow(img):
        return img.convert("L").convert("L" if num_output_channels == 1 else "RGB")
    if channels_of(img) == 3:
        red, green, blue = img.split(1, dim=-3)
        img = (0.2989 * red + 0.587 * green + 0.114 * blue).to(img)
    return img.expand(*img.shape[:-3], num_output_channels, -1, -1).clone()


def channels_of(img: Picture) -> int:
    if is_pillow(img):
        return len(img.getbands())
    if img.ndim < 3 or img.shape[-3] not in (1, 3):
        raise TypeError(f"Expected an image of shape (1 or 3, H, W), not {list(img.shape)}.")
    return int(img.shape[-3])


def adjust_brightness(img: Picture, brightness_factor: float) -> Picture:
    """Move away from black by this factor."""
    if is_pillow(img):
        return ImageEnhance.Brightness(img).enhance(brightness_factor)
    return away_from(0, img, brightness_factor)


def adjust_contrast(img: Picture, contrast_factor: float) -> Picture:
    """Move away from the mean grey by this factor."""
    if is_pillow(img):
        return ImageEnhance.Contrast(img).enhance(contrast_factor)
    mean = (rgb_to_grayscale(img) * 1.0).mean((-3, -2, -1), keepdim=True)
    return away_from(mean, img, contrast_factor)


def adjust_saturation(img: Picture, saturation_factor: float) -> Picture:
    """Move each pixel away from its own grey by this factor."""
    if is_pillow(img):
        return ImageEnhance.Color(img).enhance(saturation_factor)
    grey = rgb_to_grayscale(img)
    return grey if channels_of(img) == 1 else away_from(grey, img, saturation_factor)


def white_of(img: Picture) -> int:
    return 1 if not is_pillow(img) and img.is_floating_point() else 255


def away_from(base: Tensor | float, img: Tensor, factor: float) -> Tensor:
    if factor < 0:
        raise ValueError(f"The factor must not be negative, but is {factor}.")
    return (factor * img + (1.0 - factor) * base).clamp(0, white_of(img)).to(img)


def adjust_hue(img: Picture, hue_factor: float) -> Picture:
    """Turn each colour round the colour wheel, by between −0.5 and 0.5 of a turn."""
    if not -0.5 <= hue_factor <= 0.5:
        raise ValueError(f"hue_factor must lie between -0.5 and 0.5, but is {hue_factor}.")
    if channels_of(img) == 1:
        return img
    if is_pillow(img):
        hue, *others = img.convert("HSV").split()
        turned = hue.point([(level + int(hue_factor * 255)) % 256 for level in range(256)])
        return Image.merge("HSV", (turned, *others)).convert(img.mode)
    rgb = img if img.is_floating_point() else convert_image_dtype(img)
    red, green, blue = rgb.split(1, dim=-3)
    top = rgb.amax(-3, keepdim=True)
    spread = top - rgb.amin(-3, keepdim=True)
    # The wheel has six sixths: red lies at 0, green at 2 and blue at 4.
    from_green_or_blue = tg.where(top == green, 2 * spread + blue - red, 4 * spread + red - green)
    sixths = tg.where(top == red, green - blue, from_green_or_blue) / spread.clamp(min=1e-12)
    past = (sixths + 6 * hue_factor + tg.tensor([5, 3, 1]).reshape(3, 1, 1)) % 6
    return convert_image_dtype(top - spread * past.minimum(4 - past).clamp(0, 1), img.dtype)
