"""Batch norm and layer norm, each as one node.

Both compute ``x̂ = (x − mean) / σ``, with ``σ = √(variance + eps)``, and then ``x̂ · weight + bias``.
They differ only in the axes that the mean and the variance are taken over.
"""

import math
from collections.abc import Callable
from typing import Any

from tinygrad_edu.core.base import Shape, Value
from tinygrad_edu.core.primitive import primitive
from tinygrad_edu.core.values.broadcasting import sum
from tinygrad_edu.primitives.arithmetic import sqrt
from tinygrad_edu.primitives.layers.windows import IMAGES
from tinygrad_edu.primitives.reductions import mean
from tinygrad_edu.primitives.reshaping import cat

_STANDARDIZED = (
    "μ = mean(X, dim={axes}); σ² = mean((X − μ)², dim={axes}); x̂ = (X − μ) / √(σ² + {eps})"
)
_SCALED = "x̂ · γ + β"
_THROUGH_MOMENTS = "(g − m₁ − x̂ · m₂) / √(σ² + {eps})"
_MEANS = "m₁ = mean(g, dim={axes}); m₂ = mean(g · x̂, dim={axes})"


def _of_channels(text: str, moments: str = _STANDARDIZED) -> Callable[..., Any]:
    """A formula of batch norm, in which `@` stands for the axes that a channel's value lacks."""

    def formula(x_shape: Shape, weight: Value, bias: Value) -> Any:
        full = f"{text}, where g = {{grad}} · γ; {_MEANS}; {moments}".replace("X", "{x}")
        full = full.replace(" · γ", "") if weight is None else f"{full}; γ = {{weight}}@"
        full = full.replace(" + β", "") if bias is None else f"{full}; β = {{bias}}@"
        lacking = f"[:{', None' * (len(x_shape) - 2)}]" if len(x_shape) > 2 else ""
        return full.replace("@", lacking), {"axes": (0, *range(2, len(x_shape)))}

    return formula


def _of_rows(text: str) -> Callable[..., Any]:
    """A formula of layer norm. Group norm's runs are no whole axes, so they become rows."""

    def formula(x_shape: Shape, size: int) -> Any:
        starts = [at for at in range(len(x_shape)) if math.prod(x_shape[at:]) == size]
        x, grad, at, count = "{x}", "{grad}", max(starts, default=1), len(x_shape) if starts else 2
        if not starts:
            x, grad = (f"reshape({name}, {{rows_shape}})" for name in (x, grad))
        full = f"{text}, where g = {grad} · {{weight}}; {_MEANS}; {_STANDARDIZED.replace('X', x)}"
        options = {"axes": tuple(range(at, count)), "batch": tuple(range(at))}
        return full, options | {"rows_shape": (math.prod(x_shape) // max(size, 1), size)}

    return formula


def _center(x: Value, axes: Shape, eps: float) -> tuple[Value, Value]:
    """``x − mean``, and the moments: the mean and σ, stacked."""
    average = mean(x, axes, True)
    centered = x - average
    sigma = sqrt(mean(centered * centered, axes, True) + eps)
    return centered, cat(0, (0, 1, 2), average[None], sigma[None])


def _through_moments(grad: Value, x: Value, moments: Value, axes: Shape) -> Value:
    """σ times the gradient of x. Each element moves the mean and σ too, hence two more terms."""
    centered = x - moments[0]
    stretch = mean(grad * centered, axes, True) / (moments[1] * moments[1])
    return grad - mean(grad, axes, True) - centered * stretch


def all_but_channels(x: Value) -> Shape:
    return (0, *range(2, x.ndim))


def per_channel(values: Value, x: Value) -> Value:
    """One value for each channel, shaped to broadcast against [batch, channels, ...]."""
    return values.reshape(-1, *[1] * (x.ndim - 2))


@primitive(notation=_of_channels(_SCALED), axes={"x": IMAGES}, fused=True, keeps="moments")
def batch_norm(x: Value, weight: Value, bias: Value, eps: float) -> Value:
    """Standardize each channel of [batch, channels, ...], over the whole batch."""
    centered, moments = _center(x, all_but_channels(x), eps)
    out = centered * _gain(weight, moments[1])
    return (out if bias is None else out + per_channel(bias, x)), moments


def _gain(weight: Value, sigma: Value) -> Value:
    return (1 if weight is None else per_channel(weight, sigma)) / sigma


@batch_norm.rule("x", formula=_of_channels(_THROUGH_MOMENTS))
def _(grad: Value, x: Value, weight: Value, moments: Value) -> Value:
    return _through_moments(grad, x, moments, all_but_channels(x)) * _gain(weight, moments[1])


@batch_norm.rule("weight", formula=_of_channels("Σ({grad} · x̂, dim={axes})"))
def _(grad: Value, x: Value, moments: Value) -> Value:
    return sum(grad * (x - moments[0]), all_but_channels(x), False) / moments[1].reshape(-1)


@batch_norm.rule("bias", formula=_of_channels("Σ({grad}, dim={axes})"))
def _channel_sums(grad: Value) -> Value:
    return sum(grad, all_but_channels(grad), False)


_REMEMBERED = "μ = {mean}@; σ² = {var}@; x̂ = (X − μ) / √(σ² + {eps})"


@primitive(
    name="batch_norm",
    notation=_of_channels(_SCALED, _REMEMBERED),
    axes={"x": IMAGES},
    fused=True,
)
def fixed_norm(x: Value, weight: Value, bias: Value, mean: Value, var: Value, eps: float) -> Value:
    """Batch norm outside training: the mean and the variance are given."""
    out = (x - per_channel(mean, x)) * _fixed_gain(weight, var, eps, x)
    return out if bias is None else out + per_channel(bias, x)


def _fixed_gain(weight: Value, var: Value, eps: float, x: Value) -> Value:
    return per_channel((1 if weight is None else weight) / sqrt(var + eps), x)


@fixed_norm.rule("x", formula=_of_channels("g / √(σ² + {eps})", _REMEMBERED))
def _(grad: Value, weight: Value, var: Value, eps: float) -> Value:
    return grad * _fixed_gain(weight, var, eps, grad)


@fixed_norm.rule("weight", formula=_of_channels("Σ({grad} · x̂, dim={axes})", _REMEMBERED))
def _(grad: Value, x: Value, mean: Value, var: Value, eps: float) -> Value:
    return _channel_sums(grad * (x - per_channel(mean, x))) / sqrt(var + eps)


fixed_norm.rule("bias", formula=_of_channels("Σ({grad}, dim={axes})"))(_channel_sums)


@primitive(notation=_of_rows("x̂ · {weight} + {bias}"), fused=True, keeps="moments")
def layer_norm(x: Value, weight: Value, bias: Value, size: int, eps: float) -> Value:
    """Standardize each run of `size` elements by itself."""
    centered, moments = _center(x.reshape(-1, size), (1,), eps)
    out = (centered / moments[1]).reshape(x.shape)
    out = out if weight is None else out * weight
    return (out if bias is None else out + bias), moments


@layer_norm.rule("x", formula=_of_rows(_THROUGH_MOMENTS))
def _(grad: Value, x: Value, weight: Value, moments: Value, size: int) -> Value:
    rows = (grad if weight is None else grad * weight).reshape(-1, size)
    return (_through_moments(rows, x.reshape(-1, size), moments, (1,)) / moments[1]).reshape(
        x.shape
    )


@layer_norm.rule("weight", formula=_of_rows("Σ({grad} · x̂, dim={batch})"))
def _(grad: Value, x: Value, moments: Value, size: int, weight_shape: Shape) -> Value:
    standard = (x.reshape(-1, size) - moments[0]) / moments[1]
    return sum(grad.reshape(-1, size) * standard, (0,), False).reshape(weight_shape)


@layer_norm.rule("bias", formula=_of_rows("Σ({grad}, dim={batch})"))
def _(grad: Value, size: int, bias_shape: Shape) -> Value:
    return sum(grad.reshape(-1, size), (0,), False).reshape(bias_shape)
