"""Slide a window over images. Convolution and pooling are both built on this.

`unfold` copies out what the window sees at each place, and `fold` adds such patches back up. Each
is the other's derivative. Patches are [channels, pixel of the window, row, column, batch]: with
the batch last, NumPy copies long runs of memory, and one matrix product serves the whole batch.
"""

from collections.abc import Iterator
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from tinygrad_edu.core.base import Array, Shape, Value
from tinygrad_edu.core.primitive import primitive
from tinygrad_edu.primitives.reshaping import clone, permute

IMAGES = ("example", "channel")
"""What drawings call the axes before the height and the width."""


class Window(NamedTuple):
    """How a window moves. Each field is (down, across). `before` and `after` are the padding."""

    kernel: Shape
    stride: Shape
    dilation: Shape
    before: Shape
    after: Shape

    def reach(self, axis: int) -> int:
        """How many pixels the window spans, with the gaps that dilation leaves."""
        return self.dilation[axis] * (self.kernel[axis] - 1) + 1

    def padded(self, size: Shape) -> Shape:
        return tuple(self.before[axis] + size[axis] + self.after[axis] for axis in (0, 1))

    def stops(self, size: Shape) -> Shape:
        """At how many places the window stops on an image of `size`."""
        padded = self.padded(size)
        return tuple((padded[axis] - self.reach(axis)) // self.stride[axis] + 1 for axis in (0, 1))

    def inside(self, size: Shape) -> tuple[slice, ...]:
        """Where the image lies in its padding."""
        rows, columns = (slice(at, at + n) for at, n in zip(self.before, size, strict=True))
        return slice(None), rows, columns

    def pixel(self, axis: int) -> str:
        """For formulas: where element (i, j) of the window lies when the window stops at (r, s)."""
        terms = _times("rs"[axis], self.stride[axis]), _times("ij"[axis], self.dilation[axis])
        return " + ".join(terms) + (f" − {self.before[axis]}" if self.before[axis] else "")

    def stop(self, axis: int) -> str:
        """The other way round: the stop at which that element lies on the pixel (r, s)."""
        padded = "rs"[axis] + (f" + {self.before[axis]}" if self.before[axis] else "")
        offset = f"{padded} − {_times('ij'[axis], self.dilation[axis])}"
        return offset if self.stride[axis] == 1 else f"({offset}) / {self.stride[axis]}"

    def elements(self) -> str:
        return ranges("ij", self.kernel)

    def at_each_pixel(self, shape: Shape, term: str, over: str = "Σ") -> str:
        """For formulas: images of `shape`, where each pixel sums a term over the window."""
        return f"at[{ranges('ncrs', shape)}]({over}[{self.elements()}]({term}))"

    def tracks(self, size: Shape) -> Iterator[tuple[slice, ...]]:
        """For each pixel of the window, the pixels of the padded image that it passes over."""
        rows, columns = (
            [slice(i * gap, i * gap + (stops - 1) * step + 1, step) for i in range(kernel)]
            for kernel, step, gap, stops in zip(*self[:3], self.stops(size), strict=True)
        )
        return product([slice(None)], rows, columns)


def _times(index: str, factor: int) -> str:
    return index if factor == 1 else f"{factor} · {index}"


def ranges(indices: str, sizes: Shape) -> str:
    """For formulas: ``i < 3, j < 3``."""
    return ", ".join(f"{index} < {size}" for index, size in zip(indices, sizes, strict=True))


def batch_last(images: Value) -> Value:
    return clone(permute(images, (1, 2, 3, 0)), "C")


def batch_first(images: Value) -> Value:
    return clone(permute(images, (3, 0, 1, 2)), "C")


@primitive()
def unfold(x: Array, window: Window, fill: Any) -> Array:
    """The patches of [batch, channels, height, width], padded with `fill`."""
    batch, channels, size = *x.shape[:2], x.shape[2:]
    padded = np.full((channels, *window.padded(size), batch), fill, x.dtype)
    padded[window.inside(size)] = x.transpose(1, 2, 3, 0)
    pixels = window.kernel[0] * window.kernel[1]
    patches = np.empty((channels, pixels, *window.stops(size), batch), x.dtype)
    for pixel, track in enumerate(window.tracks(size)):
        patches[:, pixel] = padded[track]
    return patches


def _over_patches(x_shape: Shape, window: Window) -> str:
    patch = f"{{grad}}[c, {window.kernel[1]} · i + j, {window.stop(0)}, {window.stop(1)}, n]"
    return window.at_each_pixel(x_shape, patch)


@unfold.rule("x", formula=_over_patches)
def _(grad: Value, x_shape: Shape, window: Window) -> Value:
    return fold(grad, window, x_shape[2:])


@primitive()
def fold(patches: Array, window: Window, size: Shape) -> Value:
    """Images of `size` with each patch laid in its place. Where patches overlap, they add up."""
    padded = np.zeros((len(patches), *window.padded(size), patches.shape[-1]), patches.dtype)
    for pixel, track in enumerate(window.tracks(size)):
        padded[track] += patches[:, pixel]
    return batch_first(padded[window.inside(size)])


def _from_pixels(patches_shape: Shape, window: Window) -> str:
    pixel = f"{{grad}}[n, c, {window.pixel(0)}, {window.pixel(1)}]"
    picked = f"[k = {window.kernel[1]} · i + j] · {pixel}"
    return f"at[{ranges('ckrsn', patches_shape)}](Σ[{window.elements()}]({picked}))"


@fold.rule("patches", formula=_from_pixels)
def _(grad: Value, window: Window) -> Value:
    return unfold(grad, window, 0)
