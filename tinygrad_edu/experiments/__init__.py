"""The standard experiments of a first course, one call each.

Each returns its numbers, and draws them if it is given a matplotlib axis as `ax`. The result's
`plot` method draws them later.
"""

from tinygrad_edu.experiments.classes import (
    ConfusionMatrix,
    DecisionBoundary,
    confusion_matrix,
    decision_boundary,
)
from tinygrad_edu.experiments.curves import Curve, error_curve, learning_curve
from tinygrad_edu.experiments.decomposition import BiasVariance, bias_variance
from tinygrad_edu.experiments.surface import LossSurface, loss_surface

__all__ = [
    "BiasVariance",
    "ConfusionMatrix",
    "Curve",
    "DecisionBoundary",
    "LossSurface",
    "bias_variance",
    "confusion_matrix",
    "decision_boundary",
    "error_curve",
    "learning_curve",
    "loss_surface",
]
