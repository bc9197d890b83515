"""Hands the curves' work to scikit-learn. This is the one part that needs it."""

from collections.abc import Callable
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np

from tinygrad_edu import metrics
from tinygrad_edu.core.base import raw
from tinygrad_edu.experiments.learners import call_fit, is_estimator
from tinygrad_edu.experiments.predicting import predict_labels, predict_values
from tinygrad_edu.training.data import tables
from tinygrad_edu.training.scoring import Metric, direction_of, name_of

try:
    from sklearn import model_selection
    from sklearn.base import BaseEstimator, is_classifier
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        'This experiment needs scikit-learn: pip install "tinygrad-edu[sklearn]"', name=error.name
    ) from error

__all__ = ["Setup", "model_selection"]

_ERROR_NAMES = {"mse": "mean squared error", "mae": "mean absolute error", "<lambda>": "error"}
_FOR_VALUES = ("mse", "mae", "r2", "r2_score", "squared_error", "absolute_error")


class FunctionEstimator(BaseEstimator):  # type: ignore[misc]
    """``function(X, y)``, or ``function(X, y, value)``, in the form that scikit-learn takes."""

    def __init__(self, function: Callable[..., Any], has_classes: bool, value: Any = ...) -> None:
        self.function, self.has_classes, self.value = function, has_classes, value

    def fit(self, X: Any, y: Any) -> FunctionEstimator:
        self.model_ = call_fit(self.function, X, y, *([] if self.value is ... else [self.value]))
        self.targets_ = y
        return self

    def predict(self, X: Any) -> Any:
        if self.has_classes:
            return predict_labels(self.model_, X, self.targets_)
        return predict_values(self.model_, X)


@dataclass
class Setup:
    """The estimator, rows, folds and score of one experiment."""

    learner: Any
    X: Any
    y: Any
    cv: Any
    test_data: tuple[Any, Any] | None
    error: Metric | None
    seed: int

    def arguments(self) -> dict[str, Any]:
        """What `validation_curve` and `learning_curve` both take."""
        X, y, cv, has_classes = raw(self.X), raw(self.y), self.cv, self._has_classes()
        if self.test_data is not None:
            X_test, y_test = map(raw, self.test_data)
            cv = [(np.arange(len(X)), len(X) + np.arange(len(X_test)))]
            X, y = _joined(X, X_test), _joined(y, y_test)
        elif isinstance(cv, Integral):  # scikit-learn would not shuffle, and tables may be sorted
            folds = model_selection.StratifiedKFold if has_classes else model_selection.KFold
            cv = folds(cv, shuffle=True, random_state=self.seed)
        estimator, error = self.learner, self._error()
        if not is_estimator(estimator):
            estimator = FunctionEstimator(estimator, has_classes)
        return {
            "estimator": estimator,
            "X": np.asarray(X) if isinstance(X, list) else X,
            "y": np.asarray(y) if isinstance(y, list) else y,
            "cv": cv,
            "scoring": lambda model, X, y: error(y, model.predict(X)),
            "error_score": "raise",
        }

    def labels(self) -> tuple[str, str, bool]:
        """What the error and the held-out rows are called, and whether higher is better."""
        name, is_score = name_of(self._error()), direction_of(self._error()) == -1
        held_out = "validation" if self.test_data is None else "test"
        return _ERROR_NAMES.get(name, name.replace("_", " ")), held_out, is_score

    def _error(self) -> Metric:
        return self.error or (metrics.error_rate if self._has_classes() else metrics.mse)

    def _has_classes(self) -> bool:
        if is_estimator(self.learner):
            return bool(is_classifier(self.learner))
        if self.error is not None and name_of(self.error).endswith(_FOR_VALUES):
            return False
        targets = tables.as_array(self.y, "y")
        if targets.dtype.kind in "iu":  # prices or counts seldom repeat, as labels do
            return len(np.unique(targets)) <= len(targets) / 2
        return targets.dtype.kind != "f" or bool(np.isin(targets, (0, 1)).all())


def _joined(first: Any, second: Any) -> Any:
    if not hasattr(first, "iloc"):
        return np.concatenate([first, second])
    import pandas as pd

    if names := tables.column_names(first):  # or pandas would fill what does not match with NaN
        is_frame = tables.column_names(second) is not None
        second = tables.in_order(second, names, "test_data") if is_frame else second
        return pd.concat([first, pd.DataFrame(second, columns=names)], ignore_index=True)
    return pd.concat([first, pd.Series(second)], ignore_index=True)
