"""Reading image files as uint8 tensors of shape (C, H, W)."""

import sys
from enum import Enum
from io import BytesIO
from os import PathLike

import numpy as np
from PIL import Image, ImageOps

import tinygrad_edu as tg
from tinygrad_edu._tensor import Tensor
from tinygrad_edu.compat.vision.transforms.conversion import pil_to_tensor
from tinygrad_edu.core.messages.missing import explain_missing_names

__all__ = ["ImageReadMode", "decode_image", "decode_jpeg", "decode_png", "read_file", "read_image"]

type File = str | PathLike[str]


class ImageReadMode(Enum):
    """The channels to give. Each value is their number, and 0 means those of the file."""

    UNCHANGED, GRAY, GRAY_ALPHA, RGB, RGB_ALPHA, RGBA = 0, 1, 2, 3, 4, 4


def read_file(path: File) -> Tensor:
    """The bytes of a file."""
    try:
        return tg.from_numpy(np.fromfile(path, np.uint8))
    except OSError as error:
        raise RuntimeError(str(error)) from None


def decode_image(
    input: Tensor | File,
    mode: ImageReadMode | str = ImageReadMode.UNCHANGED,
    apply_exif_orientation: bool = False,
) -> Tensor:
    """The pixels of an image file, from its path or its bytes. `mode="RGB"` gives 3 channels."""
    data, name = (input, "These bytes") if isinstance(input, Tensor) else (read_file(input), input)
    if data.dtype is not tg.uint8 or data.ndim != 1:
        raise RuntimeError(f"Expected a path or a file's bytes, not a tensor {list(data.shape)}.")
    channels = (ImageReadMode[mode.upper()] if isinstance(mode, str) else mode).value
    try:
        image: Image.Image = Image.open(
            BytesIO(data.numpy().tobytes()), formats=["JPEG", "PNG", "GIF", "WEBP", "BMP"]
        )
        image.load()
    except (OSError, SyntaxError, ValueError) as error:  # Pillow raises each for a damaged file
        raise RuntimeError(f"{name}: not a whole JPEG, PNG, GIF, WebP or BMP image.") from error
    if image.mode.startswith("I") and channels:  # Pillow would cut off all values over 255
        raise RuntimeError(f"{name}: a 16-bit image can be read only with no `mode`.")
    unchanged = "RGB" if image.format == "GIF" else "L" if image.mode == "1" else image.mode
    if apply_exif_orientation:
        image = ImageOps.exif_transpose(image)
    return pil_to_tensor(image.convert([unchanged, "L", "LA", "RGB", "RGBA"][channels]))


def read_image(
    path: File,
    mode: ImageReadMode | str = ImageReadMode.UNCHANGED,
    apply_exif_orientation: bool = False,
) -> Tensor:
    """The older name of `decode_image`."""
    return decode_image(path, mode, apply_exif_orientation)


decode_png = decode_jpeg = decode_image

# Scripts also name torchvision's inner file, as in `from torchvision.io.image import read_image`.
__path__: list[str] = []
image = sys.modules[f"{__name__}.image"] = sys.modules[__name__]


explain_missing_names(__name__)
