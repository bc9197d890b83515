"""Bring values to mean 0 and variance 1. The kinds differ in which values are taken together."""

import math

import numpy as np

from tinygrad_edu._tensor import Tensor
from tinygrad_edu.core.apply import apply
from tinygrad_edu.core.base import Shape
from tinygrad_edu.core.messages.errors import in_layer, require_tensor
from tinygrad_edu.core.observers.provenance import called
from tinygrad_edu.core.recording.grad_mode import no_grad
from tinygrad_edu.core.values.shapes import Sizes, as_shape
from tinygrad_edu.nn.functional.checks import layer, require_dtype_of
from tinygrad_edu.nn.functional.images.padding import pad
from tinygrad_edu.primitives.layers import normalization
from tinygrad_edu.primitives.layers.normalization import all_but_channels, per_channel


def batch_norm(
    input: Tensor,
    running_mean: Tensor | None,
    running_var: Tensor | None,
    weight: Tensor | None = None,
    bias: Tensor | None = None,
    training: bool = False,
    momentum: float = 0.1,
    eps: float = 1e-5,
) -> Tensor:
    """Standardize each channel of [batch, channels, ...], then scale and shift it.

    In training it uses the batch's own mean and variance, and moves the running ones towards them
    by the share `momentum`. Otherwise it uses the running ones.
    """
    _check_channels("batch_norm", input, running_mean, running_var, weight, bias)
    input = input.contiguous()  # so that the result is too, and `.view` works on it
    if not training:
        return _batch_norm(input, running_mean, running_var, weight, bias, eps)
    if input.numel() == input.shape[1]:
        raise ValueError(
            in_layer(
                "Expected more than 1 value per channel when training, but got shape "
                f"{list(input.shape)}, and one value has no spread. To predict, call "
                "`model.eval()`. If this is an epoch's last batch, pass `drop_last=True`."
            )
        )
    _track(input, all_but_channels(input), running_mean, running_var, momentum)
    return apply(normalization.batch_norm, input, weight, bias, float(eps))


def _batch_norm(
    input: Tensor,
    mean: Tensor | None,
    var: Tensor | None,
    weight: Tensor | None,
    bias: Tensor | None,
    eps: float,
) -> Tensor:
    if mean is None or var is None:
        raise RuntimeError("Outside training, a norm needs running_mean and running_var.")
    return apply(normalization.fixed_norm, input, weight, bias, mean, var, float(eps))


@no_grad()
def _track(x: Tensor, axes: Shape, mean: Tensor | None, var: Tensor | None, share: float) -> None:
    """Move the running mean and variance of each channel towards those of `x`."""
    if mean is None or var is None or not x.numel():
        return
    average = x.mean(axes, True)
    centered, count = x - average, x.numel() // average.numel()
    variance = (centered * centered).sum(axes, True) / (count - 1)  # unbiased, unlike the batch's
    for running, seen in ((mean, average), (var, variance)):
        running.copy_((1 - share) * running + share * seen.flatten(1).mean(0))


def _scale_and_shift(x: Tensor, weight: Tensor | None, bias: Tensor | None) -> Tensor:
    x = x if weight is None else x * per_channel(weight, x)
    return x if bias is None else x + per_channel(bias, x)


@layer
def instance_norm(
    input: Tensor,
    running_mean: Tensor | None = None,
    running_var: Tensor | None = None,
    weight: Tensor | None = None,
    bias: Tensor | None = None,
    use_input_stats: bool = True,
    momentum: float = 0.1,
    eps: float = 1e-5,
) -> Tensor:
    """Standardize each channel of each example by itself."""
    _check_channels("instance_norm", input, running_mean, running_var, weight, bias)
    if not use_input_stats:
        return _batch_norm(input, running_mean, running_var, weight, bias, eps)
    if math.prod(input.shape[2:]) == 1:
        raise ValueError(
            in_layer(f"One pixel has no spread, and the shape is {list(input.shape)}.")
        )
    _track(input, all_but_channels(input)[1:], running_mean, running_var, momentum)
    return group_norm(input, input.shape[1], weight, bias, eps)


@layer
def group_norm(
    input: Tensor,
    num_groups: int,
    weight: Tensor | None = None,
    bias: Tensor | None = None,
    eps: float = 1e-5,
) -> Tensor:
    """Standardize each group of channels of each example by itself."""
    _check_channels("group_norm", input, weight, bias)
    if input.shape[1] % num_groups:
        raise RuntimeError(in_layer(f"{input.shape[1]} channels do not make {num_groups} groups."))
    size = math.prod(input.shape[1:]) // num_groups
    return _scale_and_shift(
        apply(normalization.layer_norm, input, None, None, size, float(eps)), weight, bias
    )


def layer_norm(
    input: Tensor,
    normalized_shape: Sizes,
    weight: Tensor | None = None,
    bias: Tensor | None = None,
    eps: float = 1e-5,
) -> Tensor:
    """Standardize over the last dimensions, then scale and shift each element.

    >>> F.layer_norm(tg.tensor([[1.0, 3.0], [10.0, 30.0]]), [2])
    tensor([[-1.0000,  1.0000],
            [-1.0000,  1.0000]])
    """
    shape = _check_last_dims("layer_norm", input, normalized_shape, weight, bias)
    return apply(normalization.layer_norm, input, weight, bias, math.prod(shape), float(eps))


@layer
def rms_norm(
    input: Tensor, normalized_shape: Sizes, weight: Tensor | None = None, eps: float | None = None
) -> Tensor:
    """``x / √mean(x²) * weight`` over the last dimensions: a `layer_norm` that skips the mean."""
    shape = _check_last_dims("rms_norm", input, normalized_shape, weight)
    eps = float(np.finfo(input.dtype.numpy).eps) if eps is None else eps
    mean_square = called("mean_square", (input * input).mean(tuple(range(-len(shape), 0)), True))
    out = called("x̂", input * (mean_square + eps) ** -0.5)
    return out if weight is None else out * weight


@layer
def local_response_norm(
    input: Tensor, size: int, alpha: float = 1e-4, beta: float = 0.75, k: float = 1.0
) -> Tensor:
    """AlexNet's norm: divide by ``(k + alpha * mean(x²)) ** beta``, over `size` nearby channels."""
    squares = pad((input * input).movedim(1, -1), (size // 2, (size - 1) // 2)).movedim(-1, 1)
    nearby = sum(squares[:, start : start + input.shape[1]] for start in range(size))
    return input / (k + alpha / size * nearby) ** beta


def _require_floats(name: str, input: Tensor, *parameters: Tensor | None) -> None:
    for parameter in parameters:
        require_dtype_of(parameter, input, name)
    if not input.is_floating_point():
        raise NotImplementedError(
            in_layer(f"{name} needs floats, not {input.dtype}. Use `.float()`.")
        )


def _check_channels(name: str, input: Tensor, *per_channel: Tensor | None) -> None:
    require_tensor(input, name)
    shape = list(input.shape)
    if len(shape) < 2:
        raise RuntimeError(in_layer(f"{name} expects [batch, channels, ...], not shape {shape}."))
    for values in per_channel:
        if values is not None and values.numel() != shape[1]:
            fix = f"Give the layer {shape[1]} as its size."
            if shape[-1] == values.numel():
                fix = "The channels seem to come last: move them with `x.movedim(-1, 1)`."
            raise RuntimeError(
                in_layer(
                    f"{name} expects {values.numel()} channels in dimension 1, but got shape "
                    f"{shape}. {fix}"
                )
            )
    _require_floats(name, input, *per_channel)


def _check_last_dims(name: str, input: Tensor, sizes: Sizes, *parameters: Tensor | None) -> Shape:
    require_tensor(input, name)
    shape = as_shape([sizes])
    if input._array.shape[-len(shape) :] != shape:
        raise RuntimeError(
            in_layer(
                f"{name} expects an input whose shape ends in {list(shape)}, but got "
                f"{list(input.shape)}. Set normalized_shape={list(input.shape[-len(shape) :])}."
            )
        )
    if any(p is not None and p._array.shape != shape for p in parameters):
        raise RuntimeError(f"{name} needs a weight and a bias of shape {list(shape)}.")
    _require_floats(name, input, *parameters)
    return shape
