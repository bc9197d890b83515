"""The fully connected layers, as functions."""

import math

from tinygrad_edu._tensor import Tensor
from tinygrad_edu.core.apply import apply
from tinygrad_edu.core.messages.errors import in_layer, require_tensor
from tinygrad_edu.nn.functional.checks import layer, require_dtype_of
from tinygrad_edu.primitives import matrices


def linear(input: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """``input @ weight.T + bias``, for a weight of [out_features, in_features]."""
    if not isinstance(input, Tensor):
        require_tensor(input, "linear")
    if weight._array.ndim != 2:
        return input @ weight if bias is None else input @ weight + bias
    try:
        return apply(matrices.linear, input, weight, bias)
    except RuntimeError:
        _require_features(input, weight.shape[1])
        require_dtype_of(weight, input, "linear")
        raise


def _require_features(input: Tensor, expected: int) -> None:
    shape = list(input.shape)
    if shape[-1:] == [expected]:
        return
    flat = math.prod(shape[1:])
    if len(shape) > 2 and flat == expected:
        fix = "Flatten each example first, with `nn.Flatten()` or `x.flatten(1)`."
    elif len(shape) > 3:
        fix = f"Flatten each example first, with `nn.Flatten()`, and set in_features={flat}."
    elif len(shape) < 2 and expected == 1:
        fix = "Make each example a row of its own, with `x.unsqueeze(-1)`."
    else:
        fix = f"Set in_features={shape[-1] if shape else 1}, or change what comes before the layer."
        if len(shape) == 2 and shape[0] == expected:
            fix += " If the examples are in the columns, pass `x.T`."
    raise RuntimeError(
        in_layer(
            f"linear expected an input whose last dimension is {expected} (its in_features), but "
            f"got shape {shape}. {fix}"
        )
    ) from None


@layer
def bilinear(input1: Tensor, input2: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """``out[k] = input1 @ weight[k] @ input2 + bias[k]``, for a weight of [out, in1, in2]."""
    if (input1.shape[-1], input2.shape[-1]) != weight.shape[1:]:
        raise RuntimeError(
            in_layer(
                f"bilinear expected inputs whose last dimensions are {weight.shape[1]} and "
                f"{weight.shape[2]}, but got shapes {list(input1.shape)} and {list(input2.shape)}."
            )
        )
    products = input1.unsqueeze(-1) * input2.unsqueeze(-2)
    return linear(products.flatten(-2), weight.flatten(1), bias)
