"""Predictions from any fitted model: a Trainer, an estimator, a Module or a function."""

from typing import Any

import numpy as np

from tinygrad_edu import nn
from tinygrad_edu._tensor import Tensor
from tinygrad_edu.core.base import Array, raw, wrap
from tinygrad_edu.core.node import Node
from tinygrad_edu.core.recording.grad_mode import enable_grad, no_grad
from tinygrad_edu.training.data.encoding import Coding
from tinygrad_edu.training.data.tasks import Loss
from tinygrad_edu.training.modes import evaluating


def predict_values(model: Any, X: Any) -> Array:
    """A regression model's predictions."""
    if isinstance(model, nn.Module):
        return _run_module(model, nn.MSELoss(), X, None)
    return _run(model, X)


def predict_labels(model: Any, X: Any, y: Any) -> Array:
    """A classifier's labels. A Module gives only scores, so the labels in `y` name its outputs."""
    if isinstance(model, nn.Module):
        return _run_module(model, _classification_loss(model, X), X, y)
    labels = _run(model, X)
    if labels.ndim != 1 or (labels.dtype.kind == "f" and (labels != labels.round()).any()):
        raise ValueError(
            "The model must give one class label for each row, but it gave scores. Turn them "
            "into labels, as with `scores.argmax(1)` or `scores > 0`. For the curve of a "
            "regression on whole numbers, pass `error=tg.metrics.mse`."
        )
    return labels


def _run(model: Any, X: Any) -> Array:
    if hasattr(model, "predict"):
        output = model.predict(X)
    elif callable(model):
        with no_grad():
            output = model(np.asarray(raw(X)))
    else:
        raise TypeError(
            f"A fitted model is a Trainer, an estimator, a Module or a function, not {model!r}."
        )
    values = np.asarray(raw(output))
    if values.shape[:1] != (len(X),):
        raise ValueError(f"For {len(X)} rows the model gave shape {list(values.shape)}.")
    return values[:, 0] if values.shape[1:] == (1,) else values


def _run_module(module: nn.Module, loss: Loss, X: Any, y: Any) -> Array:
    """Read the outputs as a Trainer with this loss would."""
    coding = Coding(module, loss, X, y)
    coding.task.require_every_class()
    return coding.run(module, X, coding.task.predictions)


def _classification_loss(module: nn.Module, X: Any) -> Loss:
    """The loss that suits the outputs: a score for each class, a logit or a probability."""
    coding = Coding(module, nn.MSELoss(), X, None)
    if not coding.task.is_flat:
        return nn.CrossEntropyLoss()
    rows = wrap(coding.features.encode(X)[:2].copy())
    with evaluating(module), enable_grad():
        output = module(rows.requires_grad_(rows.is_floating_point()))
    return nn.BCELoss() if _came_from_sigmoid(output) else nn.BCEWithLogitsLoss()


def _came_from_sigmoid(output: Tensor) -> bool:
    source: Any = output.grad_fn
    while isinstance(source, Node) and source.primitive.name in ("reshape", "index"):
        source = source.edges[0].source
    return isinstance(source, Node) and source.primitive.name == "sigmoid"
