"""What an experiment trains again and again: an estimator, or a function that fits a model."""

from collections.abc import Callable
from contextvars import copy_context
from typing import Any

from tinygrad_edu import nn
from tinygrad_edu.training import Trainer
from tinygrad_edu.training.loop import is_one_of_many


def is_estimator(learner: Any) -> bool:
    """True for an estimator and False for a function. Anything else cannot be trained afresh."""
    if hasattr(learner, "get_params"):
        return True
    if isinstance(learner, Trainer | nn.Module) or not callable(learner):
        raise TypeError(
            "This experiment trains a new model many times. Pass an estimator, or a function of "
            f"X and y that makes a model, trains it and returns it, not a {type(learner).__name__}."
        )
    return False


def fit_afresh(learner: Any, X: Any, y: Any) -> Any:
    if not is_estimator(learner):
        return call_fit(learner, X, y)
    from sklearn.base import clone

    return clone(learner).fit(X, y)


def call_fit(fit: Callable[..., Any], *arguments: Any) -> Any:
    context = copy_context()
    context.run(is_one_of_many.set, True)
    model = context.run(fit, *arguments)
    if not hasattr(model, "predict") and not callable(model):
        raise TypeError(
            "The function must return what it fitted: a Trainer, an estimator, a Module or a "
            f"function that predicts. It returned {model!r}."
        )
    return model
