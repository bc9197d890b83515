"""Convolution and max pooling, each as one node."""

import math

import numpy as np

from tinygrad_edu.core.base import Array, Shape, Value
from tinygrad_edu.core.primitive import primitive
from tinygrad_edu.core.values.broadcasting import sum
from tinygrad_edu.primitives.comparison import keep
from tinygrad_edu.primitives.layers.windows import Window, batch_first, batch_last, fold, unfold
from tinygrad_edu.primitives.reductions import amax


def _matrices(x: Value, groups: int, row_axes: int = 1) -> Value:
    """One matrix for each group. Its rows come from the first `row_axes` axes of `x`."""
    rows, columns = math.prod(x.shape[:row_axes]), math.prod(x.shape[row_axes:])
    return x.reshape(groups, rows // groups, columns)


@primitive(notation="{x} ⋆ {weight} + {bias}", fused=True, keeps="patches")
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


@conv2d.rule("x", formula="Σ {grad} · (the element of {weight} that met this pixel)")
def _(grad: Value, weight: Value, x_shape: Shape, window: Window, groups: int) -> Value:
    return spread(grad, weight, window, groups, x_shape[2:])


@conv2d.rule("weight", formula="Σ {grad} · (the patch of {x} that gave it)")
def _(grad: Value, patches: Value, weight_shape: Shape, groups: int) -> Value:
    total = _matrices(batch_last(grad), groups) @ _matrices(patches, groups, 2).mT
    return total.reshape(weight_shape)


@conv2d.rule("bias", formula="Σ {grad}, over the batch and the pixels")
def _(grad: Value) -> Value:
    return sum(grad, (0, 2, 3), False)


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


@primitive(fused=True, keeps="patches")
def max_pool2d(x: Value, window: Window, lowest: float) -> Value:
    """The largest pixel of each patch. The padding is `lowest`, so that it never wins."""
    patches = unfold(x, window, lowest)
    return batch_first(amax(patches, (1,), False)), patches


@max_pool2d.rule("x", formula="{grad} at the largest pixel of each window, and 0 elsewhere")
def _(grad: Value, patches: Value, x_shape: Shape, window: Window) -> Value:
    size = x_shape[2:]
    return fold(keep(batch_last(grad)[:, None], winners(patches, window, size)), window, size)
