"""A schedule that watches how training goes."""

import math
from typing import Any

from tinygrad_edu.optim.lr_scheduler.base import (
    LRScheduler,
    per_group,
    require_choice,
    require_optimizer,
)
from tinygrad_edu.optim.optimizer import Optimizer


class ReduceLROnPlateau(LRScheduler):
    """Multiply the rate by `factor` when a measure has not improved for over `patience` epochs.

    An improvement must beat the best by `threshold`, as a fraction ("rel") or an amount ("abs").
    After a cut, `cooldown` epochs do not count.

    >>> schedule = ReduceLROnPlateau(optim.SGD(nn.Linear(1, 1).parameters(), lr=1.0), patience=1)
    >>> for validation_loss in [0.9, 0.5, 0.6, 0.7]:
    ...     schedule.step(validation_loss)
    >>> schedule.get_last_lr()
    [0.1]
    """

    def __init__(
        self,
        optimizer: Optimizer,
        mode: str = "min",
        factor: float = 0.1,
        patience: int = 10,
        threshold: float = 1e-4,
        threshold_mode: str = "rel",
        cooldown: int = 0,
        min_lr: float | list[float] = 0,
        eps: float = 1e-8,
    ) -> None:
        if factor >= 1:
            raise ValueError(f"factor must be below 1 to reduce the rate, but is {factor}.")
        self.optimizer = require_optimizer(optimizer)
        self.mode = require_choice("mode", mode, "min", "max")
        self.threshold_mode = require_choice("threshold_mode", threshold_mode, "rel", "abs")
        self.factor, self.patience, self.threshold = factor, patience, threshold
        self.cooldown, self.eps = cooldown, eps
        self.min_lrs = per_group("min_lr", min_lr, optimizer)
        self.default_min_lr = None if isinstance(min_lr, list | tuple) else min_lr
        self.best = math.inf if mode == "min" else -math.inf
        self.last_epoch = self.num_bad_epochs = self.cooldown_counter = 0
        self._last_lr = self._rates()

    @property
    def in_cooldown(self) -> bool:
        return self.cooldown_counter > 0

    def step(self, metrics: Any, epoch: int | None = None) -> None:  # type: ignore[override]
        """Report this epoch's measure, such as the validation loss."""
        self.last_epoch = self.last_epoch + 1 if epoch is None else epoch
        measure = float(metrics)
        if self._improves(measure):
            self.best, self.num_bad_epochs = measure, 0
        else:
            self.num_bad_epochs += 1
        if self.in_cooldown:
            self.cooldown_counter, self.num_bad_epochs = self.cooldown_counter - 1, 0
        if self.num_bad_epochs > self.patience:
            self.cooldown_counter, self.num_bad_epochs = self.cooldown, 0
            self._set_rates(self._reduced())
        self._last_lr = self._rates()

    def _improves(self, measure: float) -> bool:
        margin = -self.threshold if self.mode == "min" else self.threshold
        bar = self.best * (1 + margin) if self.threshold_mode == "rel" else self.best + margin
        return measure < bar if self.mode == "min" else measure > bar

    def _reduced(self) -> list[float]:
        if len(self.min_lrs) != len(self.optimizer.param_groups):  # a group was added since
            if self.default_min_lr is None:
                raise RuntimeError("The optimizer has a new group. Add its floor to `min_lrs`.")
            self.min_lrs = per_group("min_lr", self.default_min_lr, self.optimizer)
        rates = []
        for old, floor in zip(self._rates(), self.min_lrs, strict=True):
            new = max(old * self.factor, floor)
            rates.append(new if old - new > self.eps else old)
        return rates
