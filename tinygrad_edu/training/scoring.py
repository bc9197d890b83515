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
from tinygrad_edu.training.data.losses import Loss, is_summed, kind_of, loss_setting
from tinygrad_edu.training.data.parts import Parts, call, each, first, joined
from tinygrad_edu.training.data.schema import Schema
from tinygrad_edu.training.data.tasks import Task
from tinygrad_edu.training.modes import evaluating

type Metric = Callable[[Any, Any], Any]
type Metrics = Iterable[Metric] | Mapping[str, Metric] | Metric | None

_HIGHER_IS_BETTER = ("accuracy", "precision", "recall", "f1", "r2", "matthews_corrcoef", "_score")
_LOWER_IS_BETTER = ("loss", "error_rate", "mse", "mae", "_error", "_deviance")


def by_name(metrics: Metrics) -> dict[str, Metric]:
    listed: Any = [metrics] if callable(metrics) or isinstance(metrics, str) else metrics or ()
    is_named = isinstance(listed, Mapping)
    pairs = list(listed.items()) if is_named else [(name_of(metric), metric) for metric in listed]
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
    return second in (["y_score"], ["y_proba"], ["y_prob"])


def _score_probabilities(metric: Metric, truth: Array, chances: Array, classes: Any) -> Any:
    """Call a metric as scikit-learn's want it, also if some class has no row here."""
    options = {name: p.default for name, p in inspect.signature(metric).parameters.items()}
    if classes is None or truth.ndim != 1 or chances.shape[1:] != (len(classes),):
        return metric(truth, chances)
    is_present = np.isin(classes, truth)
    score: Any = metric
    if len(classes) == 2:  # the probability of `pos_label`, or else of the second class
        chances = chances[:, 0 if options.get("pos_label") == classes[0] else 1]
        is_open = "pos_label" in options.keys() - getattr(metric, "keywords", {})
        if is_open and options["pos_label"] not in classes.tolist():
            score = functools.partial(score, pos_label=classes[1])
    elif "average" in options and options.get("multi_class") != "ovo" and not is_present.all():
        # A mean of each class against the rest. A class with no row has no score.
        return metric(truth[:, None] == classes[is_present], chances[:, is_present])
    if options.get("labels", ...) is None and not is_present.all():
        score = functools.partial(score, labels=classes)
    return score(truth, chances)


def measure(
    model: nn.Module,
    loss: Loss,
    schema: Schema,
    batches: Iterable[Batch],
    metrics: dict[str, Metric],
) -> dict[str, Any]:
    """The mean loss and each metric, in eval mode and with no graph."""
    total = count = 0.0
    truths, guesses, chances = [], [], []
    needs_chances = any(map(_wants_probabilities, metrics.values()))
    with evaluating(model):
        for inputs, targets in batches:
            output = batch_output(model, inputs, targets)
            if weight := weight_of(loss, schema.tasks, targets):
                value = one_number(loss(output, targets)).item()
                total += value if is_summed(loss) else value * weight
                count += weight
            if metrics:
                parts = schema.tasks, targets, schema.scored(output)
                truths.append(each(_truth, *parts))
                guesses.append(each(_guess, *parts))
                chances += [each(_chances, *parts)] if needs_chances else []
    if not count:
        raise ValueError(
            "There is no loss to measure on these rows: each label is the loss's `ignore_index`, "
            "or of a class whose weight is 0. Leave such rows out."
        )
    scores: dict[str, Any] = {"loss": total / count}
    for name, metric in metrics.items():
        if not np.isfinite(scores["loss"]):  # some metrics would raise their own error about it
            score: Any = np.nan
        elif not _wants_probabilities(metric):
            score = metric(joined(truths), joined(guesses))
        elif isinstance(schema.tasks, Task):
            score = _score_probabilities(
                metric, joined(truths), joined(chances), schema.tasks.classes
            )
        else:
            score = metric(joined(truths), joined(chances))
        scores[name] = float(score) if np.ndim(score) == 0 else np.asarray(score)
    return scores


def _truth(task: Task, targets: Tensor, output: Tensor) -> Any:
    return task.truth(targets._array)[task.counted(targets._array)]


def _guess(task: Task, targets: Tensor, output: Tensor) -> Any:
    return task.predictions(output)[task.counted(targets._array)]


def _chances(task: Task, targets: Tensor, output: Tensor) -> Any:
    return np.moveaxis(task.probabilities(output), 1, -1)[task.counted(targets._array)]


def batch_output(model: nn.Module, inputs: Parts, targets: Parts) -> Any:
    output = call(model, inputs)
    is_one_row = type(targets) is Tensor and len(targets._array) == 1
    if is_one_row and isinstance(output, Tensor) and output.shape == targets.shape[1:]:
        return output.unsqueeze(0)  # a model's `squeeze()` took the batch axis of a lone row
    return output


def one_number(value: Any) -> Tensor:
    if not isinstance(value, Tensor) or value._array.size != 1:
        found = f"shape {list(value.shape)}" if isinstance(value, Tensor) else type(value).__name__
        raise ValueError(f"The loss must give a tensor of one number, but gave {found}.")
    return value


def weight_of(loss: Loss, task: Parts, targets: Parts) -> float:
    """What the loss divides by, so that the mean over batches is the mean over the whole set."""
    if not isinstance(task, Task):
        return len(first(targets))
    labels = targets._array
    if (counted := task.counted(labels)) is ... or is_summed(loss):
        return len(labels)
    class_weights = loss_setting(loss, "weight", None)
    if class_weights is None or kind_of(loss) != "classes":
        return float(counted.sum())
    return float(class_weights._array[labels[counted]].sum())
