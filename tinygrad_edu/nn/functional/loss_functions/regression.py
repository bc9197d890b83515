"""Losses for predicting numbers."""

import math

import numpy as np

from tinygrad_edu._tensor import Tensor
from tinygrad_edu.core.apply import apply
from tinygrad_edu.core.base import Shape
from tinygrad_edu.core.messages.errors import broadcast_mismatch, require_tensor
from tinygrad_edu.core.observers import events
from tinygrad_edu.core.primitive import Primitive
from tinygrad_edu.nn.functional.checks import layer, warn
from tinygrad_edu.nn.functional.loss_functions.reduction import choose_reduction, reduce_losses
from tinygrad_edu.primitives.layers import losses


def mse_loss(
    input: Tensor,
    target: Tensor,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: str = "mean",
    weight: Tensor | None = None,
) -> Tensor:
    """The mean of ``(input - target)²``, over every element."""
    reduction = choose_reduction(size_average, reduce, reduction)
    return _distance(losses.mse_loss, input, target, reduction, weight)


def l1_loss(
    input: Tensor,
    target: Tensor,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: str = "mean",
    weight: Tensor | None = None,
) -> Tensor:
    """The mean of ``|input - target|``, over every element."""
    reduction = choose_reduction(size_average, reduce, reduction)
    return _distance(losses.l1_loss, input, target, reduction, weight)


@layer
def huber_loss(
    input: Tensor,
    target: Tensor,
    reduction: str = "mean",
    delta: float = 1.0,
    weight: Tensor | None = None,
) -> Tensor:
    """``error² / 2`` up to an error of `delta`, and a straight line from there on."""
    if delta <= 0:
        raise RuntimeError(f"delta must be above 0, not {delta}.")
    check_pair("huber_loss", input, target)
    each = _huber(input - target, delta)
    each = each if weight is None else each * weight
    return reduce_losses(each, choose_reduction(None, None, reduction))


@layer
def smooth_l1_loss(
    input: Tensor,
    target: Tensor,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: str = "mean",
    beta: float = 1.0,
) -> Tensor:
    """`l1_loss` with its corner rounded off within ±`beta`: ``huber_loss / beta``."""
    if beta < 0:
        raise RuntimeError(f"beta cannot be negative, but is {beta}.")
    check_pair("smooth_l1_loss", input, target)
    each = _huber(input - target, beta) / beta if beta else (input - target).abs()
    return reduce_losses(each, choose_reduction(size_average, reduce, reduction))


def _huber(error: Tensor, delta: float) -> Tensor:
    within = error.clamp(-delta, delta)
    return within * (error - within / 2)


def _distance(
    loss: Primitive, input: Tensor, target: Tensor, reduction: str, weight: Tensor | None
) -> Tensor:
    check_pair(loss.name, input, target)
    if weight is None:
        return apply(loss, input, target, reduction)
    if weight.shape != input.shape:
        raise ValueError(f"The weight needs the input's shape, {list(input.shape)}.")
    weighted = apply(loss, input, target, "none") * weight
    if reduction == "none":
        return weighted
    return weighted.sum() / weight.sum() if reduction == "mean" else weighted.sum()


def _both_stretch(first: Shape, second: Shape) -> bool:
    """Whether they broadcast to more elements than either has, as [n, 1] and [n] do."""
    if broadcast_mismatch([first, second]):
        return False
    return math.prod(np.broadcast_shapes(first, second)) > max(math.prod(first), math.prod(second))


def check_pair(name: str, input: Tensor, target: Tensor) -> None:
    """Like PyTorch, broadcast a target of another shape, but say so."""
    require_tensor(input, name)
    require_tensor(target, name)
    if input._array.shape == target._array.shape:
        return
    if events.is_muted.on and events.current_tracer.get():
        return  # the Trainer is trying which shape of targets a loss is written for
    if not events.is_muted.on and _both_stretch(input._array.shape, target._array.shape):
        for listener in events.loss_broadcasts:
            listener(name, input, target)
    else:
        warn(
            f"{name} got an input of shape {list(input.shape)} and a target of shape "
            f"{list(target.shape)}. They will be broadcast, which is seldom what is meant."
        )
