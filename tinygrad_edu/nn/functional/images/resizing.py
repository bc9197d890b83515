"""Making signals and images larger or smaller.

Along one axis, each new value is a weighted sum of old ones. So a resize is a product with a
matrix of those weights, once for each axis, and the modes differ only in the matrix.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from tinygrad_edu._tensor import Tensor
from tinygrad_edu.core.base import Array, Shape
from tinygrad_edu.core.messages.errors import in_layer
from tinygrad_edu.core.values.shapes import Sizes
from tinygrad_edu.nn.functional.checks import layer, warn
from tinygrad_edu.nn.functional.images.windows import each_side
from tinygrad_edu.operations.arranging.joining import stack
from tinygrad_edu.operations.making.creation import from_numpy
from tinygrad_edu.operations.pointwise.masking import where
from tinygrad_edu.operations.properties import contiguous_format

_SMOOTH_MODES = {"linear": 3, "bilinear": 4, "bicubic": 4, "trilinear": 5}  # and the input's ndim
# As in PyTorch, a factor that rounds to one of these ratios of sizes is taken as exactly that.
_PLAIN_RATIOS = {"nearest": (1, 2), "linear": (1,), "bilinear": (1,), "trilinear": (1,)}


@layer
def interpolate(
    input: Tensor,
    size: Sizes | None = None,
    scale_factor: float | Sequence[float] | None = None,
    mode: str = "nearest",
    align_corners: bool | None = None,
    recompute_scale_factor: bool | None = None,
    antialias: bool = False,
) -> Tensor:
    """Resize [batch, channels, ...] to a `size`, or by a `scale_factor`.

    `mode` is "nearest", "nearest-exact", "area", "linear", "bilinear", "bicubic" or "trilinear".
    `align_corners` lines up the centres of the corner pixels, in place of their outer edges.

    >>> F.interpolate(tg.tensor([[[0.0, 4.0]]]), scale_factor=2, mode="linear")
    tensor([[[0., 1., 3., 4.]]])
    """
    _check_mode(input, mode, align_corners, antialias)
    old = input.shape[2:]
    given = each_side(scale_factor if size is None else size, len(old))
    if (size is None) == (scale_factor is None) or len(given) != len(old):
        raise ValueError(
            in_layer(
                f"interpolate reads shape {list(input.shape)} as [batch, channels, ...], so it "
                f"needs either a size or a scale_factor, for {len(old)} dimensions."
            )
        )
    new = [int(n if size is not None else n * m) for n, m in zip(given, old, strict=True)]
    if min(new) < 1:
        raise RuntimeError(in_layer(f"interpolate cannot resize {list(old)} to {new}."))
    if mode == "area":
        return resize_by_area(input, tuple(new))
    for side in reversed(range(len(old))):
        is_plain = new[side] / old[side] in _PLAIN_RATIOS.get(mode, ())
        by_factor = size is None and not recompute_scale_factor and not is_plain
        step = 1 / given[side] if by_factor else old[side] / new[side]
        if mode not in _SMOOTH_MODES:
            input = _nearest(input, side + 2, new[side], step, mode == "nearest-exact")
        else:
            options = mode == "bicubic", bool(align_corners), antialias
            input = _mix(input, side + 2, _blend(old[side], new[side], step, *options))
    return input.contiguous()


def _check_mode(input: Tensor, mode: str, align_corners: bool | None, antialias: bool) -> None:
    if mode not in (known := ("nearest", "nearest-exact", "area", *_SMOOTH_MODES)):
        raise NotImplementedError(f"mode must be one of {', '.join(known)}, not {mode!r}.")
    if input.ndim < 3 or input.ndim != _SMOOTH_MODES.get(mode, input.ndim):
        raise NotImplementedError(
            in_layer(
                f"Mode {mode!r} expects {_SMOOTH_MODES.get(mode, '3 or more')} dimensions, [batch, "
                f"channels, ...], but got shape {list(input.shape)}. `unsqueeze(0)` adds a batch."
            )
        )
    if align_corners is not None and mode not in _SMOOTH_MODES:
        raise ValueError(f"align_corners has no meaning in mode {mode!r}. Leave it out.")
    if antialias and _SMOOTH_MODES.get(mode) != 4:
        raise ValueError("antialias is for the modes 'bilinear' and 'bicubic'.")


def _nearest(x: Tensor, axis: int, new: int, step: float, from_centre: bool) -> Tensor:
    places = (np.arange(new, dtype=np.float32) + 0.5 * from_centre) * step
    old, sources = x.shape[axis], np.minimum(places.astype(np.int64), x.shape[axis] - 1)
    if np.array_equal(sources, np.arange(old).repeat(new // old)):  # which has a faster gradient
        return stack([x] * (new // old), axis + 1).flatten(axis, axis + 1)
    return x.index_select(axis, from_numpy(sources))


def _mix(x: Tensor, axis: int, weights: Array) -> Tensor:
    """Replace an axis by weighted sums along it, for weights of [new, old]."""
    if not x.is_floating_point():
        raise NotImplementedError(
            in_layer(f"Averaging needs floats, not {x.dtype}. Use `.float()`.")
        )
    rows = x.movedim(axis, -1)
    if np.isfinite(x._array).all():  # only a short cut, so a trace may keep it
        return (rows @ from_numpy(weights.T).to(x.dtype)).movedim(-1, axis)
    # 0 · NaN is NaN, so the product would spread one over its whole row. Leave out the zeros.
    places = np.argsort(weights == 0, stable=True)[:, : np.count_nonzero(weights, 1).max()]
    shares = from_numpy(np.take_along_axis(weights, places, 1)).to(x.dtype)
    return (where(shares != 0, rows[..., places], 0) * shares).sum(-1).movedim(-1, axis)


def _blend(old: int, new: int, step: float, cubic: bool, corners: bool, antialias: bool) -> Array:
    """How much each old pixel counts in each new one: less, the further it is from its centre."""
    if corners:
        step = (old - 1) / (new - 1) if new > 1 else 0
    shift = 0 if corners and not antialias else 0.5
    centres = (np.arange(new)[:, None] + shift) * step - shift
    if antialias:  # when shrinking, widen the curve, so that no old pixel is passed over
        weights = _falloff(abs(np.arange(old) - centres) / max(step, 1), cubic, -0.5)
        return weights / weights.sum(1, keepdims=True)  # type: ignore[no-any-return]
    neighbours = np.floor(centres).astype(np.int64) + np.arange(-1, 3)
    weights = np.zeros((new, old))
    places = np.arange(new)[:, None], neighbours.clip(0, old - 1)  # the edge pixel goes on outside
    np.add.at(weights, places, _falloff(abs(neighbours - centres), cubic, -0.75))
    return weights


def _falloff(distance: Array, cubic: bool, a: float) -> Any:
    """A triangle, or Keys's cubic curve with the sharpness `a`."""
    if not cubic:
        return np.maximum(1 - distance, 0)
    near = (a + 2) * distance**3 - (a + 3) * distance**2 + 1
    far = a * (distance - 1) * (distance - 2) ** 2
    return np.select([distance < 1, distance < 2], [near, far])


def bin_edges(length: int, bins: int) -> tuple[Array, Array]:
    """Where each of `bins` nearly equal stretches starts and ends, as columns. They may overlap."""
    edges = np.arange(bins + 1)[:, None] * length
    return edges[:-1] // bins, -(-edges[1:] // bins)


def resize_by_area(x: Tensor, size: Shape) -> Tensor:
    """Resize the last dimensions, making each new value the mean of the old ones that it covers."""
    for axis in range(-1, -len(size) - 1, -1):
        starts, ends = bin_edges(x.shape[axis], size[axis])
        places = np.arange(x.shape[axis])
        x = _mix(x, axis, ((starts <= places) & (places < ends)) / (ends - starts))
    return x.contiguous()


def upsample(
    input: Tensor,
    size: Sizes | None = None,
    scale_factor: float | Sequence[float] | None = None,
    mode: str = "nearest",
    align_corners: bool | None = None,
) -> Tensor:
    """The old spelling of `interpolate`."""
    warn("upsample is an old spelling of interpolate.")
    return interpolate(input, size, scale_factor, mode, align_corners)


@layer
def pixel_shuffle(input: Tensor, upscale_factor: int) -> Tensor:
    """Trade channels for pixels: [..., c·r², h, w] becomes [..., c, h·r, w·r]."""
    *batch, channels, height, width = input.shape
    r = upscale_factor
    if channels % r**2:
        raise RuntimeError(
            in_layer(f"pixel_shuffle needs a multiple of {r**2} channels, not {channels}.")
        )
    blocks = input.reshape(-1, r, r, height, width).permute(0, 3, 1, 4, 2)
    pixels = blocks.clone(memory_format=contiguous_format)  # `reshape` would not always copy
    return pixels.view(*batch, channels // r**2, height * r, width * r)


@layer
def pixel_unshuffle(input: Tensor, downscale_factor: int) -> Tensor:
    """Undo `pixel_shuffle`."""
    *batch, channels, height, width = input.shape
    r = downscale_factor
    if height % r or width % r:
        raise RuntimeError(
            in_layer(f"pixel_unshuffle cannot cut {height}×{width} into blocks of {r}.")
        )
    blocks = input.reshape(-1, height // r, r, width // r, r).permute(0, 2, 4, 1, 3)
    pixels = blocks.clone(memory_format=contiguous_format)
    return pixels.view(*batch, channels * r**2, height // r, width // r)
