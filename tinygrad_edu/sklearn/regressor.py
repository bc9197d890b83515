"""Linear regression or any network, as a scikit-learn regressor."""

from typing import Any, Self

import numpy as np
from sklearn.base import RegressorMixin

from tinygrad_edu import nn
from tinygrad_edu.core.base import Array
from tinygrad_edu.sklearn.base import NetworkEstimator
from tinygrad_edu.training.data import tables


class Regressor(RegressorMixin, NetworkEstimator):  # type: ignore[misc]
    """Learns one target or several under squared error, from a table as it is.

    It takes the parameters of `NetworkEstimator`.

    Attributes:
        model_: a Module from raw features to values in the targets' units, a column for each.
        history_: the Trainer's record of the fit. Its losses are for standardised targets.

    >>> from tinygrad_edu.sklearn import Regressor
    >>> area, price = tg.datasets.house_prices()
    >>> Regressor(hidden=()).fit(area, price).coef_.round(2).tolist()
    [0.17]
    """

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags

    def fit(self, X: Any, y: Any) -> Self:
        X, y = self._start_fit(X, y, multi_output=True, y_numeric=True)
        self._is_flat = y.ndim == 1
        columns = tables.as_numbers(y, "y", np.dtype(np.float64)).reshape(len(y), -1)
        self._train(X, columns, columns.shape[1], nn.MSELoss(), has_classes=False)
        return self

    def predict(self, X: Any) -> Array:
        outputs = self._outputs(X)
        return outputs[:, 0] if self._is_flat else outputs

    @property
    def coef_(self) -> Array:
        """A linear model's slopes, in units of the target for each unit of a feature."""
        weight = self._line()[0]
        return weight[0] if self._is_flat else weight

    @property
    def intercept_(self) -> Any:
        bias = self._line()[1]
        return bias[0] if self._is_flat else bias
