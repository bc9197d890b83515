"""The transforms as functions. Each takes a Pillow image or a tensor of shape (..., C, H, W)."""

from tinygrad_edu.compat import own_names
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
from tinygrad_edu.compat.vision.transforms.effects import (
    adjust_sharpness,
    autocontrast,
    equalize,
    gaussian_blur,
    invert,
    posterize,
    solarize,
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
from tinygrad_edu.compat.vision.transforms.warping import affine, perspective, rotate
from tinygrad_edu.core.messages.missing import explain_missing_names

__all__ = own_names(__name__)
explain_missing_names(__name__)
