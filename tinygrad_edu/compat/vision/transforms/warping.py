"""Turning, shifting, scaling and shearing: each new pixel looks up where it comes from."""

import itertools
from collections.abc import Sequence

import numpy as np
from PIL import Image

import tinygrad_edu as tg
from tinygrad_edu._tensor import Tensor
from tinygrad_edu.compat.vision.transforms.conversion import Picture, size_of
from tinygrad_edu.compat.vision.transforms.geometry import (
    Fill,
    Interpolation,
    InterpolationMode,
    in_dtype_of,
    is_pillow,
    pillow_colour,
    pillow_filter,
)
from tinygrad_edu.core.base import Array


def rotate(
    img: Picture,
    angle: float,
    interpolation: Interpolation = InterpolationMode.NEAREST,
    expand: bool = False,
    center: Sequence[float] | None = None,
    fill: Fill = None,
) -> Picture:
    """Turn anticlockwise by `angle` degrees. With `expand`, the picture grows to hold it all."""
    if is_pillow(img):
        colour = pillow_colour(img, fill)
        return img.rotate(angle, pillow_filter(interpolation), expand, center, fillcolor=colour)
    if expand:
        raise NotImplementedError("`expand` works on Pillow images: rotate before `ToTensor()`.")
    return affine(img, -angle, (0, 0), 1, 0, interpolation, fill, center)


def affine(
    img: Picture,
    angle: float,
    translate: Sequence[float],
    scale: float,
    shear: float | Sequence[float],
    interpolation: Interpolation = InterpolationMode.NEAREST,
    fill: Fill = None,
    center: Sequence[float] | None = None,
) -> Picture:
    """Shear, scale and turn clockwise about `center`, then shift by `translate` = (right, down)."""
    if scale <= 0:
        raise ValueError(f"scale must be positive, not {scale}.")
    height, width = size_of(img)
    middle = np.array((width / 2, height / 2) if center is None else center)
    cos, sin = np.cos(np.radians(angle)), np.sin(np.radians(angle))
    shear_x, shear_y = np.radians([*np.ravel(shear), 0][:2])
    turned = scale * np.array([[cos, -sin], [sin, cos]])
    sheared = np.array([[1, 0], [-np.tan(shear_y), 1]]) @ [[1, -np.tan(shear_x)], [0, 1]]
    back = np.linalg.inv(turned @ sheared)
    matrix = np.column_stack([back, middle - back @ (middle + translate)])
    return _warp(img, matrix.ravel().tolist(), interpolation, fill)


def perspective(
    img: Picture,
    startpoints: Sequence[Sequence[int]],
    endpoints: Sequence[Sequence[int]],
    interpolation: Interpolation = InterpolationMode.BILINEAR,
    fill: Fill = None,
) -> Picture:
    """Move four points (x, y) to four others, and keep straight lines straight."""
    equations = []
    for (x, y), (old_x, old_y) in zip(endpoints, startpoints, strict=True):
        equations.append([x, y, 1, 0, 0, 0, -old_x * x, -old_x * y])
        equations.append([0, 0, 0, x, y, 1, -old_y * x, -old_y * y])
    terms = np.linalg.lstsq(np.array(equations), np.ravel(startpoints))[0]
    return _warp(img, terms.astype(np.float32).tolist(), interpolation, fill)


def _warp(img: Picture, terms: list[float], interpolation: Interpolation, fill: Fill) -> Picture:
    """`terms` begin a 3 × 3 matrix, which takes (x, y, 1) of a new pixel to where it comes from."""
    resample = pillow_filter(interpolation)
    if is_pillow(img):
        kind = Image.Transform.AFFINE if len(terms) == 6 else Image.Transform.PERSPECTIVE
        return img.transform(img.size, kind, terms, resample, fillcolor=pillow_colour(img, fill))
    if resample not in (Image.Resampling.NEAREST, Image.Resampling.BILINEAR):
        raise ValueError(f"A tensor is warped with NEAREST or BILINEAR, not {resample.name}.")
    rows, columns = np.indices(size_of(img)) + 0.5  # the centres of the new pixels
    matrix = np.reshape([*[*terms, 0, 0][:8], 1], (3, 3))
    x, y, depth = np.tensordot(matrix, [columns, rows, np.ones_like(rows)], 1)
    x, y = x / depth - 0.5, y / depth - 0.5
    if resample == Image.Resampling.NEAREST:
        x, y = np.rint(x), np.rint(y)
    return _sample(img, x, y, fill)


def _sample(img: Tensor, x: Array, y: Array, fill: Fill) -> Tensor:
    """Mix the four pixels around each point (x, y), each by how near it is."""
    height, width = size_of(img)
    source = img if img.is_floating_point() else img.float()
    mixed, covered = tg.zeros_like(source), tg.zeros(height, width, dtype=source.dtype)
    for down, right in itertools.product((0, 1), repeat=2):
        row, column = np.floor(y).astype(int) + down, np.floor(x).astype(int) + right
        inside = (row >= 0) & (row < height) & (column >= 0) & (column < width)
        weight = tg.tensor((1 - abs(y - row)) * (1 - abs(x - column)) * inside, dtype=source.dtype)
        mixed = mixed + weight * source[..., tg.tensor(row * inside), tg.tensor(column * inside)]
        covered = covered + weight
    if fill is not None:
        colour = tg.tensor(fill, dtype=source.dtype).reshape(-1, 1, 1)
        mixed = covered * mixed + (1 - covered) * colour
    return in_dtype_of(img, mixed)
