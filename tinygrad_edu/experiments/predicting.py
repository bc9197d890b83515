"""Predictions from any fitted model: a Trainer, an estimator, a Module or a function."""

from typing import Any

import numpy as np

from tinygrad_edu import nn
from tinygrad_edu.core.base import Array, raw
from tinygrad_edu.core.recording.grad_mode import no_grad
from tinygrad_edu.training.data.deciding import decide, try_model
from tinygrad_edu.training.data.losses import Loss
from tinygrad_edu.training.data.reading import read, read_inputs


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
    data = read_inputs(module, X) if y is None else read(module, X, y)
    schema = decide(module, loss, None, data)
    schema.tasks.require_every_class()
    found: Array = schema.run(module, data, lambda task, output: task.predictions(output))
    return found


def _classification_loss(module: nn.Module, X: Any) -> Loss:
    """The loss that suits the outputs: a score for each class, a logit or a probability."""
    _, _, output, squashed = try_model(module, read_inputs(module, X))
    if output.shape[1:] not in ((), (1,)):
        return nn.CrossEntropyLoss()
    return nn.BCELoss() if output._version in squashed else nn.BCEWithLogitsLoss()
