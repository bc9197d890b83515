"""Measure a model: its mean loss, and the metrics."""

import functools
import inspect
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np

from tinygrad_edu import nn
from tinygrad_edu._tensor import Tensor
from tinygrad_edu.core.base import Array
from tinygrad_edu.training.data.batches import Batch
from tinygrad_edu.training.data.tasks import Loss, Task, loss_setting
from tinygrad_edu.training.modes import evaluating

type Metric = Callable[[Any, Any], Any]
type Metrics = Iterable[Metric] | Mapping[str, Metric] | Metric | None

_HIGHER_IS_BETTER = ("accuracy", "precision", "recall", "f1", "r2", "matthews_corrcoef", "_score")
_LOWER_IS_BETTER = ("loss", "error_rate", "mse", "mae", "_error", "_deviance")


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


def direction_of(metric: Metric) -> int | None:
    """-1 if higher is better, and 1 if lower is. Only our names and scikit-learn's tell."""
    function = getattr(metric, "func", metric)
    if getattr(function, "__module__", "").startswith(("tinygrad_edu.", "sklearn.")):
        if name_of(metric).endswith(_LOWER_IS_BETTER):
            return 1
        if name_of(metric).endswith(_HIGHER_IS_BETTER):
            return -1
    return None


@functools.lru_cache(64)
def _wants_probabilities(metric: Metric) -> bool:
    second = list(inspect.signature(metric).parameters)[1:2]
    if second == ["pred_decision"]:
        raise TypeError(f"{name_of(metric)} needs margins. A metric gets labels or probabilities.")
    # Older versions of scikit-learn call the probabilities of `log_loss` y_pred.
    return second in (["y_score"], ["y_proba"], ["y_prob"]) or "log_loss" in name_of(metric)


def _positive_column(metric: Metric, classes: Array | None) -> int:
    """Of two classes, scikit-learn wants the probability of `pos_label`, or else of the second."""
    positive = inspect.signature(metric).parameters.get("pos_label")
    return 0 if positive and classes is not None and positive.default == classes[0] else 1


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
            if weight := weight_of(loss, targets._array):
                value = one_number(loss(output, targets)).item()
                total += value if is_summed(loss) else value * weight
                count += weight
            if metrics:
                counted = _counted(loss, targets._array)
                truths.append(task.truth(targets._array)[counted])
                guesses.append(task.predictions(output)[counted])
            if needs_chances:
                chances.append(np.moveaxis(task.probabilities(output), 1, -1)[counted])
    if not count:
        raise ValueError(
            "There is no loss to measure on these rows: each label is the loss's `ignore_index`, "
            "or of a class whose weight is 0. Leave such rows out."
        )
    scores: dict[str, Any] = {"loss": total / count}
    for name, metric in metrics.items():
        given = np.concatenate(chances if _wants_probabilities(metric) else guesses)
        if _wants_probabilities(metric) and given.shape[1:] == (2,) and truths[0].ndim == 1:
            given = given[:, _positive_column(metric, task.classes)]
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


def _counted(loss: Loss, targets: Array) -> Any:
    """Which targets to score: all, or for class labels those that the loss does not ignore."""
    if targets.dtype.kind == "i":
        return targets != loss_setting(loss, "ignore_index", -100)
    return ...


def weight_of(loss: Loss, targets: Array) -> float:
    """What the loss divides by, so that the mean over batches is the mean over the whole set."""
    counted = _counted(loss, targets)
    if counted is ... or is_summed(loss):
        return len(targets)
    class_weights = loss_setting(loss, "weight", None)
    if class_weights is None:
        return float(counted.sum())
    return float(class_weights._array[targets[counted]].sum())
