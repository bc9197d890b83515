"""Losses that ask the right answer to win by a margin, and are content once it does."""

from collections.abc import Callable

from tinygrad_edu._tensor import Tensor
from tinygrad_edu.core.messages.errors import in_layer
from tinygrad_edu.nn.functional.activations import logsigmoid
from tinygrad_edu.nn.functional.checks import layer
from tinygrad_edu.nn.functional.distances import pairwise_distance
from tinygrad_edu.nn.functional.loss_functions.reduction import choose_reduction, reduce_losses
from tinygrad_edu.operations.making.creation import arange
from tinygrad_edu.operations.pointwise.masking import where


def _require_same_dims(name: str, *tensors: Tensor) -> None:
    if len({tensor.ndim for tensor in tensors}) > 1:
        shapes = ", ".join(str(list(tensor.shape)) for tensor in tensors)
        raise RuntimeError(in_layer(f"{name} needs inputs of as many dimensions, not {shapes}."))


@layer
def margin_ranking_loss(
    input1: Tensor,
    input2: Tensor,
    target: Tensor,
    margin: float = 0,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: str = "mean",
) -> Tensor:
    """``max(0, margin - y·(x1 - x2))``, where y is 1 if x1 should rank higher, and otherwise -1."""
    _require_same_dims("margin_ranking_loss", input1, input2, target)
    each = (margin - target * (input1 - input2)).clamp(min=0)
    return reduce_losses(each, choose_reduction(size_average, reduce, reduction))


@layer
def hinge_embedding_loss(
    input: Tensor,
    target: Tensor,
    margin: float = 1.0,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: str = "mean",
) -> Tensor:
    """For distances x: ``x`` where the target is 1, and ``max(0, margin - x)`` where it is -1."""
    each = where(target != -1, input, 0) + where(target != 1, (margin - input).clamp(min=0), 0)
    return reduce_losses(each, choose_reduction(size_average, reduce, reduction))


@layer
def cosine_embedding_loss(
    input1: Tensor,
    input2: Tensor,
    target: Tensor,
    margin: float = 0,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: str = "mean",
) -> Tensor:
    """``1 - cos`` for pairs whose target is 1, and ``max(0, cos - margin)`` where it is -1."""
    if not input1.ndim == input2.ndim == target.ndim + 1 <= 2:
        raise RuntimeError(
            "cosine_embedding_loss expects two inputs of [n, features] and a target of [n], but "
            f"got {list(input1.shape)}, {list(input2.shape)} and {list(target.shape)}."
        )
    squares = ((input1 * input1).sum(-1) + 1e-12) * ((input2 * input2).sum(-1) + 1e-12)
    cos = (input1 * input2).sum(-1) / squares.sqrt()
    each = where(target == 1, 1 - cos, where(target == -1, (cos - margin).clamp(min=0), 0))
    return reduce_losses(each, choose_reduction(size_average, reduce, reduction))


@layer
def triplet_margin_with_distance_loss(
    anchor: Tensor,
    positive: Tensor,
    negative: Tensor,
    *,
    distance_function: Callable[[Tensor, Tensor], Tensor] | None = None,
    margin: float = 1.0,
    swap: bool = False,
    reduction: str = "mean",
) -> Tensor:
    """`triplet_margin_loss` with a distance of your own."""
    if margin <= 0:
        raise ValueError(f"The margin must be above 0, not {margin}.")
    _require_same_dims("A triplet loss", anchor, positive, negative)
    distance = distance_function or pairwise_distance
    near, far = distance(anchor, positive), distance(anchor, negative)
    if swap:
        far = far.minimum(distance(positive, negative))
    return reduce_losses(
        (margin + near - far).clamp(min=0), choose_reduction(None, None, reduction)
    )


@layer
def triplet_margin_loss(
    anchor: Tensor,
    positive: Tensor,
    negative: Tensor,
    margin: float = 1.0,
    p: float = 2,
    eps: float = 1e-6,
    swap: bool = False,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: str = "mean",
) -> Tensor:
    """``max(0, margin + d(anchor, positive) - d(anchor, negative))``.

    With `swap`, the negative is measured from the positive instead, if that is nearer.
    """
    return triplet_margin_with_distance_loss(
        anchor,
        positive,
        negative,
        distance_function=lambda a, b: pairwise_distance(a, b, p, eps),
        margin=margin,
        swap=swap,
        reduction=choose_reduction(size_average, reduce, reduction),
    )


@layer
def multi_margin_loss(
    input: Tensor,
    target: Tensor,
    p: int = 1,
    margin: float = 1.0,
    weight: Tensor | None = None,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: str = "mean",
) -> Tensor:
    """An SVM's loss: ``Σ max(0, margin - x[label] + x[other]) ** p / classes``."""
    if p not in (1, 2):
        raise ValueError(f"p must be 1 or 2, not {p}.")
    scores, labels = input.reshape(-1, input.size(-1)), target.reshape(-1, 1)
    if len(scores) != len(labels):
        raise RuntimeError(f"Got {len(scores)} rows of scores, but {len(labels)} labels.")
    shortfall = (margin - scores.gather(1, labels) + scores).relu() ** p
    each = where(labels != arange(scores.shape[1]), shortfall, 0).mean(1).reshape(target.shape)
    each = each if weight is None else each * weight[target]
    return reduce_losses(each, choose_reduction(size_average, reduce, reduction))


@layer
def multilabel_margin_loss(
    input: Tensor,
    target: Tensor,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: str = "mean",
) -> Tensor:
    """`multi_margin_loss` with several right classes. A target's row lists them, up to a -1."""
    if target.shape != input.shape or target.min() < -1 or target.max() >= input.size(-1):
        raise RuntimeError(
            f"The target needs the input's shape, {list(input.shape)}, and classes from 0 to "
            f"{input.size(-1) - 1}. Fill up each row with -1."
        )
    listed = (target < 0).cumsum(-1) == 0
    is_right = ((target[..., None] == arange(input.size(-1))) & listed[..., None]).any(-2)
    right_scores = input.gather(-1, target.clamp(min=0))
    shortfall = (1 - right_scores[..., None] + input[..., None, :]).relu()
    each = where(listed[..., None] & ~is_right[..., None, :], shortfall, 0).sum(-2).mean(-1)
    return reduce_losses(each, choose_reduction(size_average, reduce, reduction))


@layer
def soft_margin_loss(
    input: Tensor,
    target: Tensor,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: str = "mean",
) -> Tensor:
    """The logistic loss for targets of 1 and -1: ``log(1 + exp(-y·x))``."""
    each = -logsigmoid(input * target.expand_as(input).to(input.dtype))
    return reduce_losses(each, choose_reduction(size_average, reduce, reduction))


@layer
def multilabel_soft_margin_loss(
    input: Tensor,
    target: Tensor,
    weight: Tensor | None = None,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: str = "mean",
) -> Tensor:
    """The logistic loss for each class, averaged over the classes. The targets are 0 or 1."""
    each = -(target * logsigmoid(input) + (1 - target) * logsigmoid(-input))
    each = (each if weight is None else each * weight).mean(-1)
    return reduce_losses(each, choose_reduction(size_average, reduce, reduction))
