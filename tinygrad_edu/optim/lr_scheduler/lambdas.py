"""Schedules given as a function of the epoch."""

from collections.abc import Callable, Sequence
from typing import Any

from tinygrad_edu.optim.lr_scheduler.base import (
    LRScheduler,
    attributes_of,
    per_group,
    restore_attributes,
)
from tinygrad_edu.optim.optimizer import Optimizer


class _FunctionLR(LRScheduler):
    def __init__(
        self,
        optimizer: Optimizer,
        lr_lambda: Callable[[int], float] | Sequence[Callable[[int], float]],
        last_epoch: int = -1,
    ) -> None:
        self.lr_lambdas = per_group("lr_lambda", lr_lambda, optimizer)
        if not all(callable(function) for function in self.lr_lambdas):
            raise TypeError("lr_lambda must be a function of the epoch, or a list of them.")
        super().__init__(optimizer, last_epoch)

    def _scaled(self, rates: list[float]) -> list[float]:
        pairs = zip(rates, self.lr_lambdas, strict=False)
        return [rate * function(self.last_epoch) for rate, function in pairs]

    def state_dict(self) -> dict[str, Any]:
        """How far the schedule has come. The functions themselves are not in it."""
        return super().state_dict() | {"lr_lambdas": [attributes_of(f) for f in self.lr_lambdas]}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        for function, saved in zip(self.lr_lambdas, state_dict["lr_lambdas"], strict=True):
            restore_attributes(function, saved)
        super().load_state_dict(state_dict | {"lr_lambdas": self.lr_lambdas})


class LambdaLR(_FunctionLR):
    """The rate is the first rate times ``lr_lambda(epoch)``.

    >>> sgd = optim.SGD(nn.Linear(1, 1).parameters(), lr=1.0)
    >>> LambdaLR(sgd, lambda epoch: min(1, (epoch + 1) / 4)).get_last_lr()
    [0.25]
    """

    def get_lr(self) -> list[float]:
        return self._scaled(self.base_lrs)


class MultiplicativeLR(_FunctionLR):
    """The rate is the last epoch's times ``lr_lambda(epoch)``."""

    def get_lr(self) -> list[float]:
        return self._rates() if self._is_initial else self._scaled(self._rates())
