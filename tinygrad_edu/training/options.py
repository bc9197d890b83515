"""The Trainer's options, and the checks on them."""

import math
import os
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from numbers import Integral, Real
from typing import Any, Literal

from tinygrad_edu import nn, optim
from tinygrad_edu.training.data.losses import Loss
from tinygrad_edu.training.data.parts import by_key
from tinygrad_edu.training.history import History
from tinygrad_edu.training.scoring import Metric, Metrics, by_name, direction_of, name_of

type TaskName = Literal["regression", "classification"]


@dataclass(eq=False, repr=False)
class Options:
    model: nn.Module
    loss: Loss
    optimizer: optim.Optimizer
    _: KW_ONLY
    task: TaskName | tuple[TaskName, ...] | dict[Any, TaskName] | None = None
    batch_size: int | None = 32
    max_epochs: int = 200
    shuffle: bool = True
    validation_split: float = 0.2
    split: Literal["shuffled", "ordered"] = "shuffled"
    patience: int | None = 10
    min_delta: float = 0.0
    monitor: str | Metric = "loss"
    mode: Literal["min", "max"] | None = None
    restore_best: bool = True
    l1: float = 0.0
    l2: float = 0.0
    clip_grad_norm: float | None = None
    metrics: Metrics = None
    scheduler: Any = None
    on_epoch_end: Callable[[History], object] | None = None
    checkpoint: str | os.PathLike[str] | None = None
    seed: int = 0
    progress: bool = True
    compile: bool | Literal["auto"] = "auto"

    def __post_init__(self) -> None:
        self.check()

    def check(self) -> None:
        """Refuse an option that is out of range. `fit` does it again, since options can be set."""
        self._check_parts()
        for name, least in {"batch_size": 1, "max_epochs": 1, "patience": 1, "seed": 0}.items():
            value, may_be_none = getattr(self, name), name in ("batch_size", "patience")
            is_whole = isinstance(value, Integral) and not isinstance(value, bool)
            if not (is_whole and value >= least) and not (may_be_none and value is None):
                allowed = f"a whole number from {least} up{', or None' if may_be_none else ''}"
                raise ValueError(f"{name} must be {allowed}, not {value!r}.")
        for name in "validation_split", "min_delta", "l1", "l2":
            value, limit = getattr(self, name), 1 if name == "validation_split" else None
            if not (isinstance(value, Real) and 0 <= float(value) < (limit or math.inf)):
                allowed = f"a number from 0 up{f' to, but not including, {limit}' if limit else ''}"
                raise ValueError(f"{name} must be {allowed}, not {value!r}.")
        for name, choices in {
            "split": ("shuffled", "ordered"),
            "mode": ("min", "max", None),
            "compile": (True, False, "auto"),
        }.items():
            if getattr(self, name) not in choices:
                raise ValueError(f"{name} must be one of {choices}, not {getattr(self, name)!r}.")
        tasks = by_key(self.task).values()
        if any(task not in (None, "regression", "classification") for task in tasks):
            raise ValueError(f"task must be 'regression' or 'classification', not {self.task!r}.")
        self._check_clipping()
        name, sign = self.monitored()
        mode = "min" if sign > 0 else "max"
        if hasattr(self.scheduler, "patience") and getattr(self.scheduler, "mode", mode) != mode:
            raise ValueError(
                f"The scheduler is given the monitored {name}, so it needs mode={mode!r}, or it "
                "would lower the rate while the model improves."
            )

    def _check_clipping(self) -> None:
        if (limit := self.clip_grad_norm) is None:
            return
        if isinstance(limit, bool) or not (isinstance(limit, Real) and limit > 0):
            raise ValueError(f"clip_grad_norm must be a number above 0, or None, not {limit!r}.")
        if isinstance(self.optimizer, optim.LBFGS):
            raise ValueError("clip_grad_norm does not go with LBFGS, which needs true gradients.")

    def _check_parts(self) -> None:
        if not isinstance(self.model, nn.Module):
            raise TypeError(f"model must be an nn.Module that has been made, not {self.model!r}.")
        if isinstance(self.loss, type) or not callable(self.loss):
            raise TypeError(f"loss is like `nn.MSELoss()`, with the brackets, not {self.loss!r}.")
        if not isinstance(self.optimizer, optim.Optimizer):
            example = "`optim.SGD(model.parameters(), lr=0.1)`"
            raise TypeError(f"optimizer is like {example}, not {self.optimizer!r}.")
        if not set(self.model.parameters()).intersection(self.optimizer._all_params()):
            raise ValueError(
                "The optimizer holds none of this model's parameters, so it could not train it. "
                "Make a new optimizer for each new model."
            )
        if getattr(self.scheduler, "optimizer", self.optimizer) is not self.optimizer:
            raise ValueError("The scheduler belongs to another optimizer.")
        if self.scheduler is not None and not hasattr(self.scheduler, "step"):
            raise TypeError(f"scheduler must come from optim.lr_scheduler, not {self.scheduler!r}.")
        if not isinstance(self.checkpoint, str | os.PathLike | None):
            raise TypeError(f"checkpoint must be the path of a file, not {self.checkpoint!r}.")
        if self.checkpoint and self.scheduler and not hasattr(self.scheduler, "state_dict"):
            raise TypeError("A checkpoint needs a scheduler with state_dict and load_state_dict.")
        if self.on_epoch_end is not None and not callable(self.on_epoch_end):
            raise TypeError("on_epoch_end must be a function, which is given the history.")

    def named_metrics(self) -> dict[str, Metric]:
        metrics = by_name(self.metrics)
        if callable(self.monitor) and self.monitor not in metrics.values():
            metrics[name_of(self.monitor)] = self.monitor
        return metrics

    def monitored(self) -> tuple[str, int]:
        """The name of the score that early stopping watches, and -1 if higher is better, else 1."""
        metrics = self.named_metrics()
        names = {metric: name for name, metric in metrics.items()}
        name = names[self.monitor] if callable(self.monitor) else self.monitor
        if name != "loss" and name not in metrics:
            raise ValueError(f"monitor must be one of {['loss', *metrics]}, not {name!r}.")
        if name == "loss" and self.mode == "max":
            raise ValueError(
                "mode='max' would keep the epoch with the highest loss. Name the metric to "
                "watch too, as in monitor=tg.metrics.accuracy."
            )
        if self.mode is not None:
            return name, -1 if self.mode == "max" else 1
        sign = 1 if name == "loss" else direction_of(metrics[name])
        if sign is None:
            raise ValueError(f"Is a higher {name} better, or a lower? Pass mode='max' or 'min'.")
        return name, sign
