"""Two pictures of a classifier: where it puts each class, and which classes it mixes up."""

from __future__ import annotations  # so that `inspect.signature` needs no late import

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import cycle
from typing import TYPE_CHECKING, Any

import numpy as np

from tinygrad_edu import metrics
from tinygrad_edu.core.base import Array
from tinygrad_edu.experiments.plotting import CLASS_COLOURS, Limits, axis_or_new, grid_around
from tinygrad_edu.experiments.predicting import predict_labels
from tinygrad_edu.training.data import tables

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_PLAIN_TEXT: dict[str, Any] = {"parse_math": False}  # a $ in a name starts no formula


@dataclass(eq=False, repr=False)
class DecisionBoundary:
    """``labels[i, j]`` is the class predicted at the point ``(first[j], second[i])``.

    `chance`, if it was asked for, holds the probability of the second class in the same way.
    """

    first: Array
    second: Array
    labels: Array
    X: Array
    y: Array
    classes: Array
    class_names: list[str]
    feature_names: list[str]
    chance: Array | None = None

    def plot(self, ax: Axes | None = None) -> Axes:
        """Shade each class's region, and put the rows on top."""
        ax = axis_or_new(ax)
        dots = []
        if self.chance is not None:
            grid = self.first, self.second, self.chance
            shading = ax.contourf(*grid, np.linspace(0, 1, 10), cmap="RdBu_r", alpha=0.35)
            bar = ax.figure.colorbar(shading, ax=ax, ticks=[0, 0.5, 1])
            bar.set_label(f"probability of {self.class_names[-1]}", **_PLAIN_TEXT)
        for label, colour, marker in zip(self.classes, cycle(CLASS_COLOURS), cycle("o^sDv")):
            region = (self.first, self.second, (self.labels == label).astype(float))
            if self.chance is None:
                ax.contourf(*region, levels=[0.5, 1.5], colors=[colour], alpha=0.18)
            ax.contour(*region, levels=[0.5], colors="0.3", linewidths=0.8)
            x1, x2 = self.X[self.y == label].T
            dots.append(ax.scatter(x1, x2, s=24, c=colour, marker=marker, ec="white", lw=0.4))
        for text in ax.legend(dots, self.class_names, fontsize="small").get_texts():
            text.set(**_PLAIN_TEXT)
        ax.set(xlim=self.first[[0, -1]], ylim=self.second[[0, -1]])
        ax.set_xlabel(self.feature_names[0], **_PLAIN_TEXT)
        ax.set_ylabel(self.feature_names[1], **_PLAIN_TEXT)
        return ax


def decision_boundary(
    model: Any,
    X: Any,
    y: Any,
    *,
    class_names: Sequence[str] | None = None,
    feature_names: Sequence[str] | None = None,
    limits: Limits | None = None,
    resolution: int = 200,
    probabilities: bool = False,
    ax: Axes | None = None,
) -> DecisionBoundary:
    """The class that a model predicts at each point of a grid over the two features of `X`.

    `model` is a fitted Trainer, estimator or Module, or a function from an array to labels.
    With `probabilities`, a model of two classes that has `predict_proba` is shaded by those.

    >>> X, y = tg.datasets.xor()
    >>> found = tg.experiments.decision_boundary(lambda X: X[:, 0] > 0.5, X, y, resolution=2)
    >>> found.labels.tolist()
    [[False, True], [False, True]]
    """
    points = tables.as_numbers(X, "X", np.dtype(np.float64))
    truth = tables.as_labels(y, "y").ravel()
    columns = tables.column_names(X)
    if points.shape[1:] != (2,):
        raise ValueError(
            f"A decision boundary is drawn over two features, but X has shape "
            f"{list(points.shape)}. Train the model on two columns, or on two from PCA."
        )
    if len(points) != len(truth):
        raise ValueError(f"X has {len(points)} rows, but y has {len(truth)}.")
    first, second = grid_around(points, 0.1, limits, resolution)
    grid = np.stack(np.meshgrid(first, second), axis=-1).reshape(-1, 2)
    if tables.as_array(X, "X").dtype == np.float32:  # a function's weights are likely to match
        grid = grid.astype(np.float32)
    rows = grid if columns is None else type(X)(grid, columns=columns)
    labels = predict_labels(model, rows, truth).reshape(resolution, resolution)
    classes = np.union1d(truth, labels)
    features = feature_names if feature_names is not None else columns or ["feature 1", "feature 2"]
    names = _names(classes, class_names), _names(np.arange(2), features)
    result = DecisionBoundary(first, second, labels, points, truth, classes, *names)
    if probabilities:
        if len(classes) != 2 or not hasattr(model, "predict_proba"):
            raise ValueError("probabilities=True needs two classes, and a Trainer or an estimator.")
        result.chance = model.predict_proba(rows)[:, 1].reshape(labels.shape)
    if ax is not None:
        result.plot(ax)
    return result


@dataclass(eq=False)
class ConfusionMatrix:
    """``counts[i, j]`` rows of ``classes[i]`` were predicted to be of ``classes[j]``."""

    counts: Array
    classes: Array
    class_names: list[str]

    @classmethod
    def from_predictions(
        cls, y_true: Any, y_pred: Any, class_names: Sequence[str] | None = None
    ) -> ConfusionMatrix:
        """For labels that you have already."""
        truth, guess = tables.as_labels(y_true, "y_true"), tables.as_labels(y_pred, "y_pred")
        counts, classes = metrics.confusion_matrix(truth, guess), np.union1d(truth, guess)
        return cls(counts, classes, _names(classes, class_names))

    def plot(self, ax: Axes | None = None) -> Axes:
        ax = axis_or_new(ax)
        ax.imshow(self.counts, cmap="Blues", vmin=0)
        for (row, column), count in np.ndenumerate(self.counts):
            colour = "white" if count > self.counts.max() / 2 else "black" if count else "0.7"
            ax.text(column, row, str(count), ha="center", va="center", color=colour)
        is_crowded = len(self.classes) * max(map(len, self.class_names)) > 36
        slant: dict[str, Any] = {"rotation": 45, "ha": "right"} if is_crowded else {}
        ax.set_xticks(range(len(self.classes)), self.class_names, **_PLAIN_TEXT, **slant)
        ax.set_yticks(range(len(self.classes)), self.class_names, **_PLAIN_TEXT)
        ax.set(xlabel="predicted class", ylabel="true class")
        return ax


def confusion_matrix(
    model: Any, X: Any, y: Any, *, class_names: Sequence[str] | None = None, ax: Axes | None = None
) -> ConfusionMatrix:
    """How often a model takes each class for each other one.

    `model` is a fitted Trainer, estimator or Module, or a function from an array to labels.

    >>> X, y = tg.datasets.xor()
    >>> tg.experiments.confusion_matrix(lambda X: X.sum(1) > 0, X, y).counts.tolist()
    [[1, 1], [0, 2]]
    """
    truth = tables.as_labels(y, "y")
    result = ConfusionMatrix.from_predictions(truth, predict_labels(model, X, truth), class_names)
    if ax is not None:
        result.plot(ax)
    return result


def _names(labels: Array, given: Sequence[Any] | None) -> list[str]:
    if given is None:
        return [str(label) for label in labels.tolist()]
    names = [str(name) for name in given]
    if len(names) == len(labels):
        return names
    if labels.dtype.kind in "iu" and labels.min() >= 0 and labels.max() < len(names):
        return [names[label] for label in labels]  # some classes do not occur in these rows
    raise ValueError(f"The names {names} do not match {labels.tolist()}. Give one for each.")
