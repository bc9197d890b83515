"""From the arguments of `fit` to a training set and a validation set."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from tinygrad_edu.core.base import Array
from tinygrad_edu.datasets.preparing import split_rows
from tinygrad_edu.training.data import tables
from tinygrad_edu.training.data.batches import Loaded, Rows, fields_of, is_loader
from tinygrad_edu.training.data.encoding import Coding, all_targets
from tinygrad_edu.utils.data import DataLoader, RandomSampler, SequentialSampler, Subset

if TYPE_CHECKING:
    from tinygrad_edu.training.options import Options

FEWEST_VALIDATION_ROWS = 5

type Examples = Rows | Loaded


def unpack(data: Any) -> tuple[Any, Any]:
    """`validation_data` as (X, y), or as (loader, None)."""
    # [a list of arrays, their labels] begins as a list of two batches does.
    could_be_pair = isinstance(data, list) and len(data) == 2
    if is_loader(data) and not (could_be_pair and np.ndim(data[1][0]) == 0):
        return data, None
    if not isinstance(data, tuple | list) or len(data) != 2:
        raise TypeError("validation_data must be a pair (X, y) or a DataLoader.")
    return data[0], data[1]


def find_coding(options: Options, X: Any, y: Any, validation: tuple[Any, Any] | None) -> Coding:
    """Look at the data for the first time. A class that only the validation set has counts too."""
    inputs = [X]
    if y is None:
        y = _targets_of(X)
        inputs = fields_of(next(iter(X)))[:-1]
    coding = Coding(options.model, options.loss, inputs[0], y, *inputs[1:])
    if validation is not None and coding.task.classes is not None:
        more = _targets_of(validation[0]) if validation[1] is None else validation[1]
        known, more = tables.as_labels(y, "y"), tables.as_labels(more, "y_val")
        if (known.dtype.kind, known.shape[1:]) == (more.dtype.kind, more.shape[1:]):
            both = np.concatenate([known, more])
            coding = Coding(options.model, options.loss, inputs[0], both, *inputs[1:])
            coding.task.names = tables.column_names(y)
    return coding


def _targets_of(loader: Any) -> Array:
    require_loader(loader)
    return all_targets(loader)


def require_loader(data: Any) -> None:
    if not is_loader(data):
        raise TypeError(
            "The targets are missing. Pass X and y, or a DataLoader of (inputs, targets) batches."
        )


def examples(coding: Coding, X: Any, y: Any, names: tuple[str, str] = ("X", "y")) -> Examples:
    if y is not None:
        return coding.rows(X, y, names)
    require_loader(X)
    return Loaded(X, coding.batch)


def training_and_validation(
    options: Options, coding: Coding, X: Any, y: Any, validation: tuple[Any, Any] | None
) -> tuple[Examples, Examples | None]:
    train: Examples
    held_out = None if validation is None else examples(coding, *validation, ("X_val", "y_val"))
    if held_out is not None or not options.validation_split:
        train = examples(coding, X, y)
    elif y is None:
        train, held_out = (Loaded(part, coding.batch) for part in _split_loader(options, coding, X))
    else:
        whole = coding.rows(X, y)
        parts = _split(options, coding, whole.y)
        train, held_out = (Rows(whole.X[rows], whole.y[rows]) for rows in parts)
    if isinstance(train, Rows):
        train.batch_size = min(options.batch_size or len(train), len(train))
        train.shuffle = options.shuffle
        train.join_lone_row = _needs_two_rows(options)
    return train, held_out


def _needs_two_rows(options: Options) -> bool:
    """Batch norm cannot train on a batch of one."""
    return any("BatchNorm" in type(module).__name__ for module in options.model.modules())


def _split(options: Options, coding: Coding, targets: Array) -> tuple[Array, Array]:
    count = len(targets)
    held_out = round(count * options.validation_split)
    if not FEWEST_VALIDATION_ROWS <= held_out < count:
        raise ValueError(
            f"validation_split={options.validation_split} holds out {held_out} of {count} rows. "
            f"Validation needs at least {FEWEST_VALIDATION_ROWS}, and training the rest. Pass "
            "validation_split=0 to train on all the rows, without early stopping."
        )
    if options.split == "ordered":
        return np.arange(count - held_out), np.arange(count - held_out, count)
    labels = None
    if coding.task.classes is not None:  # among class numbers, `ignore_index` gets its share too
        labels = targets if targets.dtype.kind == "i" else coding.task.truth(targets)
    has_one_label_a_row = labels is not None and labels.ndim == 1
    return split_rows(count, held_out, labels if has_one_label_a_row else None, options.seed)


def _split_loader(options: Options, coding: Coding, loader: Any) -> list[Iterable[Any]]:
    """Two loaders like this one, over two parts of its data set."""
    require_loader(loader)
    if not _takes_each_row_once(getattr(loader, "sampler", None)) or not loader.batch_size:
        raise ValueError(
            "The Trainer cannot split these batches. Pass `validation_data`, or "
            "validation_split=0 to train without early stopping."
        )
    same = {"batch_size": loader.batch_size, "collate_fn": loader.collate_fn}
    targets = all_targets(DataLoader(loader.dataset, **same))
    if len(targets) != len(loader.dataset):  # sequences of different lengths have no one class
        targets = np.resize(targets, (len(loader.dataset), *targets.shape[1:]))
    kept, held = (rows.tolist() for rows in _split(options, coding, coding.task.encode(targets)))
    if len(kept) % loader.batch_size == 1 and _needs_two_rows(options) and not loader.drop_last:
        held.insert(0, kept.pop())  # our split left this row alone in the last batch
    train, held_out = Subset(loader.dataset, kept), Subset(loader.dataset, held)
    shuffle, generator = type(loader.sampler) is RandomSampler, loader.generator
    return [
        DataLoader(train, shuffle=shuffle, drop_last=loader.drop_last, generator=generator, **same),
        DataLoader(held_out, **same),
    ]


def _takes_each_row_once(sampler: Any) -> bool:
    if type(sampler) is RandomSampler:
        return not sampler.replacement and len(sampler) == len(sampler.data_source)
    return type(sampler) is SequentialSampler
