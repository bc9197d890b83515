"""The options that describe a sliding window, and the patches that it sees."""

import math
import operator
from collections.abc import Iterable
from typing import Any

from tinygrad_edu._tensor import Tensor
from tinygrad_edu.core.apply import apply
from tinygrad_edu.core.base import Shape
from tinygrad_edu.core.messages.errors import in_layer
from tinygrad_edu.core.values.shapes import Sizes
from tinygrad_edu.nn.functional.checks import layer, require_layout
from tinygrad_edu.primitives.layers import windows
from tinygrad_edu.primitives.layers.windows import Window

SIGNALS = ("batch, channels, length", "channels, length")
IMAGES = ("batch, channels, height, width", "channels, height, width")


def each_side(value: Any, count: int) -> tuple[Any, ...]:
    """An option as a tuple. One number stands for `count` of them."""
    is_many = isinstance(value, Iterable) and getattr(value, "ndim", None) != 0
    values = tuple(value) if is_many else (value,)
    return values * count if len(values) == 1 else values


def as_row(value: Sizes, down: int = 1) -> Shape:
    """A 1-d option as a 2-d one: a signal is an image of height 1."""
    return (down, *each_side(value, 1))


def window_of(kernel: Sizes, stride: Sizes, dilation: Sizes, padding: Sizes) -> Window:
    options = {"kernel_size": kernel, "stride": stride, "dilation": dilation, "padding": padding}
    pairs = []
    for name, value in options.items():
        try:
            pairs.append(tuple(map(operator.index, each_side(value, 2))))
        except TypeError:
            message = f"{name} must be whole numbers, not {value!r}. To divide a size, use `//`."
            raise TypeError(in_layer(message)) from None
        least = 0 if name == "padding" else 1
        if len(pairs[-1]) != 2 or min(pairs[-1]) < least:
            message = f"{name} takes a number of {least} or more, or one for each dimension"
            raise RuntimeError(in_layer(f"{message}, but got {value!r}."))
    return Window._make([*pairs, pairs[-1]])


def size_before(window: Window, stops: Shape) -> Shape:
    """The smallest image on which the window stops so often: the opposite of `Window.stops`."""
    return tuple(
        (count - 1) * window.stride[axis] + window.reach(axis) - 2 * window.before[axis]
        for axis, count in enumerate(stops)
    )


def require_room(window: Window, size: Shape, name: str) -> None:
    if min(window.stops(size)) < 1:
        padded, reach = window.padded(size), (window.reach(0), window.reach(1))
        raise RuntimeError(
            in_layer(
                f"{name} has a window of {reach[0]}×{reach[1]}, but its input, with the padding, "
                f"is only {padded[0]}×{padded[1]}. The layers before have shrunk it too far: "
                "give them padding, pool less often, or start from a larger input."
            )
        )


@layer
def unfold(
    input: Tensor, kernel_size: Sizes, dilation: Sizes = 1, padding: Sizes = 0, stride: Sizes = 1
) -> Tensor:
    """A column for each patch of an image: [batch, channels · window's pixels, places].

    >>> F.unfold(tg.arange(6.0).view(1, 1, 2, 3), 2)[0].T
    tensor([[0., 1., 3., 4.],
            [1., 2., 4., 5.]])
    """
    require_layout(input, "unfold", *IMAGES)
    if input.ndim == 3:
        return unfold(input[None], kernel_size, dilation, padding, stride)[0]
    window = window_of(kernel_size, stride, dilation, padding)
    require_room(window, input.shape[2:], "unfold")
    patches = apply(windows.unfold, input, window, 0)
    return patches.flatten(2, 3).flatten(0, 1).permute(2, 0, 1).contiguous()


@layer
def fold(
    input: Tensor,
    output_size: Sizes,
    kernel_size: Sizes,
    dilation: Sizes = 1,
    padding: Sizes = 0,
    stride: Sizes = 1,
) -> Tensor:
    """Lay the columns that `unfold` gives back into an image. Where they overlap, they add up."""
    require_layout(input, "fold", "batch, patch, places", "patch, places")
    if input.ndim == 2:
        return fold(input[None], output_size, kernel_size, dilation, padding, stride)[0]
    window, size = window_of(kernel_size, stride, dilation, padding), each_side(output_size, 2)
    pixels, stops = math.prod(window.kernel), window.stops(size)
    if input.shape[1] % pixels or input.shape[2] != math.prod(stops):
        raise RuntimeError(
            in_layer(
                f"To make images of {list(size)}, fold expects [batch, channels · {pixels}, "
                f"{math.prod(stops)}], but got shape {list(input.shape)}."
            )
        )
    patches = input.permute(1, 2, 0).reshape(input.shape[1] // pixels, pixels, *stops, len(input))
    return apply(windows.fold, patches, window, size)
