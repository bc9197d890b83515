"""Losses for predicting classes."""

from tinygrad_edu._tensor import Tensor
from tinygrad_edu.core.apply import apply
from tinygrad_edu.core.messages.errors import require_tensor
from tinygrad_edu.core.observers import events
from tinygrad_edu.core.observers.provenance import composite
from tinygrad_edu.core.primitive import Primitive
from tinygrad_edu.nn.functional.activations import logsigmoid
from tinygrad_edu.nn.functional.loss_functions.reduction import choose_reduction, reduce_losses
from tinygrad_edu.operations.pointwise.masking import where
from tinygrad_edu.primitives.comparison import check_range
from tinygrad_edu.primitives.layers import losses

_NOT_A_PROBABILITY = (
    "binary_cross_entropy needs every {role} between 0 and 1, but one is {{found}}. {advice}"
)
_BAD_INPUT = _NOT_A_PROBABILITY.format(
    role="input", advice="For raw scores, use BCEWithLogitsLoss, which applies the sigmoid."
)
_BAD_TARGET = _NOT_A_PROBABILITY.format(role="target", advice="Label the classes 0 and 1.")


def binary_cross_entropy(
    input: Tensor,
    target: Tensor,
    weight: Tensor | None = None,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: str = "mean",
) -> Tensor:
    """The mean of ``-(y log p + (1 - y) log(1 - p))``, for probabilities p and targets y."""
    reduction = choose_reduction(size_average, reduce, reduction)
    _check_binary("binary_cross_entropy", input, target)
    if input.dtype is not target.dtype:
        raise RuntimeError(
            f"binary_cross_entropy got an input of {input.dtype} and a target of {target.dtype}. "
            "They must match: convert the target with `.float()`."
        )
    apply(check_range, input, 0, 1, RuntimeError, _BAD_INPUT)
    apply(check_range, target, 0, 1, RuntimeError, _BAD_TARGET)
    if weight is None:
        return apply(losses.binary_cross_entropy, input, target, reduction)
    each = apply(losses.binary_cross_entropy, input, target, "none")
    return reduce_losses(each * weight.to(each.dtype), reduction)


def binary_cross_entropy_with_logits(
    input: Tensor,
    target: Tensor,
    weight: Tensor | None = None,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: str = "mean",
    pos_weight: Tensor | None = None,
) -> Tensor:
    """`binary_cross_entropy` of ``sigmoid(input)``. `pos_weight` scales the loss of class 1."""
    reduction = choose_reduction(size_average, reduce, reduction)
    _check_binary("binary_cross_entropy_with_logits", input, target)
    if not target.is_floating_point():
        raise RuntimeError(f"The targets must be floats, not {target.dtype}. Use `.float()`.")
    if weight is None and pos_weight is None:
        return apply(losses.binary_cross_entropy_with_logits, input, target, reduction)
    return _weighted_binary_cross_entropy(input, target, weight, pos_weight, reduction)


@composite
def _weighted_binary_cross_entropy(
    logits: Tensor, target: Tensor, weight: Tensor | None, pos_weight: Tensor | None, reduction: str
) -> Tensor:
    yes = target if pos_weight is None else target * pos_weight
    each = -(yes * logsigmoid(logits) + (1 - target) * logsigmoid(-logits))
    return reduce_losses((each if weight is None else each * weight).to(target.dtype), reduction)


def _check_binary(name: str, input: Tensor, target: Tensor) -> None:
    require_tensor(input, name)
    require_tensor(target, name)
    if input._array.shape != target._array.shape:
        raise ValueError(
            f"{name} needs one target for each input, but their shapes are {list(target.shape)} "
            f"and {list(input.shape)}. Match them with `target.unsqueeze(1)` or `input.squeeze(1)`."
        )


def nll_loss(
    input: Tensor,
    target: Tensor,
    weight: Tensor | None = None,
    size_average: bool | None = None,
    ignore_index: int = -100,
    reduce: bool | None = None,
    reduction: str = "mean",
) -> Tensor:
    """The mean of ``-input[row, label]``, for log-probabilities of [n, classes, ...]."""
    reduction = choose_reduction(size_average, reduce, reduction)
    require_tensor(input, "nll_loss")
    require_tensor(target, "nll_loss")
    _check_labels("nll_loss", input, target)
    plain = _plain_loss(losses.nll_loss, input, target, weight, ignore_index, reduction)
    return _nll_loss(input, target, weight, ignore_index, reduction) if plain is None else plain


def cross_entropy(
    input: Tensor,
    target: Tensor,
    weight: Tensor | None = None,
    size_average: bool | None = None,
    ignore_index: int = -100,
    reduce: bool | None = None,
    reduction: str = "mean",
    label_smoothing: float = 0.0,
) -> Tensor:
    """The mean of ``-log(softmax(input)[row, label])``, for raw scores of [n, classes, ...].

    The target holds a label for each row, or a probability for each class. `weight` has a factor
    for each class, and `label_smoothing` moves that share of the target evenly onto all classes.
    """
    reduction = choose_reduction(size_average, reduce, reduction)
    if not 0 <= label_smoothing <= 1:
        raise RuntimeError(f"label_smoothing must be between 0 and 1, not {label_smoothing}.")
    if not (isinstance(input, Tensor) and isinstance(target, Tensor)):
        require_tensor(input, "cross_entropy")
        require_tensor(target, "cross_entropy")
    if target._array.dtype.kind == "f" and input._array.shape == target._array.shape:
        return _soft_cross_entropy(input, target, weight, reduction, label_smoothing)
    _check_labels("cross_entropy", input, target)
    if not label_smoothing:
        plain = _plain_loss(losses.cross_entropy, input, target, weight, ignore_index, reduction)
        if plain is not None:
            return plain
    return _cross_entropy(input, target, weight, ignore_index, reduction, label_smoothing)


def _check_labels(name: str, input: Tensor, target: Tensor) -> None:
    scores, labels = input._array, target._array
    expected = scores.shape[:1] + scores.shape[2:] if scores.ndim > 1 else ()
    if labels.shape != expected and (scores.ndim, labels.shape) != (1, (1,)):
        batches_differ = scores.ndim > 1 and labels.shape[:1] != expected[:1]
        raise (ValueError if batches_differ or scores.ndim == 1 else RuntimeError)(
            f"{name} got scores of shape {list(scores.shape)}, so it expects labels of shape "
            f"{list(expected)}, but got {list(labels.shape)}. Give one class number for each row; "
            "`.squeeze(1)` turns a column into that, and `.argmax(1)` turns one-hot rows into it."
        )
    if labels.dtype.char not in "lqB" or scores.dtype.kind != "f":
        raise RuntimeError(
            f"{name} needs float scores and int64 labels, but got {input.dtype} and "
            f"{target.dtype}. Convert the labels with `.long()`."
        )


def _plain_loss(
    loss: Primitive,
    input: Tensor,
    target: Tensor,
    weight: Tensor | None,
    ignored: int,
    reduction: str,
) -> Tensor | None:
    """The loss as a single node, or None if weights or ignored labels call for the general form."""
    shape = input._array.shape
    if weight is not None or len(shape) not in (1, 2) or 0 <= ignored < shape[-1]:
        return None
    if len(shape) == 1:  # one example with no batch around it
        input, target, reduction = input.unsqueeze(0), target.reshape(1), "sum"
    try:
        return apply(loss, input, target, reduction)
    except IndexError:  # an ignored label, or a wrong one: the general form tells them apart
        return None


def _class_weights(log_p: Tensor, weight: Tensor | None) -> Tensor:
    classes = log_p.shape[-1]
    if weight is not None and weight.shape != (classes,):
        raise RuntimeError(f"weight needs one number for each of the {classes} classes.")
    return log_p.new_ones(classes) if weight is None else weight.to(log_p.dtype)


def _classes_last(x: Tensor) -> Tensor:
    return x.movedim(1, -1) if x.ndim > 2 else x


@composite
def _nll_loss(
    log_p: Tensor,
    target: Tensor,
    weight: Tensor | None,
    ignored: int,
    reduction: str,
    smoothing: float = 0.0,
) -> Tensor:
    if weight is not None and reduction == "mean" and log_p.requires_grad and not smoothing:
        for listener in events.weighted_mean:
            listener(target)
    log_p = _classes_last(log_p)
    classes, weight = log_p.shape[-1], _class_weights(log_p, weight)
    rows, labels = log_p.reshape(-1, classes), target.reshape(-1).long()
    apply(losses.check_labels, labels, classes, ignored)
    counted = labels != ignored
    labels = where(counted, labels, 0)
    each = -apply(losses.pick, rows, labels) * weight[labels]
    if smoothing:
        each = (1 - smoothing) * each - smoothing / classes * (rows * weight).sum(1)
    each = where(counted, each, 0).reshape(log_p.shape[:-1])
    if reduction == "mean":
        total = (weight[labels] * counted).sum()
        return each.sum() / total
    return reduce_losses(each, reduction)


@composite
def _cross_entropy(
    logits: Tensor,
    target: Tensor,
    weight: Tensor | None,
    ignored: int,
    reduction: str,
    smoothing: float,
) -> Tensor:
    log_p = logits.log_softmax(1 if logits.ndim > 1 else 0)
    return _nll_loss(log_p, target, weight, ignored, reduction, smoothing)


@composite
def _soft_cross_entropy(
    logits: Tensor, target: Tensor, weight: Tensor | None, reduction: str, smoothing: float
) -> Tensor:
    log_p, target = _classes_last(logits).log_softmax(-1), _classes_last(target)
    target = target * (1 - smoothing) + smoothing / log_p.shape[-1]
    return reduce_losses(-(log_p * target * _class_weights(log_p, weight)).sum(-1), reduction)
