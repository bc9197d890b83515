"""Schedules that raise the rate and lower it again, with the momentum going the other way.

They are meant to be stepped after every batch.
"""

import math
from collections.abc import Callable
from typing import Any

from tinygrad_edu.optim.lr_scheduler.base import (
    LRScheduler,
    attributes_of,
    per_group,
    require_choice,
    restore_attributes,
)
from tinygrad_edu.optim.optimizer import Optimizer, Settings

type PerGroup = float | list[float]


def _set_each(optimizer: Optimizer, **settings: PerGroup) -> None:
    for name, given in settings.items():
        values = per_group(name, given, optimizer)
        for group, value in zip(optimizer.param_groups, values, strict=True):
            group[name] = value


def _require_momentum(optimizer: Optimizer) -> None:
    if not optimizer.defaults.keys() & {"momentum", "betas"}:
        raise ValueError(
            f"{type(optimizer).__name__} has no momentum to cycle. Pass `cycle_momentum=False`."
        )


def _set_momentum(group: Settings, momentum: float) -> None:
    if "betas" in group:
        group["betas"] = (momentum, *group["betas"][1:])
    else:
        group["momentum"] = momentum


class CyclicLR(LRScheduler):
    """Zigzag between `base_lr` and `max_lr`.

    With the `mode` "triangular2", each peak is half as high as the last. With "exp_range", the
    height shrinks by `gamma` a step. A `scale_fn` of the cycle's or the step's number replaces it.

    >>> sgd = optim.SGD(nn.Linear(1, 1).parameters())
    >>> schedule = CyclicLR(sgd, base_lr=1.0, max_lr=3.0, step_size_up=2)
    >>> [schedule.step() or schedule.get_last_lr() for _ in range(4)]
    [[2.0], [3.0], [2.0], [1.0]]
    """

    def __init__(
        self,
        optimizer: Optimizer,
        base_lr: PerGroup,
        max_lr: PerGroup,
        step_size_up: int = 2000,
        step_size_down: int | None = None,
        mode: str = "triangular",
        gamma: float = 1.0,
        scale_fn: Callable[[float], float] | None = None,
        scale_mode: str = "cycle",
        cycle_momentum: bool = True,
        base_momentum: PerGroup = 0.8,
        max_momentum: PerGroup = 0.9,
        last_epoch: int = -1,
    ) -> None:
        if scale_fn is None:
            require_choice("mode", mode, "triangular", "triangular2", "exp_range")
            scale_mode = "iterations" if mode == "exp_range" else "cycle"
        self.mode, self.gamma, self.scale_mode = mode, gamma, scale_mode
        self._scale_fn_custom, self.cycle_momentum = scale_fn, cycle_momentum
        self.max_lrs = per_group("max_lr", max_lr, optimizer)
        self.total_size = step_size_up + float(
            step_size_up if step_size_down is None else step_size_down
        )
        self.step_ratio = step_size_up / self.total_size
        if cycle_momentum:
            _require_momentum(optimizer)
            _set_each(optimizer, max_momentum=max_momentum, base_momentum=base_momentum)
        if last_epoch == -1:
            _set_each(optimizer, lr=base_lr)
        super().__init__(optimizer, last_epoch)
        self.base_lrs = per_group("base_lr", base_lr, optimizer)

    def scale_fn(self, x: float) -> float:
        """How high the zigzag is at cycle or step `x`."""
        if self._scale_fn_custom is not None:
            return self._scale_fn_custom(x)
        if self.mode == "exp_range":
            return float(self.gamma**x)
        return float(0.5 ** (x - 1)) if self.mode == "triangular2" else 1.0

    def get_lr(self) -> list[float]:
        cycles = 1 + self.last_epoch / self.total_size
        cycle, turn = math.floor(cycles), self.step_ratio
        place = cycles - cycle
        height = place / turn if place <= turn else (place - 1) / (turn - 1)
        scale = self.scale_fn(cycle if self.scale_mode == "cycle" else self.last_epoch)
        for group in self.optimizer.param_groups if self.cycle_momentum else ():
            span = group["max_momentum"] - group["base_momentum"]
            _set_momentum(group, group["max_momentum"] - span * height * scale)
        pairs = zip(self.base_lrs, self.max_lrs, strict=True)
        return [low + (high - low) * height * scale for low, high in pairs]

    def state_dict(self) -> dict[str, Any]:
        return super().state_dict() | {"_scale_fn_custom": attributes_of(self._scale_fn_custom)}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        restore_attributes(self._scale_fn_custom, state_dict["_scale_fn_custom"])
        super().load_state_dict(state_dict | {"_scale_fn_custom": self._scale_fn_custom})


class OneCycleLR(LRScheduler):
    """Rise from ``max_lr / div_factor`` to `max_lr`, then fall to far below the start.

    The rise takes `pct_start` of the steps. Give `total_steps`, or `epochs` and `steps_per_epoch`.
    """

    def __init__(
        self,
        optimizer: Optimizer,
        max_lr: PerGroup,
        total_steps: int | None = None,
        epochs: int | None = None,
        steps_per_epoch: int | None = None,
        pct_start: float = 0.3,
        anneal_strategy: str = "cos",
        cycle_momentum: bool = True,
        base_momentum: PerGroup = 0.85,
        max_momentum: PerGroup = 0.95,
        div_factor: float = 25.0,
        final_div_factor: float = 1e4,
        three_phase: bool = False,
        last_epoch: int = -1,
    ) -> None:
        counts: list[Any] = [epochs, steps_per_epoch] if total_steps is None else [total_steps]
        if not all(isinstance(count, int) and count > 0 for count in counts):
            raise ValueError(
                "OneCycleLR needs total_steps, or both epochs and steps_per_epoch, as whole "
                f"numbers above 0. It got {counts}."
            )
        if not 0 <= pct_start <= 1:
            raise ValueError(f"pct_start must be between 0 and 1, but is {pct_start}.")
        self.total_steps, self.cycle_momentum = math.prod(counts), cycle_momentum
        self._strategy = require_choice("anneal_strategy", anneal_strategy, "cos", "linear")

        # The corners of the schedule: a step, and the settings that hold its rate and momentum.
        rise = pct_start * self.total_steps
        self._corners: list[tuple[float, str, str]] = [
            (0, "initial_lr", "max_momentum"),
            (rise - 1, "max_lr", "base_momentum"),
            *[(2 * rise - 2, "initial_lr", "max_momentum")] * three_phase,
            (self.total_steps - 1, "min_lr", "max_momentum"),
        ]
        peaks = per_group("max_lr", max_lr, optimizer)
        if cycle_momentum:
            _require_momentum(optimizer)
        if last_epoch == -1:
            starts = [peak / div_factor for peak in peaks]
            ends = [start / final_div_factor for start in starts]
            _set_each(optimizer, initial_lr=starts, max_lr=peaks, min_lr=ends)
            if cycle_momentum:
                _set_each(optimizer, max_momentum=max_momentum, base_momentum=base_momentum)
        super().__init__(optimizer, last_epoch)

    def get_lr(self) -> list[float]:
        now, corners = self.last_epoch, self._corners
        if now > self.total_steps:
            raise ValueError(f"OneCycleLR was made for {self.total_steps} steps, not {now}.")
        phase = sum(now > step for step, _, _ in corners[1:-1])
        (start, lr_from, momentum_from), (end, lr_to, momentum_to) = corners[phase : phase + 2]
        progress = (now - start) / (end - start) if end != start else 1
        groups = self.optimizer.param_groups
        for group in groups if self.cycle_momentum else ():
            _set_momentum(group, self._anneal(group[momentum_from], group[momentum_to], progress))
        return [self._anneal(group[lr_from], group[lr_to], progress) for group in groups]

    def _anneal(self, start: float, end: float, progress: float) -> float:
        if self._strategy == "linear":
            return start + (end - start) * progress
        return end + (start - end) / 2 * (1 + math.cos(math.pi * progress))
