"""The Trainer as scikit-learn estimators, for pipelines, folds and searches."""

from importlib.util import find_spec

if find_spec("sklearn") is None:
    raise ModuleNotFoundError(
        'The estimators need scikit-learn: pip install "tinygrad-edu[sklearn]"', name="sklearn"
    )

from tinygrad_edu.sklearn.classifier import Classifier
from tinygrad_edu.sklearn.regressor import Regressor

__all__ = ["Classifier", "Regressor"]
