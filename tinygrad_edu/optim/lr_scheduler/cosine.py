"""Schedules that follow half a cosine wave down."""

import math
from typing import Any

from tinygrad_edu.optim.lr_scheduler.base import LRScheduler
from tinygrad_edu.optim.optimizer import Optimizer


def _height(epoch: float, period: float) -> float:
    """2 at the start of the period, and 0 at its end."""
    return 1 + math.cos(math.pi * epoch / period)


def _between(low: float, highs: list[float], height: float) -> list[float]:
    return [low + (high - low) * height / 2 for high in highs]


class CosineAnnealingLR(LRScheduler):
    """``eta_min + (first rate - eta_min) * (1 + cos(π * epoch / T_max)) / 2``.

    >>> schedule = CosineAnnealingLR(optim.SGD(nn.Linear(1, 1).parameters(), lr=1.0), T_max=2)
    >>> schedule.step()
    >>> schedule.get_last_lr()
    [0.5]
    """

    def __init__(
        self, optimizer: Optimizer, T_max: int, eta_min: float = 0.0, last_epoch: int = -1
    ) -> None:
        self.T_max, self.eta_min = T_max, eta_min
        super().__init__(optimizer, last_epoch)

    def get_lr(self) -> list[float]:
        # From the rates as they now are, so that another schedule's changes are kept.
        epoch, period, low = self.last_epoch, self.T_max, self.eta_min
        if self._is_initial:
            return self._rates()
        if (epoch - 1) % (2 * period) == period:  # up from the bottom, where no ratio exists
            rise = 1 - math.cos(math.pi / period)
            pairs = zip(self._rates(), self.base_lrs, strict=False)
            return [rate + (first - low) * rise / 2 for rate, first in pairs]
        ratio = _height(epoch, period) / _height(epoch - 1, period)
        return [ratio * (rate - low) + low for rate in self._rates()]

    def _get_closed_form_lr(self) -> list[float]:
        return _between(self.eta_min, self.base_lrs, _height(self.last_epoch, self.T_max))


class CosineAnnealingWarmRestarts(LRScheduler):
    """Anneal over `T_0` epochs, jump back up, and do it again over `T_mult` times as many."""

    def __init__(
        self,
        optimizer: Optimizer,
        T_0: int,
        T_mult: int = 1,
        eta_min: float = 0.0,
        last_epoch: int = -1,
    ) -> None:
        for name, value in (("T_0", T_0), ("T_mult", T_mult)):
            if not isinstance(value, int) or value < 1:
                raise ValueError(f"{name} must be a whole number above 0, not {value!r}.")
        self.T_0, self.T_i, self.T_mult, self.eta_min = T_0, T_0, T_mult, eta_min
        self.T_cur: float = last_epoch
        super().__init__(optimizer, last_epoch)

    def get_lr(self) -> list[float]:
        return _between(self.eta_min, self.base_lrs, _height(self.T_cur, self.T_i))

    def step(self, epoch: Any = None) -> None:
        """Move on by one, or to `epoch`, which may be a fraction such as ``epoch + i / n``."""
        if epoch is None and self._is_initial:
            epoch = self.last_epoch + 1
        if epoch is None:
            epoch, self.T_cur = self.last_epoch + 1, self.T_cur + 1
        elif epoch < 0:
            raise ValueError(f"The epoch cannot be negative, but is {epoch}.")
        else:
            self.T_i, self.T_cur = self.T_0, epoch % self.T_0 if self.T_mult == 1 else epoch
        while self.T_cur >= self.T_i:
            self.T_cur, self.T_i = self.T_cur - self.T_i, self.T_i * self.T_mult
        self.last_epoch = math.floor(epoch)
        self._set_rates(self.get_lr())
