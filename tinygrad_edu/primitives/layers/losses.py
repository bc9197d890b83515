"""The common losses, each as one node. `reduction` is "mean", "sum" or "none"."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from tinygrad_edu.core.base import Array, Shape, Value, raw
from tinygrad_edu.core.primitive import primitive
from tinygrad_edu.core.values.broadcasting import sum
from tinygrad_edu.core.values.constants import identity, row_numbers
from tinygrad_edu.core.values.promotion import floating
from tinygrad_edu.primitives.arithmetic import abs, exp, log, log1p, sign
from tinygrad_edu.primitives.comparison import keep, maximum
from tinygrad_edu.primitives.layers.activations import log_softmax, sigmoid, softplus
from tinygrad_edu.primitives.reductions import at_least_float32, mean

_FLOAT = np.dtype(float)
_ONE_HOT = ", where t = onehot({labels}, {classes}); p = softmax({logits}, dim=1)"
_LOG_FLOOR = -100  # PyTorch's: a probability of exactly 0 gives a large loss, not an infinite one


def _promote_pair(values: list[Any]) -> list[Any]:
    return [*floating(values[:2]), values[2]]


def _reduce(losses: Value, reduction: str) -> Value:
    if reduction == "none":
        return losses
    axes = tuple(range(losses.ndim))
    return mean.forward(losses, axes, False) if reduction == "mean" else sum(losses, axes, False)


def _losses_shape(operands: list[Any]) -> Shape:
    """One loss for each label, or for each element of a prediction and its target."""
    first, second = (getattr(x, "shape", ()) for x in operands[:2])
    is_labels = getattr(operands[1], "dtype", _FLOAT).kind != "f" and len(second) < len(first)
    return second if is_labels else np.broadcast_shapes(first, second)


def _reduced(one_loss: str) -> Callable[..., Any]:
    """The definition of a loss, given that of a single one."""
    main, comma, where = one_loss.partition(", where ")

    def formula(operands: list[Any], reduction: str) -> Any:
        axes = tuple(range(len(_losses_shape(operands))))
        function = "mean" if reduction == "mean" else "Σ"
        text = main if reduction == "none" else f"{function}({main}, dim={{axes}})"
        return text + comma + where, {"axes": axes, "classes": operands[0].shape[1] if where else 0}

    return formula


def _each(rule: str) -> Callable[..., Any]:
    """The formula of a rule, given that for a single loss."""
    main, comma, where = rule.partition(", where ")

    def formula(operands: list[Any], reduction: str) -> Any:
        text = f"{main} / {math.prod(_losses_shape(operands))}" if reduction == "mean" else main
        if where and reduction == "none":  # each row's gradient goes to all its classes
            text = text.replace("{grad}", "{grad}[:, None]")
        return text + comma + where, {"classes": operands[0].shape[1] if where else 0}

    return formula


def _share(grad: Value, shape: Shape, reduction: str) -> Value:
    """The gradient of each single loss."""
    return at_least_float32(grad) / math.prod(shape) if reduction == "mean" else grad


@primitive(definition=_reduced("({prediction} − {target})²"), promote=_promote_pair, fused=True)
def mse_loss(prediction: Value, target: Value, reduction: str) -> Value:
    return _reduce((prediction - target) ** 2, reduction)


@mse_loss.rule("prediction", formula=_each("{grad} · 2 · ({prediction} − {target})"))
def _(grad: Value, prediction: Value, target: Value, reduction: str) -> Value:
    error = prediction - target
    return error * (2 * _share(grad, error.shape, reduction))


@mse_loss.rule("target", formula=_each("{grad} · 2 · ({target} − {prediction})"))
def _(grad: Value, prediction: Value, target: Value, reduction: str) -> Value:
    error = target - prediction
    return error * (2 * _share(grad, error.shape, reduction))


@primitive(definition=_reduced("|{prediction} − {target}|"), promote=_promote_pair, fused=True)
def l1_loss(prediction: Value, target: Value, reduction: str) -> Value:
    return _reduce(abs(prediction - target), reduction)


@l1_loss.rule("prediction", formula=_each("{grad} · sign({prediction} − {target})"))
def _(grad: Value, prediction: Value, target: Value, reduction: str) -> Value:
    direction = sign(prediction - target)
    return direction * _share(grad, direction.shape, reduction)


@l1_loss.rule("target", formula=_each("{grad} · sign({target} − {prediction})"))
def _(grad: Value, prediction: Value, target: Value, reduction: str) -> Value:
    direction = sign(target - prediction)
    return direction * _share(grad, direction.shape, reduction)


@primitive(definition=_reduced("−{target} · ln({p}) − (1 − {target}) · ln(1 − {p})"), fused=True)
def binary_cross_entropy(p: Value, target: Value, reduction: str) -> Value:
    log_yes, log_no = maximum(log(p), _LOG_FLOOR), maximum(log1p(-p), _LOG_FLOOR)
    return _reduce((target - 1) * log_no - target * log_yes, reduction)


@binary_cross_entropy.rule("p", formula=_each("{grad} · ({p} − {target}) / ({p} · (1 − {p}))"))
def _(grad: Value, p: Value, target: Value, reduction: str) -> Value:
    return _share(grad, p.shape, reduction) * (p - target) / maximum(p * (1 - p), 1e-12)


@binary_cross_entropy.rule("target", formula=_each("{grad} · ln((1 − {p}) / {p})"))
def _(grad: Value, p: Value, reduction: str) -> Value:
    return _share(grad, p.shape, reduction) * (log1p(-p) - log(p))


@primitive(
    definition=_reduced("−{target} · ln(σ({logits})) − (1 − {target}) · ln(1 − σ({logits}))"),
    promote=_promote_pair,
    fused=True,
)
def binary_cross_entropy_with_logits(logits: Value, target: Value, reduction: str) -> Value:
    return _reduce((1 - target) * logits + softplus(-logits), reduction)


@binary_cross_entropy_with_logits.rule("logits", formula=_each("{grad} · (σ({logits}) − {target})"))
def _(grad: Value, logits: Value, target: Value, reduction: str) -> Value:
    return _share(grad, logits.shape, reduction) * (sigmoid(logits) - target)


@binary_cross_entropy_with_logits.rule("target", formula=_each("{grad} · (−{logits})"))
def _(grad: Value, logits: Value, reduction: str) -> Value:
    return _share(grad, logits.shape, reduction) * -logits


@primitive()
def check_labels(labels: Array, classes: int, ignored: int | None) -> Value:
    """Refuse a label that is no class: as an index, -1 would quietly mean the last one."""
    strays = labels[((labels < 0) | (labels >= classes)) & (labels != ignored)]
    if strays.size:
        raise IndexError(
            f"Target {strays[0]} is out of bounds: with {classes} outputs, labels run from 0 to "
            f"{classes - 1}. Number the classes from 0, and give the last layer one output for "
            "each."
        )
    return labels


@primitive(definition=lambda x_shape: f"at[n < {x_shape[0]}]({{x}}[n, {{labels}}[n]])")
def pick(x: Array, labels: Array) -> Value:
    """From each row of [n, classes], the element at that row's label, which must be a class."""
    try:
        return x.take(np.ravel_multi_index((row_numbers(len(labels)), labels), x.shape))
    except ValueError:
        return x[:, 0][check_labels(labels, x.shape[1], None)]  # only an empty batch passes


@pick.rule("x", formula=lambda x_shape: f"{{grad}}[:, None] · onehot({{labels}}, {x_shape[1]})")
def _(grad: Value, labels: Value, x_shape: Shape) -> Value:
    return keep(grad[:, None], one_hot(labels, x_shape[1], np.dtype(bool)))


@primitive()
def one_hot(labels: Array, classes: int, dtype: np.dtype[Any]) -> Array:
    """A row of zeros for each label, with a 1 at the label's place."""
    if classes <= 128:
        return identity(classes, dtype).take(labels, 0)
    rows = np.zeros((len(labels), classes), dtype)
    rows[row_numbers(len(labels)), labels] = 1
    return rows


@primitive(definition=_reduced("Σ(−t · {log_p}, dim=1)" + _ONE_HOT), fused=True)
def nll_loss(log_p: Value, labels: Value, reduction: str) -> Value:
    """Minus the log-probability of each row's label."""
    return -_reduce(pick(log_p, labels), reduction)


@nll_loss.rule("log_p", formula=_each("{grad} · (−t)" + _ONE_HOT))
def _(grad: Value, labels: Value, log_p_shape: Shape, reduction: str) -> Value:
    each = -_share(grad, labels.shape, reduction)
    return keep(each[..., None], one_hot(labels, log_p_shape[1], np.dtype(bool)))


@primitive(definition=_reduced("Σ(−t · ln(p), dim=1)" + _ONE_HOT), fused=True, keeps="log_p")
def cross_entropy(logits: Value, labels: Value, reduction: str) -> Value:
    log_p = log_softmax(logits, (1,))
    return nll_loss.forward(log_p, labels, reduction), log_p


@cross_entropy.rule("logits", formula=_each("{grad} · (p − t)" + _ONE_HOT))
def _(grad: Value, log_p: Value, labels: Value, reduction: str) -> Value:
    each = _share(grad, labels.shape, reduction)
    error = exp(log_p) - one_hot(labels, log_p.shape[1], raw(log_p).dtype)
    return error * (each[:, None] if reduction == "none" else each)
