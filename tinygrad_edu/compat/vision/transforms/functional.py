"""The transforms as functions. Each takes a Pillow image or a tensor of shape (..., C, H, W)."""

from typing import TYPE_CHECKING

from tinygrad_edu.compat.vision.transforms.colour import (
    adjust_brightness,
    adjust_contrast,
    adjust_hue,
    adjust_saturation,
    rgb_to_grayscale,
)
from tinygrad_edu.compat.vision.transforms.conversion import (
    convert_image_dtype,
    normalize,
    pil_to_tensor,
    to_pil_image,
    to_tensor,
)
from tinygrad_edu.compat.vision.transforms.geometry import (
    InterpolationMode,
    center_crop,
    crop,
    hflip,
    pad,
    resize,
    resized_crop,
    vflip,
)
from tinygrad_edu.compat.vision.transforms.warping import affine, rotate
from tinygrad_edu.core.messages.missing import no_such_name

__all__ = [
    "InterpolationMode",
    "adjust_brightness",
    "adjust_contrast",
    "adjust_hue",
    "adjust_saturation",
    "affine",
    "center_crop",
    "convert_image_dtype",
    "crop",
    "hflip",
    "normalize",
    "pad",
    "pil_to_tensor",
    "resize",
    "resized_crop",
    "rgb_to_grayscale",
    "rotate",
    "to_pil_image",
    "to_tensor",
    "vflip",
]

if not TYPE_CHECKING:

    def __getattr__(name):
        raise no_such_name("torchvision.transforms.functional", name, __all__)
