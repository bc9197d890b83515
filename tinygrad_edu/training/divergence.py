"""Tell a run that is blowing up from one that only wobbles."""

from itertools import pairwise
from typing import Any

from tinygrad_edu.training.history import History

_FAR, _VERY_FAR = 10, 1000  # times the starting loss
_TREND = 3  # epochs


class DivergenceError(RuntimeError):
    """The loss blew up. `history` has the epochs up to there, and the model has finite weights."""

    def __init__(self, message: str, history: History) -> None:
        super().__init__(message)
        self.history = history

    def __reduce__(self) -> Any:
        return type(self), (str(self), self.history)


def keeps_growing(start: float, losses: list[float], usual_loss: float, has_ended: bool) -> bool:
    """Whether the loss is far past its start, and still rising.

    A start near 0 is easy to exceed, so `usual_loss`, that of an untrained model, is the least
    that counts as a start. While the run goes on it may yet recover, so then it takes more.
    A run that ends very far up has diverged whichever way its last epochs went.
    """
    recent = [start, *losses[-_TREND - 1 :]][-_TREND - 1 :]
    scale = max(abs(start), usual_loss)
    if has_ended:
        return recent[-1] > (_FAR if recent[-1] > recent[0] else _VERY_FAR) * scale
    rising = len(recent) > _TREND and all(a < b for a, b in pairwise(recent))
    return rising and recent[-1] > _VERY_FAR * scale


def advice(rate: float | None, largest_feature: float) -> str:
    rate_advice = "Lower the learning rate"
    if rate:
        rate_advice += f" (it is {rate:g}; try {rate / 10:g})"
    return (
        f"{rate_advice}, or scale the features to about ±1, as `tg.datasets.standardize` does "
        f"(the largest is {largest_feature:.4g})."
    )
