"""Measure a model: its mean loss, and the metrics."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeAlias

import numpy as np

from tinygrad_edu import nn
from tinygrad_edu._tensor import Tensor
from tinygrad_edu.core.base import Array
from tinygrad_edu.training.batches import Batch
from tinygrad_edu.training.modes import evaluating
from tinygrad_edu.training.tasks import Loss, ManyClasses, Task, loss_setting

Metric: TypeAlias = Callable[[Any, Any], Any]
Metrics: TypeAlias = Iterable[Metric] | Mapping[str, Metric] | Metric | None


def by_name(metrics: Metrics) -> dict[str, Metric]:
    listed: list[Any] = (
        [metrics] if callable(metrics) or isinstance(metrics, str) else list(metrics or ())
    )
    if isinstance(metrics, Mapping):
        pairs = list(metrics.items())
    else:
        pairs = [(name_of(metric), metric) for metric in listed]
    names = ["loss"]
    for name, metric in pairs:
        if not callable(metric):
            raise TypeError(f"A metric is a function such as tg.metrics.accuracy, not {metric!r}.")
        if name in names:
            raise ValueError(f"Two measures are called {name!r}. Name the metrics in a dict.")
        names.append(name)
    return dict(pairs)


def name_of(metric: Any) -> str:
    function = metric.func if isinstance(metric, functools.partial) else metric
    return str(getattr(function, "__name__", type(function).__name__))


@functools.lru_cache(64)
def _wants_probabilities(metric: Metric) -> bool:
    names = list(inspect.signature(metric).parameters)
    # Older versions of scikit-learn call the probabilities of `log_loss` y_pred.
    return names[1:2] in (["y_score"], ["y_proba"], ["y_prob"]) or name_of(metric) == "log_loss"


def measure(
    model: nn.Module, loss: Loss, task: Task, batches: Iterable[Batch], metrics: dict[str, Metric]
) -> dict[str, Any]:
    """The mean loss and each metric, in eval mode and with no graph."""
    total = count = 0.0
    truths, guesses, chances = [], [], []
    needs_chances = any(map(_wants_probabilities, metrics.values()))
    with evaluating(model):
        for inputs, targets in batches:
            output = batch_output(model, inputs, targets)
            if weight := _weight_of(loss, task, targets._array):
                value = one_number(loss(output, targets)).item()
                total, count = (
                    total + (value if is_summed(loss) else value * weight),
                    count + weight,
                )
            if metrics:
                counted = _counted(task, targets._array)
                truths.append(task.truth(targets._array)[counted])
                guesses.append(task.predictions(output)[counted])
            if needs_chances:
                chances.append(np.moveaxis(task.probabilities(output), 1, -1)[counted])
    scores: dict[str, Any] = {"loss": total / count if count else float("nan")}
    for name, metric in metrics.items():
        given = np.concatenate(chances if _wants_probabilities(metric) else guesses)
        if _wants_probabilities(metric) and given.shape[1:] == (2,) and truths[0].ndim == 1:
            given = given[:, 1]  # for two classes, scikit-learn takes the second one's
        # A broken model has no score, and some metrics would raise their own error about it.
        score = metric(np.concatenate(truths), given) if np.isfinite(scores["loss"]) else np.nan
        scores[name] = float(score) if np.ndim(score) == 0 else np.asarray(score)
    return scores


def batch_output(model: nn.Module, inputs: tuple[Any, ...], targets: Tensor) -> Tensor:
    output: Tensor = model(*inputs)
    if len(targets._array) == 1 and output._array.shape == targets._array.shape[1:]:
        return output.unsqueeze(0)  # a model's `squeeze()` took the batch axis of a lone row
    return output


def is_summed(loss: Loss) -> bool:
    return bool(loss_setting(loss, "reduction", "mean") == "sum")


def one_number(value: Any) -> Tensor:
    if not isinstance(value, Tensor) or value._array.size != 1:
        found = f"shape {list(value.shape)}" if isinstance(value, Tensor) else type(value).__name__
        raise ValueError(f"The loss must give a tensor of one number, but gave {found}.")
    return value


def _counted(task: Task, targets: Array) -> Any:
    """Which targets to score: all, or for class labels those that the loss does not ignore."""
    if isinstance(task, ManyClasses) and targets.dtype.kind == "i":
        return targets != task.ignored
    return ...


def _weight_of(loss: Loss, task: Task, targets: Array) -> float:
    """What the loss divides by, so that the mean over batches is the mean over the whole set."""
    counted = _counted(task, targets)
    if counted is ... or is_summed(loss):
        return len(targets)
    class_weights = loss_setting(loss, "weight", None)
    if class_weights is None:
        return float(counted.sum())
    return float(class_weights._array[targets[counted]].sum())
