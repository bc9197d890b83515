"""Expected squared error = bias² + variance + noise, measured by redrawing the training set."""

from __future__ import annotations  # so that `inspect.signature` needs no late import

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from tinygrad_edu import metrics
from tinygrad_edu.core.base import Array
from tinygrad_edu.core.observers.interrupts import watching
from tinygrad_edu.experiments.learners import fit_afresh
from tinygrad_edu.experiments.plotting import BLUE, GREY, ORANGE, axis_or_new
from tinygrad_edu.experiments.predicting import predict_values

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(eq=False)
class BiasVariance:
    """The three parts, and the `error` that was measured apart from them.

    ``predictions[i]`` is what the fit to training set i predicts for the test rows.
    """

    bias_squared: float
    variance: float
    noise: float
    error: float
    predictions: Array = field(repr=False)

    @property
    def total(self) -> float:
        """The sum of the parts. It nears `error` as the test set grows."""
        return self.bias_squared + self.variance + self.noise

    def plot(self, ax: Axes | None = None, label: str = "model") -> Axes:
        """One stacked bar. Another `label` on the same axis puts another bar beside it."""
        ax = axis_or_new(ax)
        bottom, shown = 0.0, {}
        for name, height, colour in [
            ("noise", self.noise, GREY),
            ("bias²", self.bias_squared, BLUE),
            ("variance", self.variance, ORANGE),
        ]:
            bar = ax.bar(str(label), height, width=0.6, bottom=bottom, color=colour)
            bar[0].sticky_edges.y[:] = [0]  # or the axis could end at the foot of a thin part
            bottom, shown[name] = bottom + height, bar[0]
        (mark,) = ax.plot([str(label)], [self.error], "D", color="black", markeredgecolor="white")
        ax.legend([mark, *reversed(shown.values())], ["measured error", *reversed(shown)])
        ax.set_ylabel("mean squared error")
        ax.margins(x=0.2, y=0.45)  # room for the legend
        return ax


@watching()
def bias_variance(
    learner: Any,
    draw: Callable[[int], tuple[Any, Any]],
    truth: Callable[[Array], Any],
    test_data: tuple[Any, Any],
    *,
    draws: int = 100,
    seed: int = 0,
    ax: Axes | None = None,
    label: str = "model",
) -> BiasVariance:
    """Split a regression model's test error into its three causes.

    bias² is how far the average fit lies from the truth, variance is how far the fits lie from
    their average, and noise is how far the targets lie from the truth.

    Args:
        learner: an estimator, or a function ``fit(X, y)`` that returns a fitted model.
        draw: a function that is given a seed, and returns a new training set (X, y).
        truth: a function of X that gives the targets without noise.
        test_data: (X, y), with noise, from the same source.
        draws: how many training sets to fit.

    >>> import numpy as np
    >>> parts = tg.experiments.bias_variance(
    ...     lambda X, y: np.polynomial.Polynomial.fit(X[:, 0], y, 1),
    ...     draw=lambda seed: tg.datasets.polynomial(30, seed=seed),
    ...     truth=lambda X: 0.5 - X + 2 * X**2,
    ...     test_data=tg.datasets.polynomial(1000),
    ... )
    >>> parts.bias_squared > 5 * parts.variance  # a line cannot follow a parabola
    True
    """
    if draws < 2:
        raise ValueError(f"A variance needs at least 2 training sets, but draws is {draws}.")
    X_test, y_test = test_data
    clean = predict_values(truth, X_test)
    noise = metrics.mse(y_test, clean)
    seeds = np.random.SeedSequence(seed).generate_state(draws).tolist()
    fits = (fit_afresh(learner, *draw(each)) for each in seeds)
    predictions = np.array([predict_values(fit, X_test) for fit in fits], np.float64)
    result = BiasVariance(
        bias_squared=metrics.mse(clean, predictions.mean(axis=0)),
        variance=float(predictions.var(axis=0).mean()),
        noise=noise,
        error=float(np.mean([metrics.mse(y_test, each) for each in predictions])),
        predictions=predictions,
    )
    if ax is not None:
        result.plot(ax, label)
    return result
