"""The tasks that could explain a target, most likely first. A built-in loss leaves only one."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from tinygrad_edu.core.base import Array, Shape
from tinygrad_edu.core.values.shapes import squeezed
from tinygrad_edu.training.data import tables
from tinygrad_edu.training.data.labels import (
    are_positions,
    classes_among,
    has_fractions,
    not_labels,
    some,
)
from tinygrad_edu.training.data.losses import Loss, is_built_in, kind_of, loss_setting
from tinygrad_edu.training.data.tasks import ManyClasses, Task, TwoClasses


@dataclass
class Evidence:
    output: Array  # for a few rows
    is_squashed: bool  # it came from a sigmoid
    y: Any  # None if there are no targets to go by
    labels: Array | None  # the elements of all targets
    is_ragged: bool
    asked: str | None  # the Trainer's `task`

    def __post_init__(self) -> None:
        self.output_shape: Shape = self.output.shape[1:]
        self.target_shape = () if self.y is None else tables.as_array(self.y, "y").shape[1:]
        self.is_one_for_each = squeezed(self.target_shape) == squeezed(self.output_shape)

    def task[Kind: Task](self, kind: type[Kind], target_shape: Shape, **fields: Any) -> Kind:
        shape = None if self.is_ragged else target_shape
        names = tables.column_names(self.y)
        return kind(self.output_shape, shape, self.output.dtype.name, names=names, **fields)

    def class_axes(self) -> list[int]:
        """The axes of the output that leave the targets' shape when they are taken away."""
        shape = self.output_shape
        return [
            axis + 1
            for axis, size in enumerate(shape)
            if size > 1
            and squeezed(shape[:axis] + shape[axis + 1 :]) == squeezed(self.target_shape)
        ]


def possible_tasks(loss: Loss, found: Evidence) -> list[Task]:
    kind, ignored = kind_of(loss), loss_setting(loss, "ignore_index", -100)
    if kind == "classes" and found.asked == "regression":
        raise ValueError('task="regression" does not go with a loss for class labels.')
    if kind in ("logit", "probability"):
        return _in_either_shape(found, _two_classes(found, from_logits=kind == "logit"))
    if kind == "classes" and is_built_in(loss):
        return [_many_classes(found, 1, ignored)]
    if kind == "values" and found.asked != "classification":
        return _in_either_shape(found, _values(found, is_strict=is_built_in(loss)))
    if found.asked == "regression":
        return _as_given(found, is_certain=True)
    is_text = found.labels is not None and found.labels.dtype.kind not in "biuf"
    if found.asked == "classification" or kind == "classes" or is_text:
        return _in_either_shape(found, _own_classes(found, ignored, is_built_in(loss)))
    if found.labels is None:
        return [replace(_values(found), is_certain=False)]
    if has_fractions(found.labels) or (found.is_one_for_each and len(np.unique(found.labels)) > 2):
        return _as_given(found, is_certain=True)
    as_given, axes = _as_given(found, is_certain=False), found.class_axes()
    counted = found.labels[found.labels != ignored]
    if not axes or not are_positions(counted, outputs := found.output_shape[axes[0] - 1]):
        return as_given
    classes = _own_classes(found, ignored, False)
    if counted.dtype.kind != "f" and len(np.unique(counted)) == outputs:
        return [classes]
    return [as_given[0], classes]  # a loss that refuses floats uses them as indices


def _values(found: Evidence, is_strict: bool = False) -> Task:
    shape = found.output_shape if is_strict or found.is_one_for_each else found.target_shape
    return found.task(Task, shape, is_flat=found.target_shape == ())


def _as_given(found: Evidence, is_certain: bool) -> list[Task]:
    """Whole numbers go to the loss as floats if it takes those, and otherwise as integers."""
    floats = _in_either_shape(found, replace(_values(found), is_certain=is_certain))
    is_whole = found.labels is not None and not has_fractions(found.labels)
    return floats + [replace(task, dtype="int64") for task in floats if is_whole]


def _in_either_shape(found: Evidence, task: Task) -> list[Task]:
    """Beside outputs [n, 1], a loss may be written for targets [n, 1], or for the [n] of y."""
    is_reshaped = task.target_shape not in (None, found.target_shape) and found.is_one_for_each
    return [task, replace(task, target_shape=found.target_shape)] if is_reshaped else [task]


def _own_classes(found: Evidence, ignored: int | None, takes_columns: bool) -> Task:
    """Classes under a loss that is not made for them, or not ours. A `Trial` fills in the rest."""
    axes = found.class_axes()
    if found.y is None and len(squeezed(found.output_shape)) == 1:
        axes = [1 + int(np.argmax(found.output_shape))]
    elif found.y is None and squeezed(found.output_shape):
        return _many_classes(found, None, ignored)
    has_columns = found.is_one_for_each and found.y is not None and bool(found.output_shape)
    is_one_hot = has_columns and found.output_shape[-1] > 1 and _sums_to_one(found.y)
    if found.is_one_for_each and not is_one_hot:
        return _two_classes(found, from_logits=not (found.is_squashed or takes_columns))
    if takes_columns and not is_one_hot:
        raise ValueError(
            "This loss needs one target for each output. For class labels with an output for each "
            "class, use nn.CrossEntropyLoss."
        )
    axes = [len(found.output_shape)] if is_one_hot else axes or [1]
    task = _many_classes(found, axes[0] if len(axes) == 1 else None, ignored)
    is_normalised = task.axis is not None and _sums_to_one(np.moveaxis(found.output, task.axis, -1))
    scores = "logits" if found.asked == "classification" else None
    return replace(
        task,
        keeps_columns=is_one_hot,
        scores="probabilities" if found.is_squashed or is_normalised else scores,  # type: ignore[arg-type]
    )


def _sums_to_one(rows: Any) -> bool:
    array = tables.as_array(rows, "y")
    is_numeric = array.dtype.kind in "biuf"
    return is_numeric and array.min() >= 0 and np.allclose(array.sum(-1), 1, atol=1e-3)


def _two_classes(found: Evidence, from_logits: bool) -> Task:
    labels, classes = np.arange(2) if found.labels is None else found.labels, None
    if not has_fractions(labels) and found.asked != "regression":
        classes = classes_among(labels, 2, "has a single output, which tells 2 apart")
    is_flat = found.output_shape in ((), (1,))
    shape = found.output_shape
    return found.task(TwoClasses, shape, is_flat=is_flat, classes=classes, from_logits=from_logits)


def _many_classes(found: Evidence, axis: int | None, ignored: int | None) -> ManyClasses:
    shape = found.output_shape
    at = (axis or (found.class_axes() or [len(shape)])[-1]) - 1
    if not shape or shape[at] < 2:
        raise ValueError(
            "This loss needs an output for each class, but the model has only one. Give it "
            "more outputs, or for two classes use nn.BCEWithLogitsLoss."
        )
    outputs, labels, used_ignored = shape[at], found.labels, ignored
    if labels is None or found.target_shape == shape:
        labels = np.arange(outputs)
    if has_fractions(labels):
        raise ValueError(not_labels(labels, "y"))
    counted = labels[labels != ignored]
    if not are_positions(counted, outputs):
        counted, used_ignored = labels, None  # -100 is then a label like any other
    classes = classes_among(counted, outputs, f"has only {outputs} outputs")
    if used_ignored is None and ignored in range(outputs):
        raise ValueError(
            f"The labels {some(classes)} would be numbered from 0, and then ignore_index={ignored} "
            f"may drop the wrong class. Number them yourself, from 0 to {outputs - 1}."
        )
    label_shape = shape[:at] + shape[at + 1 :]
    return found.task(ManyClasses, label_shape, classes=classes, axis=axis, ignored=used_ignored)
