"""Pooling: one number for each window of each channel. The 1-d forms use an image of height 1."""

import math
from typing import Any

import numpy as np

from tinygrad_edu._tensor import Tensor
from tinygrad_edu.core.apply import apply
from tinygrad_edu.core.base import Shape
from tinygrad_edu.core.messages.errors import in_layer
from tinygrad_edu.core.observers.provenance import called
from tinygrad_edu.core.recording.grad_mode import no_grad
from tinygrad_edu.core.values.shapes import Sizes, names_no_dims
from tinygrad_edu.nn.functional.checks import layer, require_layout
from tinygrad_edu.nn.functional.images.resizing import bin_edges, resize_by_area
from tinygrad_edu.nn.functional.images.windows import (
    IMAGES,
    SIGNALS,
    as_row,
    each_side,
    require_room,
    size_before,
    window_of,
)
from tinygrad_edu.operations.making.creation import arange, from_numpy
from tinygrad_edu.primitives.layers import convolution
from tinygrad_edu.primitives.layers.windows import Window, batch_first, unfold


def _pooling_window(
    size: Shape,
    kernel: Sizes,
    stride: Sizes | None,
    padding: Sizes,
    dilation: Sizes,
    ceil_mode: bool,
) -> Window:
    stride = kernel if stride is None or names_no_dims(stride) else stride
    window = window_of(kernel, stride, dilation, padding)
    if any(2 * pad > width for pad, width in zip(window.before, window.kernel, strict=True)):
        raise RuntimeError(
            in_layer(f"padding={padding} is more than half of the window, {kernel}.")
        )
    if ceil_mode:  # pad further for one more window, unless it would start beyond the image
        after = list(window.after)
        for axis, stops in enumerate(window.stops(size)):
            start, padded = stops * window.stride[axis], window.padded(size)[axis]
            overhang = start + window.reach(axis) - padded
            if overhang < window.stride[axis] and start < window.before[axis] + size[axis]:
                after[axis] += overhang
        window = window._replace(after=tuple(after))
    require_room(window, size, "The pooling")
    return window


def _without(axis: int, result: Any) -> Any:
    """Squeeze an axis out of a result, which may be a pair of values and indices."""
    if isinstance(result, tuple):
        return tuple(part.squeeze(axis) for part in result)
    return result.squeeze(axis)


def max_pool2d(
    input: Tensor,
    kernel_size: Sizes,
    stride: Sizes | None = None,
    padding: Sizes = 0,
    dilation: Sizes = 1,
    ceil_mode: bool = False,
    return_indices: bool = False,
) -> Any:
    """The largest pixel of each window and, on request, its place in the flattened image.

    >>> F.max_pool2d(tg.tensor([[[1.0, 2.0, 0.0, 0.0], [4.0, 3.0, 0.0, 7.0]]]), 2)
    tensor([[[4., 7.]]])
    """
    require_layout(input, "max_pool2d", *IMAGES)
    if input.ndim == 3:
        options = kernel_size, stride, padding, dilation, ceil_mode, return_indices
        return _without(0, max_pool2d(input[None], *options))
    size, dtype = input._array.shape[2:], input._array.dtype
    window = _pooling_window(size, kernel_size, stride, padding, dilation, ceil_mode)
    lowest = -math.inf if dtype.kind == "f" else np.iinfo(dtype).min
    out = apply(convolution.max_pool2d, input, window, lowest)
    if not return_indices:
        return out
    places = unfold(arange(math.prod(size)).view(1, 1, *size), window, 0)
    marks = convolution.winners(unfold(input, window, lowest), window, size)
    return out, batch_first((places * marks).sum(1))


@layer
def max_pool1d(
    input: Tensor,
    kernel_size: Sizes,
    stride: Sizes | None = None,
    padding: Sizes = 0,
    dilation: Sizes = 1,
    ceil_mode: bool = False,
    return_indices: bool = False,
) -> Any:
    """`max_pool2d` for signals."""
    require_layout(input, "max_pool1d", *SIGNALS)
    window = (
        as_row(kernel_size),
        as_row(stride or kernel_size),
        as_row(padding, 0),
        as_row(dilation),
    )
    return _without(-2, max_pool2d(input.unsqueeze(-2), *window, ceil_mode, return_indices))


@layer
def max_unpool2d(
    input: Tensor,
    indices: Tensor,
    kernel_size: Sizes,
    stride: Sizes | None = None,
    padding: Sizes = 0,
    output_size: Shape | None = None,
) -> Tensor:
    """Put each maximum back at the place that `max_pool2d` found it, with 0 everywhere else."""
    require_layout(input, "max_unpool2d", *IMAGES)
    window = window_of(kernel_size, stride or kernel_size, 1, padding)
    size = size_before(window, input.shape[-2:]) if output_size is None else output_size[-2:]
    blank = input.new_zeros((*input.shape[:-2], math.prod(size)))
    return blank.scatter(-1, indices.flatten(-2), input.flatten(-2)).unflatten(-1, size)


@layer
def max_unpool1d(
    input: Tensor,
    indices: Tensor,
    kernel_size: Sizes,
    stride: Sizes | None = None,
    padding: Sizes = 0,
    output_size: Shape | None = None,
) -> Tensor:
    """`max_unpool2d` for signals."""
    window = as_row(kernel_size), as_row(stride or kernel_size), as_row(padding, 0)
    size = None if output_size is None else as_row(output_size[-1])
    return max_unpool2d(input.unsqueeze(-2), indices.unsqueeze(-2), *window, size).squeeze(-2)


@layer
def avg_pool2d(
    input: Tensor,
    kernel_size: Sizes,
    stride: Sizes | None = None,
    padding: Sizes = 0,
    ceil_mode: bool = False,
    count_include_pad: bool = True,
    divisor_override: int | None = None,
) -> Tensor:
    """The mean of each window."""
    require_layout(input, "avg_pool2d", *IMAGES)
    if input._array.dtype == np.float16:  # a window's sum could overflow
        options = kernel_size, stride, padding, ceil_mode, count_include_pad, divisor_override
        return avg_pool2d(input.float(), *options).half()
    size = input._array.shape[-2:]
    window = _pooling_window(size, kernel_size, stride, padding, 1, ceil_mode)
    count: Tensor | int = divisor_override or math.prod(window.kernel)
    if not divisor_override and (ceil_mode or not count_include_pad):
        counted = window
        if count_include_pad:  # but never what ceil_mode added
            size = tuple(n + 2 * pad for n, pad in zip(size, window.before, strict=True))
            added = tuple(a - b for a, b in zip(window.after, window.before, strict=True))
            counted = window._replace(before=(0, 0), after=added)
        count = called(
            "count", apply(convolution.window_sums, input.new_ones((1, 1, *size)), counted)
        )
    out = apply(convolution.window_sums, input if input.ndim == 4 else input[None], window) / count
    return out if input.ndim == 4 else out[0]


@layer
def avg_pool1d(
    input: Tensor,
    kernel_size: Sizes,
    stride: Sizes | None = None,
    padding: Sizes = 0,
    ceil_mode: bool = False,
    count_include_pad: bool = True,
) -> Tensor:
    """`avg_pool2d` for signals."""
    require_layout(input, "avg_pool1d", *SIGNALS)
    window = as_row(kernel_size), as_row(stride or kernel_size), as_row(padding, 0)
    return avg_pool2d(input.unsqueeze(-2), *window, ceil_mode, count_include_pad).squeeze(-2)


def _wanted_size(input: Tensor, output_size: Any) -> Shape:
    """None leaves a side as it is."""
    sides = zip(each_side(output_size, 2), input.shape[-2:], strict=True)
    return tuple(old if new is None else new for new, old in sides)


@layer
def adaptive_avg_pool2d(input: Tensor, output_size: Any) -> Tensor:
    """The means of windows that are chosen to give `output_size`, whatever the input's size."""
    require_layout(input, "adaptive_avg_pool2d", *IMAGES)
    size = _wanted_size(input, output_size)
    return input.mean((-2, -1), True) if size == (1, 1) else resize_by_area(input, size)


@layer
def adaptive_avg_pool1d(input: Tensor, output_size: Sizes) -> Tensor:
    """`adaptive_avg_pool2d` for signals."""
    require_layout(input, "adaptive_avg_pool1d", *SIGNALS)
    return adaptive_avg_pool2d(input.unsqueeze(-2), as_row(output_size)).squeeze(-2)


@layer
def adaptive_max_pool2d(input: Tensor, output_size: Any, return_indices: bool = False) -> Any:
    """The maxima of windows that are chosen to give `output_size`, whatever the input's size."""
    require_layout(input, "adaptive_max_pool2d", *IMAGES)
    height, width = input.shape[-2:]
    down, across = _wanted_size(input, output_size)
    rows, columns = _members(height, down), _members(width, across)
    flat = rows[:, None, :, None] * width + columns[:, None, :]
    places = from_numpy(flat.reshape(down, across, -1))
    pixels = input.flatten(-2)
    with no_grad():
        candidates = pixels[..., places]
        indices = places.expand(candidates.shape).gather(-1, candidates.argmax(-1, True))[..., 0]
    out = pixels.gather(-1, indices.flatten(-2)).unflatten(-1, (down, across))
    return (out, indices) if return_indices else out


def _members(length: int, bins: int) -> Any:
    """The positions in each bin. A short bin repeats its last, which changes no maximum."""
    starts, ends = bin_edges(length, bins)
    return np.minimum(starts + np.arange((ends - starts).max()), ends - 1)


@layer
def adaptive_max_pool1d(input: Tensor, output_size: Sizes, return_indices: bool = False) -> Any:
    """`adaptive_max_pool2d` for signals."""
    require_layout(input, "adaptive_max_pool1d", *SIGNALS)
    return _without(
        -2, adaptive_max_pool2d(input.unsqueeze(-2), as_row(output_size), return_indices)
    )
