"""What all schedules share: counting steps, and writing the rates into the optimizer."""

import copy
from collections.abc import Sequence
from typing import Any

from tinygrad_edu.optim.optimizer import Optimizer


class LRScheduler:
    """Sets the learning rate of each parameter group. Call `step` after the optimizer's.

    A subclass writes `get_lr`, from `self.last_epoch` (the number of steps so far) and
    `self.base_lrs` (the rates at the start).

    >>> class Harmonic(optim.lr_scheduler.LRScheduler):
    ...     def get_lr(self):
    ...         return [lr / (self.last_epoch + 1) for lr in self.base_lrs]
    >>> schedule = Harmonic(optim.SGD(nn.Linear(1, 1).parameters(), lr=1.0))
    >>> schedule.step()
    >>> schedule.get_last_lr()
    [0.5]
    """

    _is_initial = False  # true during the step that sets the first rate

    def __init__(self, optimizer: Optimizer, last_epoch: int = -1) -> None:
        self.optimizer = require_optimizer(optimizer)
        for number, group in enumerate(optimizer.param_groups):
            if last_epoch == -1:
                group.setdefault("initial_lr", group["lr"])
            elif "initial_lr" not in group:
                raise KeyError(
                    f"last_epoch={last_epoch} resumes a schedule, but group {number} has no "
                    "'initial_lr'. Load the optimizer's state_dict first."
                )
        self.base_lrs: list[float] = [group["initial_lr"] for group in optimizer.param_groups]
        self.last_epoch = last_epoch
        self._start()

    def _start(self) -> None:
        self._step_count, self._is_initial = 0, True
        self.step()
        self._is_initial = False

    def _restart(self) -> None:
        """Take the first step again, for a schedule that has had no other."""
        self.last_epoch -= 1
        self._start()

    def get_lr(self) -> list[float]:
        """Work out each group's rate for `last_epoch`. To read the rates, use `get_last_lr`."""
        raise NotImplementedError(f"{type(self).__name__} must define get_lr.")

    def _get_closed_form_lr(self) -> list[float]:
        """The same from `base_lrs` alone, for a jump to some epoch."""
        return self.get_lr()

    def get_last_lr(self) -> list[float]:
        """The rate that the last step gave each group."""
        return self._last_lr

    def step(self, epoch: Any = None) -> None:
        """Move on by one. Given an `epoch`, which is an old way, jump there."""
        self._step_count += 1
        self.last_epoch = self.last_epoch + 1 if epoch is None else epoch
        self._set_rates(self.get_lr() if epoch is None else self._get_closed_form_lr())

    def _rates(self) -> list[float]:
        return [group["lr"] for group in self.optimizer.param_groups]

    def _set_rates(self, rates: Sequence[float]) -> None:
        for group, rate in zip(self.optimizer.param_groups, rates, strict=False):
            group["lr"] = rate
        self._last_lr = self._rates()

    def state_dict(self) -> dict[str, Any]:
        """How far the schedule has come, as plain values. Save the optimizer's beside it."""
        return {
            name: copy.copy(value) if isinstance(value, list | dict) else value
            for name, value in vars(self).items()
            if name != "optimizer"
        }

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        """Go on from a `state_dict`. Make the schedule before you load the optimizer's."""
        vars(self).update(state_dict)


def require_optimizer(optimizer: Optimizer) -> Optimizer:
    if not isinstance(optimizer, Optimizer):
        raise TypeError(f"A schedule takes an optimizer, not {type(optimizer).__name__}.")
    return optimizer


def per_group(name: str, value: Any, optimizer: Optimizer) -> list[Any]:
    """A setting for each parameter group, from one for all or from a list."""
    count = len(require_optimizer(optimizer).param_groups)
    if not isinstance(value, list | tuple):
        return [value] * count
    if len(value) != count:
        raise ValueError(f"{name} has {len(value)} values, but the optimizer has {count} groups.")
    return list(value)


def require_choice(name: str, value: str, *choices: str) -> str:
    if value not in choices:
        raise ValueError(f"{name} must be one of {list(choices)}, not {value!r}.")
    return value


def attributes_of(function: Any) -> dict[str, Any] | None:
    """What a callable object remembers. A plain function has nothing to save."""
    return None if hasattr(function, "__name__") else dict(getattr(function, "__dict__", {}))


def restore_attributes(function: Any, saved: dict[str, Any] | None) -> None:
    if saved:
        vars(function).update(saved)
