"""How a loss for each element becomes one number."""

from tinygrad_edu._tensor import Tensor
from tinygrad_edu.nn.functional.checks import warn


def choose_reduction(
    size_average: bool | None, reduce: bool | None, reduction: str, *others: str
) -> str:
    """The `reduction`, or what the two options that it replaced add up to."""
    if size_average is not None or reduce is not None:
        reduction = "mean" if size_average is None or size_average else "sum"
        reduction = reduction if reduce is None or reduce else "none"
        warn(f"size_average and reduce are old spellings: write reduction={reduction!r}.")
    if reduction not in ("mean", "sum", "none") and reduction not in others:
        raise ValueError(f"reduction must be 'mean', 'sum' or 'none', not {reduction!r}.")
    return reduction


def reduce_losses(losses: Tensor, reduction: str) -> Tensor:
    if reduction == "none":
        return losses
    return losses.mean() if reduction == "mean" else losses.sum()
