"""Losses for predicting a whole distribution."""

import math
from collections.abc import Sequence

from tinygrad_edu._tensor import Tensor
from tinygrad_edu.core.recording.grad_mode import no_grad
from tinygrad_edu.nn.functional.checks import layer, require_layout
from tinygrad_edu.nn.functional.images.padding import pad
from tinygrad_edu.nn.functional.loss_functions.reduction import choose_reduction, reduce_losses
from tinygrad_edu.nn.utils.rnn import pad_sequence
from tinygrad_edu.operations.arranging.joining import stack
from tinygrad_edu.operations.making.creation import arange, as_tensor
from tinygrad_edu.operations.pointwise.masking import where

_IMPOSSIBLE = -1e30  # stands for log 0, whose gradient would be NaN


@layer
def kl_div(
    input: Tensor,
    target: Tensor,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: str = "mean",
    log_target: bool = False,
) -> Tensor:
    """``target · (log(target) - input)``, for an input of log-probabilities.

    The KL divergence is ``reduction="batchmean"``, as "mean" also divides by the classes.
    """
    reduction = choose_reduction(size_average, reduce, reduction, "batchmean")
    each = target.exp() * (target - input) if log_target else target.xlogy(target) - target * input
    if reduction == "batchmean":
        return each.sum() / (len(input) if input.ndim else 1)
    return reduce_losses(each, reduction)


@layer
def poisson_nll_loss(
    input: Tensor,
    target: Tensor,
    log_input: bool = True,
    full: bool = False,
    size_average: bool | None = None,
    eps: float = 1e-8,
    reduce: bool | None = None,
    reduction: str = "mean",
) -> Tensor:
    """``rate - count · log(rate)``. `full` adds Stirling's estimate of ``log(count!)``."""
    each = input.exp() - target * input if log_input else input - target * (input + eps).log()
    if full:
        n = target.clamp(min=1)
        each = each + where(target > 1, n * n.log() - n + (2 * math.pi * n).log() / 2, 0)
    return reduce_losses(each, choose_reduction(size_average, reduce, reduction))


@layer
def gaussian_nll_loss(
    input: Tensor,
    target: Tensor,
    var: Tensor | float,
    full: bool = False,
    eps: float = 1e-6,
    reduction: str = "mean",
) -> Tensor:
    """``(log(var) + (input - target)² / var) / 2``. `full` adds the constant ``log(2π) / 2``."""
    variance = var if isinstance(var, Tensor) else input.new_ones(input.shape) * var
    if (variance < 0).any():
        raise ValueError("A variance cannot be negative. Pass the layer's output through softplus.")
    if variance.shape == input.shape[:-1]:
        variance = variance[..., None]
    if variance.ndim != input.ndim:
        raise ValueError(f"Variances of {list(variance.shape)} do not fit {list(input.shape)}.")
    with no_grad():  # lift it to eps, and still let a gradient lift it further
        lift = variance.clamp(min=eps) - variance
    variance = variance + lift
    each = (variance.log() + (input - target) ** 2 / variance + full * math.log(2 * math.pi)) / 2
    return reduce_losses(each, choose_reduction(None, None, reduction))


@layer
def ctc_loss(
    log_probs: Tensor,
    targets: Tensor,
    input_lengths: Tensor | Sequence[int],
    target_lengths: Tensor | Sequence[int],
    blank: int = 0,
    reduction: str = "mean",
    zero_infinity: bool = False,
) -> Tensor:
    """Minus the log-probability of all the ways to spell each target, with repeats and blanks.

    `log_probs` is [time, batch, classes]. The targets are padded rows, or laid end to end.
    """
    require_layout(log_probs, "ctc_loss", "time, batch, classes", "time, classes")
    reduction, batched = choose_reduction(None, None, reduction), log_probs.ndim == 3
    log_probs = log_probs if batched else log_probs[:, None]
    steps, lengths = as_tensor(input_lengths).reshape(-1), as_tensor(target_lengths).reshape(-1)
    if not len(steps) == len(lengths) == log_probs.shape[1] or steps.max() > len(log_probs):
        raise RuntimeError(
            f"ctc_loss reads shape {list(log_probs.shape)} as [time, batch, classes], which does "
            f"not fit the input_lengths {steps.tolist()} and {len(lengths)} target_lengths."
        )
    if targets.ndim == 1 and batched:
        targets = pad_sequence(targets.split(lengths.tolist()), batch_first=True)
    each = -_spelling_log_probability(
        log_probs, targets.reshape(len(steps), -1), steps, lengths, blank
    )
    each = where(each > -_IMPOSSIBLE / 2, 0 if zero_infinity else math.inf, each)
    if reduction == "mean":
        return (each / lengths.clamp(min=1)).mean()
    return reduce_losses(each if batched else each[0], reduction)


def _spelling_log_probability(
    log_probs: Tensor, targets: Tensor, steps: Tensor, lengths: Tensor, blank: int
) -> Tensor:
    """Walk through the target with blanks put between, keeping the chance of each place in it."""
    batch, longest = targets.shape
    path = lengths.new_zeros((batch, 2 * longest + 1)) + blank
    path[:, 1::2] = where(arange(longest) < lengths[:, None], targets, blank)
    may_skip = path != pad(path, (2, 0), value=blank)[:, :-2]  # a blank must part equal labels
    emitted = log_probs.gather(2, path.expand(len(log_probs), -1, -1))
    chance = pad(log_probs.new_zeros((batch, 1)), (0, 2 * longest), value=_IMPOSSIBLE)
    for step, now in enumerate(emitted):
        behind = pad(chance, (2, 0), value=_IMPOSSIBLE)
        ways = stack([chance, behind[:, 1:-1], where(may_skip, behind[:, :-2], _IMPOSSIBLE)])
        chance = where(steps[:, None] > step, ways.logsumexp(0) + now, chance)
    ends = 2 * lengths[:, None] + arange(2)  # on the last label, or on the blank after it
    return pad(chance, (1, 0), value=_IMPOSSIBLE).gather(1, ends).logsumexp(1)
