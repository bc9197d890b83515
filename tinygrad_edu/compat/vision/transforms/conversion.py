"""Between Pillow's images, arrays of shape (H, W, C), and tensors of shape (C, H, W)."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from PIL import Image

import tinygrad_edu as tg
from tinygrad_edu._tensor import Tensor

type Picture = Any
"""A Pillow image, or a tensor of shape (..., C, H, W). A transform returns the kind it is given."""


def size_of(img: Picture) -> tuple[int, int]:
    """(height, width)"""
    if isinstance(img, Image.Image):
        return img.height, img.width
    if not isinstance(img, Tensor) or img.ndim < 2:
        raise TypeError(
            f"Expected a Pillow image or a tensor (C, H, W), but got {type(img).__name__}. "
            "For a NumPy array, put `ToPILImage()` or `ToTensor()` first."
        )
    return img.shape[-2], img.shape[-1]


def pil_to_tensor(pic: Image.Image | np.ndarray[Any, Any]) -> Tensor:
    """A tensor of shape (C, H, W) with the image's own values and dtype."""
    if not isinstance(pic, Image.Image | np.ndarray):
        raise TypeError(f"Expected a Pillow image or a NumPy array, but got {type(pic).__name__}.")
    pixels = np.asarray(pic)
    if pixels.ndim not in (2, 3):
        raise ValueError(f"An image has the shape (H, W) or (H, W, C), not {pixels.shape}.")
    if pixels.dtype.kind == "u" and pixels.itemsize == 2:
        pixels = pixels.astype(np.int32)  # tensors have no uint16
    return tg.from_numpy(np.atleast_3d(pixels).transpose(2, 0, 1).copy())


def to_tensor(pic: Image.Image | np.ndarray[Any, Any]) -> Tensor:
    """A tensor of shape (C, H, W). Bytes, from 0 to 255, become floats from 0 to 1.

    >>> import numpy as np
    >>> to_tensor(np.array([[0, 51, 255]], np.uint8))
    tensor([[[0.0000, 0.2000, 1.0000]]])
    """
    is_black_and_white = isinstance(pic, Image.Image) and pic.mode == "1"
    image = pil_to_tensor(pic.convert("L") if is_black_and_white else pic)  # type: ignore[union-attr]
    return image / 255 if image.dtype is tg.uint8 else image


def to_pil_image(pic: Tensor | np.ndarray[Any, Any], mode: str | None = None) -> Image.Image:
    """A Pillow image of a tensor (C, H, W) or an array (H, W, C). Floats go from 0 to 1."""
    if not isinstance(pic, Tensor | np.ndarray):
        raise TypeError(f"Expected a tensor or a NumPy array, but got {type(pic).__name__}.")
    pixels = pic
    if isinstance(pixels, Tensor):
        pixels = (pixels.permute(1, 2, 0) if pixels.ndim == 3 else pixels).numpy(force=True)
    if pixels.ndim not in (2, 3) or (pixels := np.atleast_3d(pixels)).shape[2] > 4:
        raise ValueError(f"Expected one image of up to 4 channels, but got {list(pic.shape)}.")
    if pixels.dtype.kind == "f":
        pixels = pixels.astype(np.float32) if mode == "F" else (pixels * 255).astype(np.uint8)
    image = Image.fromarray(pixels[..., 0] if pixels.shape[2] == 1 else pixels)
    if mode in (None, image.mode):
        return image
    if image.mode not in ("RGB", "RGBA") or Image.getmodebands(mode) != pixels.shape[2]:
        raise ValueError(f"These pixels make an image of mode {image.mode}, not {mode}.")
    return Image.frombytes(mode, image.size, image.tobytes())


def convert_image_dtype(image: Tensor, dtype: tg.dtype = tg.float32) -> Tensor:
    """The image in another dtype, where white is 255 for uint8 and 1 for floats."""
    if not isinstance(image, Tensor):
        raise TypeError(f"Expected a tensor, but got {type(image).__name__}.")
    if image.dtype is dtype or (image.is_floating_point() and dtype.is_floating_point):
        return image.to(dtype)
    if image.dtype is tg.uint8 and dtype.is_floating_point:
        return image.to(dtype) / 255
    if image.is_floating_point() and dtype is tg.uint8:
        return (image * 255.999).to(dtype)  # so that 255 gets as wide a range as the others
    raise NotImplementedError(
        f"Images convert among uint8 and floats, not {image.dtype} to {dtype}."
    )


def normalize(
    tensor: Tensor,
    mean: Sequence[float] | float | Tensor,
    std: Sequence[float] | float | Tensor,
    inplace: bool = False,
) -> Tensor:
    """(x − mean) / std, with one mean and one std for each channel."""
    if not isinstance(tensor, Tensor) or not tensor.is_floating_point():
        raise TypeError("Normalize takes a tensor of floats. Put `ToTensor()` before it.")
    if tensor.ndim < 3:
        raise ValueError(f"Expected an image of shape (..., C, H, W), not {list(tensor.shape)}.")
    shift, scale = (tg.as_tensor(x, dtype=tensor.dtype).reshape(-1, 1, 1) for x in (mean, std))
    if not {len(shift), len(scale)} <= {1, tensor.shape[-3]}:
        raise RuntimeError(
            f"Normalize has {len(shift)} means and {len(scale)} stds, but the image has "
            f"{tensor.shape[-3]} channel(s). For a grey image, write `Normalize((0.5,), (0.5,))`."
        )
    if not scale.all():
        raise ValueError("A std is 0, so Normalize would divide by zero.")
    return tensor.sub_(shift).div_(scale) if inplace else (tensor - shift) / scale
