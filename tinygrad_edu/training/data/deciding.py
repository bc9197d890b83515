"""Decide the form of the inputs and the task, by trying the model and the loss on a few rows."""

import math
import reprlib
from contextlib import suppress
from functools import partial
from itertools import islice, product
from typing import Any

import numpy as np

from tinygrad_edu import nn
from tinygrad_edu._tensor import Tensor
from tinygrad_edu.core.base import Array, Version, wrap
from tinygrad_edu.core.observers import events
from tinygrad_edu.core.recording.grad_mode import no_grad
from tinygrad_edu.core.values.dtypes import get_default_dtype
from tinygrad_edu.training.data import tables
from tinygrad_edu.training.data.candidates import Evidence, possible_tasks
from tinygrad_edu.training.data.features import Features
from tinygrad_edu.training.data.losses import Loss, is_built_in, kind_of
from tinygrad_edu.training.data.parts import Parts, by_key, call, each, first, like, named, parts_of
from tinygrad_edu.training.data.reading import Data, all_labels
from tinygrad_edu.training.data.schema import Schema, as_arguments
from tinygrad_edu.training.data.tasks import ASK_FOR_THE_TASK, Task
from tinygrad_edu.training.data.trials import Trial, noting
from tinygrad_edu.training.modes import evaluating

_MOST_TRIES = 64


def decide(
    model: nn.Module, loss: Loss, task: Parts, data: Data, validation: Data | None = None
) -> Schema:
    """`task` is the Trainer's option. A class that only the validation set has counts too."""
    features, rows, output, squashed = try_model(model, data)
    outputs = by_key(parts_of(output))
    if None not in outputs and is_built_in(loss):
        raise TypeError(
            f"The model returns {len(outputs)} outputs, and this loss takes one. Pass a "
            "function of (outputs, target) that says how they make one loss."
        )

    def schema_among(outputs: dict[Any, Any]) -> Schema:
        keys, options = [], []
        for key, y in by_key(data.targets).items():
            labels = None if y is None else _labels_of(key, data, validation)
            keys.append(_output_for(key, y, labels, outputs, rows))
            tensor, asked = outputs[keys[-1]], task_for(task, key)
            is_squashed = tensor._version in squashed
            found = Evidence(tensor._array, is_squashed, y, labels, data.is_ragged, asked)
            options.append(possible_tasks(loss, found))
        schemas = [
            Schema(features, like(data.targets, tasks), like(data.targets, keys))
            for tasks in islice(product(*options), _MOST_TRIES)
        ]
        if is_built_in(loss) or data.targets is None:
            return schemas[0]
        schema, targets = _try_loss(loss, schemas, data, rows, output)
        trials = each(partial(Trial, partial(loss, output, targets)), schema.scored(output))
        others = {k: v for k, v in outputs.items() if k not in keys and _has_rows(v, rows)}
        if others and isinstance(trials, Trial) and trials.is_ignored():
            return schema_among(others)
        each(Trial.complete, trials, schema.tasks, targets)
        return schema

    with no_grad(), events.muted(), np.errstate(all="ignore"):
        return _checked(schema_among(outputs), data)


def inherit(schema: Schema, earlier: Schema, data: Data, validation: Data | None) -> None:
    """Keep the labels and the order of columns that a model has learned, where they fit."""
    for key, task in by_key(schema.tasks).items():
        old = by_key(earlier.tasks).get(key)
        if old is None or old.classes is None or old.output_shape != task.output_shape:
            continue
        labels = [] if data.targets is None else _labels_of(key, data, validation).tolist()
        if task.classes is not None and set(labels) < set(old.classes.tolist()):
            task.classes = old.classes
    for key, how in by_key(schema.features).items():
        names = getattr(by_key(earlier.features).get(key), "names", None)
        if names and how.names and set(names) == set(how.names):
            how.names = names


def task_for(task: Parts, key: Any) -> Any:
    if isinstance(task, tuple | dict) and key not in by_key(task):
        raise ValueError(f"task={task!r} must have one entry for each part of y.")
    return task[key] if isinstance(task, tuple | dict) else task


def _labels_of(key: Any, data: Data, validation: Data | None) -> Array:
    labels = all_labels(data, key)
    if validation is None or key not in by_key(validation.targets):
        return labels
    more = all_labels(validation, key)
    is_alike = (labels.dtype.kind in "biuf") == (more.dtype.kind in "biuf")
    keeps_dtype = is_alike and np.can_cast(more.dtype, labels.dtype, "same_kind")
    return np.concatenate([labels, more]) if keeps_dtype else labels


# The model


def try_model(model: nn.Module, data: Data) -> tuple[Parts, int, Any, list[Version]]:
    """The first form of inputs that the model takes, the rows tried, their output, its sigmoids."""
    given, problems = by_key(data.inputs), []
    options = [_possible_features(model, data, x, x is first(data.inputs)) for x in given.values()]
    for choice in islice(product(*options), _MOST_TRIES):
        features = like(data.inputs, choice)
        inputs = Schema(features, None, None).encode_inputs(data.inputs)
        # In a batch of several fields, not every field need have a row for each example.
        is_whole = data.loader is not None and len(given) > 1
        sample = as_arguments(inputs, slice(None if is_whole else 2))
        try:
            with evaluating(model), events.muted(), noting() as notes:
                output = call(model, sample)
        except (RuntimeError, IndexError, TypeError) as problem:
            problem.add_note(_describe(features, inputs))
            problems.append(problem)
            continue
        for how, array in zip(choice, by_key(inputs).values(), strict=True):
            if np.ndim(array) == 2 and array.dtype.kind == "f" and not is_whole:
                how.columns = array.shape[1]
        return features, len(first(sample)), output, notes.sigmoids
    raise problems[0]


def _possible_features(model: nn.Module, data: Data, X: Any, is_first: bool) -> list[Features]:
    """Whole numbers are measurements to most models, and indices to one that looks them up."""
    if data.loader is not None and not is_first and not hasattr(X, "shape"):
        return [Features(None)]
    floats = (p._array.dtype for p in model.parameters() if p.is_floating_point())
    dtype, names = next(floats, get_default_dtype().numpy).name, tables.column_names(X)
    column, flat = (Features(dtype, names, flat_is_a_column=is_so) for is_so in (True, False))
    measurements = [column] if len(data.inputs) == 1 or np.ndim(X) != 1 else [column, flat]
    if data.loader is not None and not is_first:
        measurements.reverse()
    kind = tables.kind_of_numbers(X)
    if kind == "f":
        return measurements
    exact = Features("bool" if kind == "b" else "int64", names)
    looks_up = any("Embedding" in type(module).__name__ for module in model.modules())
    is_likely_exact = not is_first or (looks_up and kind == "i")
    return [exact, *measurements] if is_likely_exact else [*measurements, exact]


def _describe(features: Parts, inputs: Parts) -> str:
    def one(name: str, how: Features, array: Any) -> str:
        columns = f" and the columns {reprlib.repr(how.names)}" if how.names else ""
        return f"{name}, which has shape {list(np.shape(array))}{columns}"

    described = by_key(each(one, named("X", inputs), features, inputs)).values()
    return f"The model was tried on the first rows of {', and of '.join(described)}."


def _has_rows(output: Any, rows: int) -> bool:
    return isinstance(output, Tensor) and (output.shape[:1] or (1,)) == (rows,)


def _output_for(key: Any, y: Any, labels: Array | None, outputs: dict[Any, Any], rows: int) -> Any:
    """The key of the output that predicts a target. A lone target takes the first that fits it."""
    if key is not None and key not in outputs:
        raise ValueError(
            f"y has a part {key!r}, but the model has no such output. For several targets, it "
            "returns a tuple or a dict with an output for each."
        )
    tensors = {k: v for k, v in outputs.items() if isinstance(v, Tensor) and key in (None, k)}
    if not tensors:
        found = type(first(outputs) if key is None else outputs[key])
        raise TypeError(f"The Trainer needs a model that returns tensors, not {found}.")
    by_row = {k: v.shape for k, v in tensors.items() if _has_rows(v, rows)}
    if not by_row:
        raise ValueError(
            f"For {rows} rows the model gave an output of shape {list(first(tensors).shape)}. The "
            "Trainer needs one row of output for each row of input."
        )
    if labels is None or len(by_row) == 1:
        return next(iter(by_row))
    size = math.prod(tables.as_array(y, "y").shape[1:])
    fitting = size, size * len(np.unique(labels))
    return min(by_row, key=lambda k: math.prod(by_row[k][1:]) not in fitting)


# The loss


def _try_loss(
    loss: Loss, schemas: list[Schema], data: Data, rows: int, output: Any
) -> tuple[Schema, Parts]:
    """The first reading of the targets that a loss of the user's own takes, and those of some rows.

    If it takes them in two shapes, one of them broadcasts, which is more work.
    """
    problems, taken, dtypes = [], [], None
    for schema in schemas:
        try:
            targets = each(lambda y: wrap(y[:rows].copy()), schema.encode_targets(data.targets))
            if dtypes in (None, these := each(lambda y: y.dtype, targets)):
                with noting() as notes:
                    loss(output, targets)
                taken.append((notes.largest, schema, targets))
                dtypes = these
        except Exception as problem:
            problems.append(problem)
    if taken:
        return min(taken, key=lambda found: found[0])[1:]
    if kind_of(loss) is None and not all(t.is_certain for t in by_key(schemas[0].tasks).values()):
        problems[0].add_note(f"The loss was given the targets as they are. {ASK_FOR_THE_TASK}")
    raise problems[0]


def _checked(schema: Schema, data: Data) -> Schema:
    """Only the first data is checked for this, since a few rows to predict have little spread."""
    sides = ("X", schema.features, data.inputs), ("y", schema.tasks, data.targets)
    for stem, encoders, given in sides:
        for key, how in by_key(encoders).items():
            if type(how) in (Features, Task) and how.dtype and given is not None:
                name, table = by_key(named(stem, given))[key], by_key(given)[key]
                if stem == "X" and len(data.early_inputs) > 1:
                    with suppress(ValueError):  # sequences of different lengths
                        table = np.concatenate([by_key(part)[key] for part in data.early_inputs])
                tables.require_room(table, name, np.dtype(how.dtype))
    return schema
