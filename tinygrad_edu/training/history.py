"""What a run of the Trainer measured."""

from __future__ import annotations  # so that `inspect.signature` needs no late import

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from tinygrad_edu.core.observers.interrupts import import_whole
from tinygrad_edu.training.curves import findings_in

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from tinygrad_edu.mistakes.report import Report

_TRAINING_COLOUR, _VALIDATION_COLOUR = "#0072b2", "#d55e00"


@dataclass(repr=False)
class History:
    """The record of one `fit`. Each list has an entry for each epoch, counted from 0.

    Attributes:
        train_loss: the mean loss of the rows as they were trained, so with dropout on.
        train_metrics: the loss and the metrics after each epoch, in eval mode, on at most 2,000
            training rows. Without validation it is filled only if there are metrics.
        val_metrics: the same on the validation rows, so the two can be compared.
        start: the training and validation losses before the first epoch.
        best_epoch: the epoch with the best validation score, or None if none beat the starting
            weights. Without validation it is the last one.
        stop_reason: why training ended, in a sentence.
        path: "plain" or "compiled", and `path_reason` says why.
    """

    train_loss: list[float] = field(default_factory=list)
    train_metrics: dict[str, list[Any]] = field(default_factory=dict)
    val_metrics: dict[str, list[Any]] = field(default_factory=dict)
    learning_rate: list[float] = field(default_factory=list)
    start: dict[str, float] = field(default_factory=dict)
    best_epoch: int | None = None
    stop_reason: str = ""
    interrupted: bool = False
    train_rows: int = 0
    val_rows: int = 0
    path: str = "plain"
    path_reason: str = ""

    @property
    def val_loss(self) -> list[float]:
        """The validation loss after each epoch. It is empty without validation."""
        return self.val_metrics.get("loss", [])

    @property
    def epochs(self) -> int:
        return len(self.train_loss)

    def __repr__(self) -> str:
        return f"<History of {self.epochs} epochs. {self.stop_reason}>"

    def diagnose(self, target_loss: float | None = None) -> Report:
        """Print what the curves show: overfitting, or a rate that is too high or too low.

        Curves alone cannot tell underfitting from noise in the data, so that is claimed only
        against a `target_loss` which you know can be reached.
        """
        from tinygrad_edu.mistakes.report import Report

        report = Report(findings_in(self, target_loss), "The curves look healthy.")
        print(report)
        return report

    def plot(self, ax: Axes | None = None, metric: str | None = None) -> Figure:
        """Draw the learning curves: a panel for the loss and for each metric, or one on `ax`."""
        plt = import_whole("matplotlib.pyplot")
        train = self.train_metrics or {"loss": self.train_loss}
        names = [name for name, values in train.items() if np.ndim(values) == 1]
        if metric is not None and metric not in names:
            raise ValueError(f"There is no curve for {metric!r}. There are {names}.")
        if metric is not None or ax is not None:
            names = [metric or "loss"]
        panels = [ax]
        if ax is None:
            size = (5.2 * len(names), 3.8)
            _, grid = plt.subplots(1, len(names), figsize=size, layout="constrained", squeeze=False)
            panels = list(grid[0])
        for panel, name in zip(panels, names, strict=True):
            figure = self._plot_panel(panel, name, train[name])
        return figure

    def _plot_panel(self, ax: Any, name: str, train: list[float]) -> Figure:
        marker = "o" if self.epochs == 1 else ""
        ax.plot(train, color=_TRAINING_COLOUR, marker=marker, label="training")
        values = list(train)
        if self.val_metrics:
            values += self.val_metrics[name]
            ax.plot(
                values[len(train) :], f"--{marker}", color=_VALIDATION_COLOUR, label="validation"
            )
            if self.best_epoch is not None:
                label = f"best epoch ({self.best_epoch})"
                ax.axvline(self.best_epoch, color="0.4", linestyle=":", label=label)
        if name == "loss" and values and 0 < 100 * min(values) < max(values):
            ax.set_yscale("log")
        ax.set(xlabel="epoch", ylabel=name.replace("_", " "))
        ax.xaxis.get_major_locator().set_params(integer=True)
        ax.spines[["top", "right"]].set_visible(False)
        ax.legend(frameon=False)
        return ax.get_figure(root=True)  # type: ignore[no-any-return]
