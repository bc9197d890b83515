"""The common losses, each as one node. `reduction` is "mean", "sum" or "none"."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from tinygrad_edu.core.base import Array, Shape, Value
from tinygrad_edu.core.broadcasting import sum
from tinygrad_edu.core.primitive import primitive
from tinygrad_edu.core.promotion import floating
from tinygrad_edu.primitives.activations import log_softmax, sigmoid, softplus
from tinygrad_edu.primitives.arithmetic import abs, exp, log, log1p, sign
from tinygrad_edu.primitives.selection import maximum

_LOG_FLOOR = -100  # PyTorch's: a probability of exactly 0 gives a large loss, not an infinite one


def _promote_pair(values: list[Any]) -> list[Any]:
    return [*floating(values[:2]), values[2]]


def _reduce(losses: Value, reduction: str) -> Value:
    if reduction == "none":
        return losses
    total = sum(losses, tuple(range(losses.ndim)), False)
    return total / math.prod(losses.shape) if reduction == "mean" else total


def _share(grad: Value, shape: Shape, reduction: str) -> Value:
    """The gradient of each single loss."""
    return grad / math.prod(shape) if reduction == "mean" else grad


@primitive(promote=_promote_pair, fused=True)
def mse_loss(prediction: Value, target: Value, reduction: str) -> Value:
    return _reduce((prediction - target) ** 2, reduction)


@mse_loss.rule("prediction", formula="{grad} · 2 · ({prediction} − {target}){mean}")
def _(grad: Value, prediction: Value, target: Value, reduction: str) -> Value:
    error = prediction - target
    return error * (2 * _share(grad, error.shape, reduction))


@mse_loss.rule("target", formula="{grad} · 2 · ({target} − {prediction}){mean}")
def _(grad: Value, prediction: Value, target: Value, reduction: str) -> Value:
    error = target - prediction
    return error * (2 * _share(grad, error.shape, reduction))


@primitive(promote=_promote_pair, fused=True)
def l1_loss(prediction: Value, target: Value, reduction: str) -> Value:
    return _reduce(abs(prediction - target), reduction)


@l1_loss.rule("prediction", formula="{grad} · sign({prediction} − {target}){mean}")
def _(grad: Value, prediction: Value, target: Value, reduction: str) -> Value:
    direction = sign(prediction - target)
    return direction * _share(grad, direction.shape, reduction)


@l1_loss.rule("target", formula="{grad} · sign({target} − {prediction}){mean}")
def _(grad: Value, prediction: Value, target: Value, reduction: str) -> Value:
    direction = sign(target - prediction)
    return direction * _share(grad, direction.shape, reduction)


@primitive(fused=True)
def binary_cross_entropy(p: Value, target: Value, reduction: str) -> Value:
    log_yes, log_no = maximum(log(p), _LOG_FLOOR), maximum(log1p(-p), _LOG_FLOOR)
    return _reduce((target - 1) * log_no - target * log_yes, reduction)


@binary_cross_entropy.rule("p", formula="{grad} · ({p} − {target}) / ({p} · (1 − {p})){mean}")
def _(grad: Value, p: Value, target: Value, reduction: str) -> Value:
    return _share(grad, p.shape, reduction) * (p - target) / maximum(p * (1 - p), 1e-12)


@binary_cross_entropy.rule("target", formula="{grad} · ln((1 − {p}) / {p}){mean}")
def _(grad: Value, p: Value, reduction: str) -> Value:
    return _share(grad, p.shape, reduction) * (log1p(-p) - log(p))


@primitive(promote=_promote_pair, fused=True)
def binary_cross_entropy_with_logits(logits: Value, target: Value, reduction: str) -> Value:
    return _reduce((1 - target) * logits + softplus(-logits), reduction)


@binary_cross_entropy_with_logits.rule("logits", formula="{grad} · (σ({logits}) − {target}){mean}")
def _(grad: Value, logits: Value, target: Value, reduction: str) -> Value:
    return _share(grad, logits.shape, reduction) * (sigmoid(logits) - target)


@binary_cross_entropy_with_logits.rule("target", formula="{grad} · (−{logits}){mean}")
def _(grad: Value, logits: Value, reduction: str) -> Value:
    return _share(grad, logits.shape, reduction) * -logits


@primitive()
def check_labels(labels: Array, classes: int, ignored: int | None) -> Value:
    """Refuse a label that is no class: as an index, -1 would quietly mean the last one."""
    if labels.size and np.maximum.reduce(labels.astype(np.uint64), None) >= classes:
        strays = labels[((labels < 0) | (labels >= classes)) & (labels != ignored)]
        if strays.size:
            raise IndexError(
                f"Target {strays[0]} is out of bounds: with {classes} outputs, labels run from 0 "
                f"to {classes - 1}. Number the classes from 0, and give the last layer one "
                "output for each."
            )
    return labels


@primitive(notation="{x}[row, {labels}]")
def pick(x: Array, labels: Array) -> Value:
    """From each row of [n, classes], the element at that row's label."""
    return x[np.arange(len(labels)), labels]


@pick.rule("x", formula="{grad} · onehot({labels})")
def _(grad: Value, labels: Value, x_shape: Shape) -> Value:
    return place(grad, labels, x_shape)


@primitive()
def place(values: Array, labels: Array, shape: Shape) -> Array:
    """Zeros of [n, classes], with each row's value at that row's label."""
    out = np.zeros(shape, values.dtype)
    out[np.arange(len(labels)), labels] = values
    return out


@place.rule("values", formula="{grad}[row, {labels}]")
def _(grad: Value, labels: Value) -> Value:
    return pick(grad, labels)


@primitive(fused=True)
def nll_loss(log_p: Value, labels: Value, reduction: str) -> Value:
    """Minus the log-probability of each row's label."""
    return -_reduce(pick(log_p, check_labels(labels, log_p.shape[1], None)), reduction)


@nll_loss.rule("log_p", formula="{grad} · (−onehot({labels})){mean}")
def _(grad: Value, labels: Value, log_p_shape: Shape, reduction: str) -> Value:
    return place(-_share(grad, labels.shape, reduction), labels, log_p_shape)


@primitive(fused=True, keeps="log_p")
def cross_entropy(logits: Value, labels: Value, reduction: str) -> Value:
    log_p = log_softmax(logits, (1,))
    return nll_loss.forward(log_p, labels, reduction), log_p


@cross_entropy.rule("logits", formula="{grad} · (softmax({logits}) − onehot({labels})){mean}")
def _(grad: Value, log_p: Value, labels: Value, reduction: str) -> Value:
    each = _share(grad, labels.shape, reduction)
    return exp(log_p) * each[..., None] - place(each, labels, log_p.shape)
