"""Training and held-out error, against a setting or against the amount of data."""

from __future__ import annotations  # so that `inspect.signature` needs no late import

from collections.abc import Iterable
from dataclasses import dataclass
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np

from tinygrad_edu.core.base import Array
from tinygrad_edu.core.observers.interrupts import held, watching
from tinygrad_edu.experiments.learners import is_estimator
from tinygrad_edu.experiments.plotting import BLUE, ORANGE, axis_or_new
from tinygrad_edu.training.scoring import Metric

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(eq=False)
class Curve:
    """The errors at each of `values`. `train_folds` and `test_folds` have a column for a fold."""

    values: list[Any]
    train_folds: Array
    test_folds: Array
    name: str
    error_name: str
    held_out_name: str
    higher_is_better: bool = False

    @property
    def train_error(self) -> Array:
        return np.asarray(self.train_folds.mean(axis=1))

    @property
    def test_error(self) -> Array:
        """The mean error on the rows that were held out."""
        return np.asarray(self.test_folds.mean(axis=1))

    @property
    def best(self) -> Any:
        """The value with the least held-out error, or for a score such as R² the highest."""
        return self.values[np.nanargmin(self.test_error * (-1 if self.higher_is_better else 1))]

    def plot(self, ax: Axes | None = None) -> Axes:
        """Both curves, in a band of one standard deviation over the folds."""
        from tinygrad_edu.experiments.folds import model_selection

        ax = axis_or_new(ax)
        is_numeric = all(isinstance(value, Real) for value in self.values)
        places = np.array(self.values if is_numeric else range(len(self.values)))
        order = np.argsort(places)
        display = model_selection.ValidationCurveDisplay(
            param_name=self.name,
            param_range=places[order],
            train_scores=self.train_folds[order],
            test_scores=self.test_folds[order],
        ).plot(ax, score_name=self.error_name, line_kw={"marker": "o", "markersize": 4})
        styles = [("training", BLUE, "-"), (self.held_out_name, ORANGE, "--")]
        for line, band, (label, colour, dashes) in zip(
            display.lines_, display.fill_between_, styles, strict=True
        ):
            line.set(label=label, color=colour, linestyle=dashes)
            band.set(color=colour, alpha=0.15, linewidth=0)
        _choose_scales(ax, places[order], np.concatenate([self.train_error, self.test_error]))
        if not is_numeric:
            ax.set_xticks(places, [str(value) for value in self.values])
        ax.legend(frameon=False)
        return ax


def _choose_scales(ax: Axes, places: Array, errors: Array) -> None:
    """Logarithmic for what spans powers of ten, with room for a λ of 0."""
    positive = places[places > 0]
    ax.set_xscale("linear")
    if len(positive) > 2 and positive[-1] > 10 * positive[0] and _grows_by_factors(positive):
        if len(positive) == len(places):
            ax.set_xscale("log")
        else:
            ax.set_xscale("symlog", linthresh=positive[0])
        if places.dtype.kind == "i":  # counts of rows or units read better than powers of ten
            ax.set_xticks(places, [str(place) for place in places])
            ax.set_xticks([], minor=True)
    elif places.dtype.kind == "i":
        ax.locator_params("x", integer=True)
    if 0 < 50 * errors.min() < errors.max():
        ax.set_yscale("log")
    ax.autoscale_view()


def _grows_by_factors(values: Array) -> bool:
    return bool(values[-1] - values[-2] > 4 * (values[1] - values[0]))


@watching()
def error_curve(
    learner: Any,
    X: Any,
    y: Any,
    name: str,
    values: Iterable[Any],
    *,
    cv: Any = 5,
    test_data: tuple[Any, Any] | None = None,
    error: Metric | None = None,
    seed: int = 0,
    n_jobs: int | None = None,
    ax: Axes | None = None,
) -> Curve:
    """The error against one setting, such as a model's capacity or the strength λ of a penalty.

    Args:
        learner: an estimator, or a function ``fit(X, y, value)`` that returns a fitted model.
        name: the estimator's parameter that takes each of `values`. It also labels the axis.
        cv: a number of folds, which are shuffled by `seed`, or a splitter of scikit-learn's.
        test_data: (X, y) to measure on, in place of folds.
        error: a function of (y_true, y_pred). By default it is the error rate for class labels,
            and otherwise the mean squared error.

    >>> import numpy as np
    >>> def fit(X, y, degree):
    ...     return np.polynomial.Polynomial.fit(X[:, 0], y, degree)
    >>> tg.experiments.error_curve(fit, *tg.datasets.polynomial(), "degree", [1, 2, 9]).best
    2
    """
    with held:  # Ctrl-C would leave scikit-learn half imported
        from tinygrad_edu.experiments.folds import Setup, model_selection

    setup = Setup(learner, X, y, cv, test_data, error, seed)
    settings = values.tolist() if hasattr(values, "tolist") else list(values)
    if not settings:
        raise ValueError(f"There are no values of {name} to try.")
    train, test = model_selection.validation_curve(
        **setup.arguments(),
        param_name=name if is_estimator(learner) else "value",
        param_range=settings,
        n_jobs=n_jobs,
    )
    result = Curve(settings, train, test, name, *setup.labels())
    if ax is not None:
        result.plot(ax)
    return result


@watching()
def learning_curve(
    learner: Any,
    X: Any,
    y: Any,
    sizes: Iterable[float] = (0.1, 0.25, 0.5, 0.75, 1.0),
    *,
    cv: Any = 5,
    test_data: tuple[Any, Any] | None = None,
    error: Metric | None = None,
    seed: int = 0,
    n_jobs: int | None = None,
    ax: Axes | None = None,
) -> Curve:
    """The error against the number of training rows.

    `learner` is an estimator, or a function ``fit(X, y)`` that returns a fitted model. `sizes` are
    numbers of rows, or shares of the most there can be. The rest is as in `error_curve`.

    >>> import numpy as np
    >>> def fit(X, y):
    ...     return np.polynomial.Polynomial.fit(X[:, 0], y, 5)
    >>> curve = tg.experiments.learning_curve(fit, *tg.datasets.polynomial(100), [10, 80])
    >>> bool(curve.test_error[1] < curve.test_error[0])
    True
    """
    with held:  # Ctrl-C would leave scikit-learn half imported
        from tinygrad_edu.experiments.folds import Setup, model_selection

    setup = Setup(learner, X, y, cv, test_data, error, seed)
    rows, train, test = model_selection.learning_curve(
        **setup.arguments(), train_sizes=list(sizes), shuffle=True, random_state=seed, n_jobs=n_jobs
    )
    result = Curve(rows.tolist(), train, test, "training rows", *setup.labels())
    if ax is not None:
        result.plot(ax)
    return result
