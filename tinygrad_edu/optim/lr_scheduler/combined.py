"""Schedules made of other schedules."""

from bisect import bisect_right
from collections.abc import Sequence
from typing import Any

from tinygrad_edu.optim.lr_scheduler.base import LRScheduler
from tinygrad_edu.optim.lr_scheduler.plateau import ReduceLROnPlateau
from tinygrad_edu.optim.optimizer import Optimizer


class _Combined(LRScheduler):
    def __init__(self, schedulers: Sequence[LRScheduler], optimizer: Optimizer | None) -> None:
        name = type(self).__name__
        if not schedulers:
            raise ValueError(f"{name} needs at least one schedule.")
        for part in schedulers:
            if not isinstance(part, LRScheduler):
                raise TypeError(f"{name} takes schedules, not {type(part).__name__}.")
            if isinstance(part, ReduceLROnPlateau):
                raise ValueError(f"{name} has no measure to give to ReduceLROnPlateau.")
            self.optimizer = optimizer = optimizer or part.optimizer
            if part.optimizer is not optimizer:
                raise ValueError(f"The schedules of a {name} must all have the same optimizer.")
        self._schedulers = list(schedulers)
        self._last_lr = self._rates()

    def state_dict(self) -> dict[str, Any]:
        parts = [part.state_dict() for part in self._schedulers]
        return super().state_dict() | {"_schedulers": parts}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        for part, saved in zip(self._schedulers, state_dict["_schedulers"], strict=True):
            part.load_state_dict(saved)
        super().load_state_dict(state_dict | {"_schedulers": self._schedulers})


class SequentialLR(_Combined):
    """One schedule after another. The next takes over at each of the `milestones`.

    >>> from tinygrad_edu.optim.lr_scheduler import ExponentialLR, LinearLR
    >>> sgd = optim.SGD(nn.Linear(1, 1).parameters(), lr=1.0)
    >>> parts = [LinearLR(sgd, start_factor=0.5, total_iters=2), ExponentialLR(sgd, 0.5)]
    >>> schedule = SequentialLR(sgd, parts, milestones=[2])
    >>> [schedule.step() or schedule.get_last_lr() for _ in range(4)]
    [[0.75], [1.0], [0.5], [0.25]]
    """

    def __init__(
        self,
        optimizer: Optimizer,
        schedulers: Sequence[LRScheduler],
        milestones: Sequence[int],
        last_epoch: int = -1,
    ) -> None:
        super().__init__(schedulers, optimizer)
        if len(milestones) != len(schedulers) - 1:
            raise ValueError(
                f"{len(schedulers)} schedules need {len(schedulers) - 1} milestones between "
                f"them, not {len(milestones)}."
            )
        self._milestones, self.last_epoch = list(milestones), last_epoch + 1
        # Each part set the rate when it was made. Undo that, and let only the first do it.
        self._set_rates([group["initial_lr"] for group in optimizer.param_groups])
        self._restart()

    def _restart(self) -> None:
        self._schedulers[bisect_right(self._milestones, 0)]._restart()
        self._last_lr = self._rates()

    def step(self, epoch: Any = None) -> None:
        """Move on by one."""
        _refuse_jump(self, epoch)
        self.last_epoch += 1
        part = self._schedulers[bisect_right(self._milestones, self.last_epoch)]
        if self.last_epoch not in self._milestones:
            part.step()
        elif isinstance(part, _Combined):
            self._set_rates([group["initial_lr"] for group in self.optimizer.param_groups])
            part._restart()
        else:
            part.step(0)
        self._last_lr = self._rates()


class ChainedScheduler(_Combined):
    """Several schedules at once: each step applies them all, in order."""

    def __init__(
        self, schedulers: Sequence[LRScheduler], optimizer: Optimizer | None = None
    ) -> None:
        super().__init__(schedulers, optimizer)

    def _restart(self) -> None:
        for part in self._schedulers:
            part._restart()
        self._last_lr = self._rates()

    def step(self, epoch: Any = None) -> None:
        """Move each schedule on by one."""
        _refuse_jump(self, epoch)
        for part in self._schedulers:
            part.step()
        self._last_lr = self._rates()


def _refuse_jump(schedule: LRScheduler, epoch: Any) -> None:
    if epoch is not None:
        raise TypeError(f"{type(schedule).__name__} cannot jump to an epoch. Call `step()`.")
