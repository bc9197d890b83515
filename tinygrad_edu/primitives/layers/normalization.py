"""Batch norm and layer norm, each as one node.

Both compute ``x̂ = (x − mean) / σ``, with ``σ = √(variance + eps)``, and then ``x̂ · weight + bias``.
They differ only in the axes that the mean and the variance are taken over.
"""

from tinygrad_edu.core.base import Shape, Value
from tinygrad_edu.core.primitive import primitive
from tinygrad_edu.core.values.broadcasting import sum
from tinygrad_edu.primitives.arithmetic import sqrt
from tinygrad_edu.primitives.reductions import mean
from tinygrad_edu.primitives.reshaping import cat

_NOTATION = "({x} − μ) / σ · {weight} + {bias}"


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


@primitive(notation=_NOTATION, fused=True, keeps="moments")
def batch_norm(x: Value, weight: Value, bias: Value, eps: float) -> Value:
    """Standardize each channel of [batch, channels, ...], over the whole batch."""
    centered, moments = _center(x, all_but_channels(x), eps)
    out = centered * _gain(weight, moments[1])
    return (out if bias is None else out + per_channel(bias, x)), moments


def _gain(weight: Value, sigma: Value) -> Value:
    return (1 if weight is None else per_channel(weight, sigma)) / sigma


@batch_norm.rule(
    "x",
    formula="{weight} / σ · ({grad} − mean({grad}) − x̂ · mean({grad} · x̂)), "
    "where x̂ = ({x} − μ) / σ",
)
def _(grad: Value, x: Value, weight: Value, moments: Value) -> Value:
    return _through_moments(grad, x, moments, all_but_channels(x)) * _gain(weight, moments[1])


@batch_norm.rule("weight", formula="Σ {grad} · x̂, where x̂ = ({x} − μ) / σ")
def _(grad: Value, x: Value, moments: Value) -> Value:
    return sum(grad * (x - moments[0]), all_but_channels(x), False) / moments[1].reshape(-1)


@batch_norm.rule("bias", formula="Σ {grad}")
def _(grad: Value) -> Value:
    return sum(grad, all_but_channels(grad), False)


@primitive(notation=_NOTATION, fused=True, keeps="moments")
def layer_norm(x: Value, weight: Value, bias: Value, size: int, eps: float) -> Value:
    """Standardize each run of `size` elements by itself."""
    centered, moments = _center(x.reshape(-1, size), (1,), eps)
    out = (centered / moments[1]).reshape(x.shape)
    out = out if weight is None else out * weight
    return (out if bias is None else out + bias), moments


@layer_norm.rule(
    "x",
    formula="(g − mean(g) − x̂ · mean(g · x̂)) / σ, "
    "where g = {grad} · {weight} and x̂ = ({x} − μ) / σ",
)
def _(grad: Value, x: Value, weight: Value, moments: Value, size: int) -> Value:
    rows = (grad if weight is None else grad * weight).reshape(-1, size)
    return (_through_moments(rows, x.reshape(-1, size), moments, (1,)) / moments[1]).reshape(
        x.shape
    )


@layer_norm.rule("weight", formula="Σ {grad} · x̂, where x̂ = ({x} − μ) / σ")
def _(grad: Value, x: Value, moments: Value, size: int, weight_shape: Shape) -> Value:
    standard = (x.reshape(-1, size) - moments[0]) / moments[1]
    return sum(grad.reshape(-1, size) * standard, (0,), False).reshape(weight_shape)


@layer_norm.rule("bias", formula="Σ {grad}")
def _(grad: Value, size: int, bias_shape: Shape) -> Value:
    return sum(grad.reshape(-1, size), (0,), False).reshape(bias_shape)
