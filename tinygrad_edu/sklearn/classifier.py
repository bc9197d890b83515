"""Logistic regression, softmax regression or any network, as a scikit-learn classifier."""

from dataclasses import dataclass, field
from typing import Any, Literal, Self

import numpy as np
from sklearn.base import ClassifierMixin
from sklearn.utils.class_weight import compute_class_weight
from sklearn.utils.multiclass import check_classification_targets

from tinygrad_edu import nn
from tinygrad_edu._tensor import Tensor
from tinygrad_edu.core.base import Array, wrap
from tinygrad_edu.sklearn.base import NetworkEstimator


@dataclass(eq=False, repr=False)
class Classifier(ClassifierMixin, NetworkEstimator):  # type: ignore[misc]
    """Learns class labels under cross-entropy, from a table as it is.

    It takes the parameters of `NetworkEstimator`, and `class_weight`: "balanced" makes each class
    count equally in the loss, and a dict gives each label's weight.

    Attributes:
        model_: a Module from raw features to a score for each of `classes_`. Logistic regression
            on two classes has a single score, the logit of the second.
        history_: the Trainer's record of the fit.

    >>> from tinygrad_edu.sklearn import Classifier
    >>> X, y = tg.datasets.iris()
    >>> Classifier(hidden=(32,)).fit(X, y).predict(X[[0, 50, 100]]).tolist()
    [0, 1, 2]
    """

    class_weight: Literal["balanced"] | dict[Any, float] | None = field(default=None, kw_only=True)

    def fit(self, X: Any, y: Any) -> Self:
        X, y = self._start_fit(X, y)
        check_classification_targets(y)
        self.classes_, numbers = np.unique(y, return_inverse=True)
        weights = None
        if self.class_weight is not None and len(self.classes_) > 1:
            weights = wrap(compute_class_weight(self.class_weight, classes=self.classes_, y=y))
        loss: nn.Module = nn.CrossEntropyLoss()
        if weights is not None:
            loss = _WeightedCrossEntropy(weights / weights[wrap(numbers)].mean())
        n_out = max(len(self.classes_), 2)
        if len(self.classes_) == 2 and self._is_linear():
            loss, n_out = _logistic_loss(weights), 1
        self._train(X, numbers, n_out, loss, has_classes=True)
        return self

    def predict(self, X: Any) -> Array:
        best = self._scores(X).argmax(axis=1)
        return np.asarray(self.classes_[best])

    def predict_proba(self, X: Any) -> Array:
        """A probability for each of `classes_`."""
        return wrap(self._scores(X)).softmax(1).numpy()

    def predict_log_proba(self, X: Any) -> Array:
        return wrap(self._scores(X)).log_softmax(1).numpy()

    def decision_function(self, X: Any) -> Array:
        """A score for each class. For two classes, the log-odds of the second."""
        scores = self._scores(X)
        return scores[:, 1] - scores[:, 0] if len(self.classes_) == 2 else scores

    @property
    def coef_(self) -> Array:
        """A linear model's weights for the raw features: a row for each class, or one for two."""
        return self._line()[0]

    @property
    def intercept_(self) -> Array:
        return self._line()[1]

    def _scores(self, X: Any) -> Array:
        outputs = self._outputs(X)
        if outputs.shape[1] == 1:
            return np.column_stack([np.zeros(len(outputs)), outputs])
        return outputs[:, : len(self.classes_)]


class _WeightedCrossEntropy(nn.Module):
    """PyTorch divides by the weights in each batch, so in a small batch they would cancel."""

    weights: Tensor

    def __init__(self, weights: Tensor) -> None:
        super().__init__()
        self.register_buffer("weights", weights)

    def forward(self, scores: Tensor, labels: Tensor) -> Tensor:
        return nn.functional.cross_entropy(scores, labels, self.weights, reduction="none").mean()


def _logistic_loss(weights: Any) -> nn.Module:
    if weights is None:
        return nn.BCEWithLogitsLoss()
    if not weights[0] > 0:
        raise ValueError(f"class_weight must be above 0 for the first class, not {weights[0]:g}.")
    return nn.BCEWithLogitsLoss(weights[:1], pos_weight=weights[1:] / weights[0])
