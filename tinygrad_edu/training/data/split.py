"""Hold out some of the examples for validation."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from tinygrad_edu.core.base import Array
from tinygrad_edu.training.data.batches import Examples, Loaded, Rows
from tinygrad_edu.training.data.loaders import is_a_plain_loader
from tinygrad_edu.training.data.parts import Parts, by_key
from tinygrad_edu.training.data.reading import Data, fields_of
from tinygrad_edu.training.data.schema import Schema
from tinygrad_edu.training.options import Options
from tinygrad_edu.utils.data import DataLoader, RandomSampler, SequentialSampler, Subset

FEWEST_VALIDATION_ROWS = 5

type SplitRows = Callable[[int, int, Array | None, int], tuple[Array, Array]]


def in_dataset_order(loader: Any) -> Iterable[Any]:
    """A loader that is to be split is read in order, so that each target is known by its row."""
    sampler = getattr(loader, "sampler", None)
    takes_each_row_once = type(sampler) is SequentialSampler or (
        type(sampler) is RandomSampler
        and not sampler.replacement
        and len(sampler) == len(sampler.data_source)
    )
    if not (takes_each_row_once and is_a_plain_loader(loader) and loader.batch_size):
        if isinstance(loader, list):
            fields_of(loader[0])  # single examples get an error of their own
        raise ValueError(
            "The Trainer cannot split these batches. Pass `validation_data`, or "
            "validation_split=0 to train without early stopping."
        )
    return DataLoader(loader.dataset, loader.batch_size, collate_fn=loader.collate_fn)


def training_and_validation(
    options: Options, schema: Schema, data: Data, validation: Data | None, split_rows: SplitRows
) -> tuple[Examples, Examples | None]:
    train: Examples
    held_out = None if validation is None else schema.examples(validation)
    if held_out is not None or not options.validation_split:
        train = schema.examples(data)
    elif data.loader is not None:
        parts = _split_loader(options, schema, data, split_rows)
        train, held_out = (Loaded(part, schema.batch) for part in parts)
    else:
        whole: Any = schema.examples(data)
        labels = _labels(schema, whole.targets)
        train, held_out = map(whole.take, _split(options, len(whole), labels, split_rows))
    if isinstance(train, Rows):
        train.batch_size = min(options.batch_size or len(train), len(train))
        train.shuffle = options.shuffle
        train.join_lone_row = _needs_two_rows(options)
    return train, held_out


def _needs_two_rows(options: Options) -> bool:
    """Batch norm cannot train on a batch of one."""
    return any("BatchNorm" in type(module).__name__ for module in options.model.modules())


def _labels(schema: Schema, targets: Parts) -> Array | None:
    """One class for each row, by which the split is stratified."""
    for task, encoded in zip(by_key(schema.tasks).values(), by_key(targets).values(), strict=True):
        if task.classes is not None:  # among class numbers, `ignore_index` gets its share too
            labels: Array = encoded if encoded.dtype.kind == "i" else task.truth(encoded)
            return labels if labels.ndim == 1 else None
    return None


def _split(
    options: Options, count: int, labels: Array | None, split_rows: SplitRows
) -> tuple[Array, Array]:
    held_out = round(count * options.validation_split)
    if not FEWEST_VALIDATION_ROWS <= held_out < count:
        raise ValueError(
            f"validation_split={options.validation_split} holds out {held_out} of {count} rows. "
            f"Validation needs at least {FEWEST_VALIDATION_ROWS}, and training the rest. Pass "
            "validation_split=0 to train on all the rows, without early stopping."
        )
    if options.split == "ordered":
        return np.arange(count - held_out), np.arange(count - held_out, count)
    return split_rows(count, held_out, labels, options.seed)


def _split_loader(
    options: Options, schema: Schema, data: Data, split_rows: SplitRows
) -> list[Iterable[Any]]:
    """Two loaders like the user's, over two parts of its data set."""
    loader: Any = data.loader
    labels = None if data.is_ragged else _labels(schema, schema.encode_targets(data.targets))
    count = len(loader.dataset)
    if labels is not None and len(labels) != count:  # a collate function makes targets of its own
        labels = None
    kept, held = (rows.tolist() for rows in _split(options, count, labels, split_rows))
    if len(kept) % loader.batch_size == 1 and _needs_two_rows(options) and not loader.drop_last:
        held.insert(0, kept.pop())  # our split left this row alone in the last batch
    train, held_out = Subset(loader.dataset, kept), Subset(loader.dataset, held)
    same = {"batch_size": loader.batch_size, "collate_fn": loader.collate_fn}
    shuffle, generator = type(loader.sampler) is RandomSampler, loader.generator
    return [
        DataLoader(train, shuffle=shuffle, drop_last=loader.drop_last, generator=generator, **same),
        DataLoader(held_out, **same),
    ]
