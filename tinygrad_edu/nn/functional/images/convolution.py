"""Convolutions. The 1-d ones treat a signal as an image of height 1."""

from tinygrad_edu._tensor import Tensor
from tinygrad_edu.core.apply import apply
from tinygrad_edu.core.base import Shape
from tinygrad_edu.core.messages.errors import in_layer
from tinygrad_edu.core.values.shapes import Sizes
from tinygrad_edu.nn.functional.checks import layer, require_dtype_of, require_layout
from tinygrad_edu.nn.functional.images.padding import pad
from tinygrad_edu.nn.functional.images.windows import (
    IMAGES,
    SIGNALS,
    as_row,
    each_side,
    require_room,
    size_before,
    window_of,
)
from tinygrad_edu.primitives.layers import convolution


def conv2d(
    input: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    stride: Sizes = 1,
    padding: Sizes | str = 0,
    dilation: Sizes = 1,
    groups: int = 1,
) -> Tensor:
    """Slide kernels of [out_channels, in_channels / groups, height, width] over images.

    Each output pixel is the sum of a kernel times the patch under it. The kernel is not flipped.

    >>> edge_finder = tg.tensor([[[[-1.0, 1.0]]]])
    >>> F.conv2d(tg.tensor([[[0.0, 0.0, 5.0, 5.0]]]), edge_finder)
    tensor([[[0., 5., 0.]]])
    """
    _check("conv2d", input, weight, bias, groups, IMAGES)
    if input.ndim == 3:
        return conv2d(input[None], weight, bias, stride, padding, dilation, groups)[0]
    kernel = weight._array.shape[2:]
    window = window_of(kernel, stride, dilation, 0 if isinstance(padding, str) else padding)
    if isinstance(padding, str):
        before, after = named_padding(padding, kernel, window.stride, window.dilation)
        window = window._replace(before=before, after=after)
    require_room(window, input._array.shape[2:], "The convolution")
    return apply(convolution.conv2d, input, weight, bias, window, groups)


@layer
def conv1d(
    input: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    stride: Sizes = 1,
    padding: Sizes | str = 0,
    dilation: Sizes = 1,
    groups: int = 1,
) -> Tensor:
    """Slide kernels of [out_channels, in_channels / groups, width] along signals."""
    _check("conv1d", input, weight, bias, groups, SIGNALS)
    padding = padding if isinstance(padding, str) else as_row(padding, 0)
    image, kernels = input.unsqueeze(-2), weight.unsqueeze(-2)
    out = conv2d(image, kernels, bias, as_row(stride), padding, as_row(dilation), groups)
    return out.squeeze(-2)


def named_padding(
    name: str, kernel: Shape, stride: Shape, dilation: Shape, error: type[Exception] = RuntimeError
) -> tuple[Shape, Shape]:
    """The padding before and after each dimension: none for "valid", and enough for "same"."""
    if name not in ("same", "valid"):
        raise error(f"padding must be 'same', 'valid' or numbers, not {name!r}.")
    if name == "same" and max(stride) > 1:
        raise error("padding='same' needs a stride of 1. Give the padding as a number.")
    lost = [gap * (size - 1) * (name == "same") for size, gap in zip(kernel, dilation, strict=True)]
    return tuple(n // 2 for n in lost), tuple(n - n // 2 for n in lost)


@layer
def conv_transpose2d(
    input: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    stride: Sizes = 1,
    padding: Sizes = 0,
    output_padding: Sizes = 0,
    groups: int = 1,
    dilation: Sizes = 1,
) -> Tensor:
    """Each pixel stamps its kernel onto a larger image, as in the backward pass of `conv2d`.

    The weight is [in_channels, out_channels / groups, height, width]. With a stride, `conv2d`
    shrinks several sizes to the same one, and `output_padding` chooses which of them to return to.
    """
    _check("conv_transpose2d", input, weight, bias, groups, IMAGES)
    window = window_of(weight.shape[2:], stride, dilation, padding)
    extra = each_side(output_padding, 2)
    size = []
    for axis, least in enumerate(size_before(window, input.shape[-2:])):
        if not 0 <= extra[axis] < max(window.stride[axis], window.dilation[axis]):
            raise RuntimeError(in_layer("output_padding must be below the stride or the dilation."))
        size.append(least + extra[axis])
    if min(size) < 1:
        raise RuntimeError(
            in_layer(f"padding={padding} would crop the output to a size of {size}.")
        )
    # An output_padding of a whole stride gives the window one more stop, which stamps nothing.
    images = input if input.ndim == 4 else input[None]
    beyond = [n // step for n, step in zip(extra, window.stride, strict=True)]
    if any(beyond):
        images = pad(images, (0, beyond[1], 0, beyond[0]))
    out = apply(convolution.conv_transpose2d, images, weight, window, groups, tuple(size))
    out = out if bias is None else out + bias[:, None, None]
    return out if input.ndim == 4 else out[0]


@layer
def conv_transpose1d(
    input: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    stride: Sizes = 1,
    padding: Sizes = 0,
    output_padding: Sizes = 0,
    groups: int = 1,
    dilation: Sizes = 1,
) -> Tensor:
    """`conv_transpose2d` for signals."""
    _check("conv_transpose1d", input, weight, bias, groups, SIGNALS)
    image, kernels = input.unsqueeze(-2), weight.unsqueeze(-2)
    options = as_row(stride), as_row(padding, 0), as_row(output_padding, 0)
    return conv_transpose2d(image, kernels, bias, *options, groups, as_row(dilation)).squeeze(-2)


def _check(
    name: str,
    input: Tensor,
    weight: Tensor,
    bias: Tensor | None,
    groups: int,
    layouts: tuple[str, str],
) -> None:
    require_layout(input, name, *layouts)
    kernel = layouts[1].removeprefix("channels, ")
    require_layout(weight, f"As its weight, {name}", f"channels, channels, {kernel}")
    first, second = weight._array.shape[:2]
    inputs, outputs = (first, second * groups) if "transpose" in name else (second * groups, first)
    if groups < 1 or first % groups:
        raise RuntimeError(f"{name} cannot split {first} channels into {groups} groups.")
    if bias is not None and bias._array.shape != (outputs,):
        raise RuntimeError(f"{name} needs a bias of shape [{outputs}], not {list(bias.shape)}.")
    shape, axis = list(input._array.shape), 1 - weight.ndim
    if shape[axis] != inputs:
        if shape[-1] == inputs and (len(shape) == weight.ndim or inputs > 1):
            move = f"x.movedim(-1, {len(shape) + axis})"
            fix = f"The channels seem to come last: move them with `{move}`."
        elif len(shape) < weight.ndim and inputs == 1:
            fix = "If the first dimension is the batch, add the channel with `x.unsqueeze(1)`."
        else:
            fix = f"Set in_channels={shape[axis]}, or change what comes before the layer."
        raise RuntimeError(
            in_layer(
                f"{name} has in_channels={inputs}, but got shape {shape}, which it reads as "
                f"[{layouts[len(shape) < weight.ndim]}]. {fix}"
            )
        )
    require_dtype_of(weight, input, name)
    require_dtype_of(bias, input, name)
