"""Convolution and pooling, each as one node."""

import math
from functools import partial
from typing import Any

import numpy as np

from tinygrad_edu.core.base import Array, Shape, Value
from tinygrad_edu.core.primitive import primitive
from tinygrad_edu.core.values.broadcasting import broadcast, sum
from tinygrad_edu.primitives.comparison import keep
from tinygrad_edu.primitives.layers.windows import (
    IMAGES,
    Window,
    batch_first,
    batch_last,
    fold,
    ranges,
    unfold,
)
from tinygrad_edu.primitives.reductions import amax

_POOLED = {"x": IMAGES, "out": IMAGES}


def _matrices(x: Value, groups: int, row_axes: int = 1) -> Value:
    """One matrix for each group. Its rows come from the first `row_axes` axes of `x`."""
    rows, columns = math.prod(x.shape[:row_axes]), math.prod(x.shape[row_axes:])
    return x.reshape(groups, rows // groups, columns)


# In the formulas, n counts examples, k kernels, c channels, (r, s) pixels and (i, j) a kernel's.


def _pixel_under(weight_shape: Shape, window: Window, groups: int) -> str:
    group = f" + {weight_shape[1]} · ⌊k / {weight_shape[0] // groups}⌋" if groups > 1 else ""
    return f"{{x}}[n, c{group}, {window.pixel(0)}, {window.pixel(1)}]"


def _definition(
    weight_shape: Shape, bias: Value, window: Window, groups: int, out_shape: Shape
) -> str:
    term = f"{{weight}}[k, c, i, j] · {_pixel_under(weight_shape, window, groups)}"
    shift = "" if bias is None else "{bias}[k] + "
    return f"at[{ranges('nkrs', out_shape)}]({shift}Σ[{ranges('cij', weight_shape[1:])}]({term}))"


def _to_the_image(x_shape: Shape, weight_shape: Shape, window: Window, groups: int) -> str:
    group = f" − {weight_shape[1]} · ⌊k / {weight_shape[0] // groups}⌋" if groups > 1 else ""
    term = f"{{grad}}[n, k, {window.stop(0)}, {window.stop(1)}] · {{weight}}[k, c{group}, i, j]"
    return f"at[{ranges('ncrs', x_shape)}](Σ[k < {weight_shape[0]}, {window.elements()}]({term}))"


def _to_the_kernels(weight_shape: Shape, window: Window, groups: int, out_shape: Shape) -> str:
    term = f"{{grad}}[n, k, r, s] · {_pixel_under(weight_shape, window, groups)}"
    stops = ranges("nrs", (out_shape[0], *out_shape[2:]))
    return f"at[{ranges('kcij', weight_shape)}](Σ[{stops}]({term}))"


@primitive(
    notation="{x} ⋆ {weight} + {bias}",
    definition=_definition,
    axes={"x": IMAGES, "weight": ("kernel", "channel"), "out": IMAGES},
    fused=True,
    keeps="patches",
)
def conv2d(x: Value, weight: Value, bias: Value, window: Window, groups: int) -> Value:
    """With a row for each kernel and a column for each patch, it is a matrix product."""
    patches = unfold(x, window, 0)
    out = _matrices(weight, groups) @ _matrices(patches, groups, 2)
    out = out.reshape(len(weight), *patches.shape[2:])
    return batch_first(out if bias is None else out + bias.reshape(-1, 1, 1, 1)), patches


def spread(images: Value, weight: Value, window: Window, groups: int, size: Shape) -> Value:
    """Convolution run backwards: each pixel stamps its kernel onto an image of `size`."""
    batch, _, *stops = images.shape
    stamps = _matrices(weight, groups).mT @ _matrices(batch_last(images), groups)
    patches = stamps.reshape(weight.shape[1] * groups, math.prod(window.kernel), *stops, batch)
    return fold(patches, window, size)


@conv2d.rule("x", formula=_to_the_image)
def _(grad: Value, weight: Value, x_shape: Shape, window: Window, groups: int) -> Value:
    return spread(grad, weight, window, groups, x_shape[2:])


@conv2d.rule("weight", formula=_to_the_kernels)
def _for_the_kernels(grad: Value, patches: Value, weight_shape: Shape, groups: int) -> Value:
    total = _matrices(batch_last(grad), groups) @ _matrices(patches, groups, 2).mT
    return total.reshape(weight_shape)


@conv2d.rule("bias", formula=lambda: ("Σ({grad}, dim={axes})", {"axes": (0, 2, 3)}))
def _(grad: Value) -> Value:
    return sum(grad, (0, 2, 3), False)


def _turned(formula: str) -> str:
    """A transposed convolution has the formulas of `conv2d`, with x and the gradient swapped."""
    return formula.format(x="{grad}", grad="{x}", weight="{weight}")


@primitive(
    definition=lambda out_shape, weight_shape, window, groups: _turned(
        _to_the_image(out_shape, weight_shape, window, groups)
    ),
    axes={"x": IMAGES, "weight": ("channel", "kernel"), "out": IMAGES},
    fused=True,
)
def conv_transpose2d(x: Value, weight: Value, window: Window, groups: int, size: Shape) -> Value:
    return spread(x, weight, window, groups, size)


@conv_transpose2d.rule(
    "x",
    formula=lambda x_shape, weight_shape, window, groups: _turned(
        _definition(weight_shape, None, window, groups, x_shape)
    ),
)
def _(grad: Value, weight: Value, window: Window, groups: int) -> Value:
    return conv2d(grad, weight, None, window, groups)


@conv_transpose2d.rule(
    "weight",
    formula=lambda x_shape, weight_shape, window, groups: _turned(
        _to_the_kernels(weight_shape, window, groups, x_shape)
    ),
)
def _(grad: Value, x: Value, weight_shape: Shape, window: Window, groups: int) -> Value:
    return _for_the_kernels(x, unfold(grad, window, 0), weight_shape, groups)


@primitive()
def winners(patches: Array, window: Window, size: Shape) -> Value:
    """Marks the largest pixel of each patch: the first, if several tie, but never the padding."""
    marks = ~(patches < patches.max(1, keepdims=True))
    if window.padded(size) != size:
        marks &= unfold(np.ones((1, 1, *size), bool), window, False)
    still_open = ~marks[:, 0]
    for pixel in range(1, patches.shape[1]):
        marks[:, pixel] &= still_open
        still_open ^= marks[:, pixel]
    return marks


def _of_each_window(how: str, window: Window, out_shape: Shape) -> str:
    pixel = f"{{x}}[n, c, {window.pixel(0)}, {window.pixel(1)}]"
    return window.at_each_pixel(out_shape, pixel, how)


def _to_the_winners(patches: Array, x_shape: Shape, window: Window) -> Any:
    stop, width = f"[n, c, {window.stop(0)}, {window.stop(1)}]", window.kernel[1]
    term = f"{{grad}}{stop} · [{{winner}}{stop} = {width} · i + j]"
    places = winners(patches, window, x_shape[2:]).argmax(1).transpose(3, 0, 1, 2)
    meaning = "where each window has its largest pixel, counted along the window's rows from 0"
    formula = window.at_each_pixel(x_shape, term)
    return formula, {"winner": {meaning: places}}


@primitive(definition=partial(_of_each_window, "max"), axes=_POOLED, fused=True, keeps="patches")
def max_pool2d(x: Value, window: Window, lowest: float) -> Value:
    """The largest pixel of each patch. The padding is `lowest`, so that it never wins."""
    patches = unfold(x, window, lowest)
    return batch_first(amax(patches, (1,), False)), patches


@max_pool2d.rule("x", formula=_to_the_winners)
def _(grad: Value, patches: Value, x_shape: Shape, window: Window) -> Value:
    size = x_shape[2:]
    return fold(keep(batch_last(grad)[:, None], winners(patches, window, size)), window, size)


@primitive(definition=partial(_of_each_window, "Σ"), axes=_POOLED, fused=True)
def window_sums(x: Value, window: Window) -> Value:
    return batch_first(sum(unfold(x, window, 0), (1,), False))


def _to_each_pixel(x_shape: Shape, window: Window) -> str:
    term = f"{{grad}}[n, c, {window.stop(0)}, {window.stop(1)}]"
    return window.at_each_pixel(x_shape, term)


@window_sums.rule("x", formula=_to_each_pixel)
def _(grad: Value, x_shape: Shape, window: Window) -> Value:
    sums = batch_last(grad)
    patches = broadcast(sums[:, None], (len(sums), math.prod(window.kernel), *sums.shape[1:]))
    return fold(patches, window, x_shape[2:])
