"""Take the arguments of `fit`, `evaluate` and `predict` apart. Nothing is converted yet."""

import inspect
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from tinygrad_edu import nn
from tinygrad_edu._tensor import Tensor
from tinygrad_edu.core.base import Array
from tinygrad_edu.training.data import loaders, tables
from tinygrad_edu.training.data.parts import Parts, each, first, joined, named

_EARLY_ROWS = 256


@dataclass
class Data:
    """Examples as the user gave them: in tables, or behind a loader."""

    inputs: Parts  # a tuple or a dict. Of a loader, these are its first batch.
    targets: Parts = None  # Of a loader, these are all that it serves.
    loader: Iterable[Any] | None = None
    is_ragged: bool = False  # the targets' shape varies by batch, so `targets` is the first batch's
    every_target: Parts = None  # if so, the elements of them all
    suffix: str = ""  # for errors, which speak of X_val and y_val
    early_inputs: list[Parts] = field(default_factory=list)  # a loader's first few hundred rows


def read(model: nn.Module, X: Any, y: Any, suffix: str = "") -> Data:
    """Examples with their targets."""
    if y is not None:
        inputs = _inputs_in(model, X)
        targets = _targets_in(y, tables.count_rows(first(inputs)))
        _refuse_nested_tables(first(inputs), first(targets), f"X{suffix}")
        _refuse_nested_tables(first(targets), first(inputs), f"y{suffix}")
        return Data(inputs, targets, suffix=suffix)
    if not is_loader(X):
        raise TypeError(
            "The targets are missing. Pass X and y, or a DataLoader of (inputs, targets) batches."
        )
    return read_loader(X, suffix)


def _refuse_nested_tables(given: Any, other: Any, what: str) -> None:
    rows = tables.count_rows(other)
    is_short = isinstance(given, list | tuple) and 0 < len(given) < (rows or 0)
    if is_short and all(tables.count_rows(part) == rows for part in given):
        raise ValueError(
            f"{what} has {len(given)} rows, and each looks like a table of all {rows}. Several "
            "targets go in a tuple. So do several inputs, one for each argument of `forward`."
        )


def read_loader(loader: Iterable[Any], suffix: str = "") -> Data:
    """Every target is read, so that no class is missed."""
    early, rows, batches = list[Parts](), 0, []
    with loaders.undisturbed(loader):
        for batch in loader:
            given, targets = fields_of(batch)
            if rows < _EARLY_ROWS:
                early.append(given)
                rows += tables.count_rows(first(given)) or _EARLY_ROWS
            batches.append(each(tables.as_array, targets, named(f"y{suffix}", targets)))
    if not batches:
        raise loaders.no_batches()
    try:
        return Data(early[0], joined(batches), loader, suffix=suffix, early_inputs=early)
    except ValueError:  # sequences of different lengths
        every = each(lambda *rows: np.concatenate(rows, axis=None), *batches)
        return Data(early[0], batches[0], loader, True, every, suffix, early)


def read_validation(model: nn.Module, data: Any) -> Data | None:
    if data is None:
        return None
    # [a list of arrays, their labels] begins as a list of two batches does.
    could_be_pair = isinstance(data, list) and len(data) == 2
    if is_loader(data) and not (could_be_pair and np.isscalar(data[1][0])):
        return read_loader(data, "_val")
    if not isinstance(data, tuple | list) or len(data) != 2:
        raise TypeError("validation_data must be a pair (X, y) or a DataLoader.")
    return read(model, data[0], data[1], "_val")


def read_inputs(model: nn.Module, X: Any) -> Data:
    """Examples to predict for. A loader's targets, if it has any, are left out."""
    if not is_loader(X):
        return Data(_inputs_in(model, X))
    with loaders.undisturbed(X):
        for batch in X:
            return Data(inputs_of(model, batch), loader=X)
    raise loaders.no_batches()


def _inputs_in(model: nn.Module, X: Any) -> Parts:
    """A tuple holds several inputs if `forward` takes so many. Otherwise it holds rows."""
    if isinstance(X, Mapping):
        if not X:
            raise ValueError("X is an empty dict. It should hold the keywords of `forward`.")
        return dict(X)
    return X if isinstance(X, tuple) and len(X) > 1 and _takes(model, len(X)) else (X,)


def _takes(model: nn.Module, count: int) -> bool:
    try:
        inspect.signature(model.forward).bind(*range(count))
    except TypeError:
        return False
    return True


def _targets_in(y: Any, rows: int | None) -> Parts:
    if isinstance(y, Mapping):
        return dict(y)
    if not isinstance(y, tuple):
        return y
    holds_several = len(y) not in (0, rows) and tables.count_rows(y[0]) is not None
    return y if holds_several else list(y)


def fields_of(batch: Any) -> tuple[Parts, Parts]:
    """A loader's batch as (inputs, targets). It is ``[*inputs, targets]``."""
    if not isinstance(batch, list | tuple) or len(batch) < 2:
        raise TypeError(
            "Pass X and y, or a DataLoader whose batches are (inputs, targets). "
            f"This gave {type(batch).__name__} for a batch."
        )
    *inputs, targets = batch
    if np.isscalar(targets) or getattr(targets, "ndim", None) == 0:
        raise TypeError(
            "These are single examples, and the Trainer needs batches of them. "
            "Pass `DataLoader(examples, batch_size=32, shuffle=True)`."
        )
    if not _holds_several(targets):
        return _unnested(inputs), list(targets) if isinstance(targets, tuple) else targets
    return _unnested(inputs), _unnested([targets])


def inputs_of(model: nn.Module, batch: Any, count: int = 0) -> Parts:
    """The inputs in a batch that may or may not end with targets. The model has `count` inputs."""
    if not isinstance(batch, list | tuple):
        return _unnested([batch])
    inputs = _unnested(list(batch[:-1] or batch))
    lacks_targets = type(inputs) is tuple and (
        len(inputs) < count or not _takes(model, len(inputs))
    )
    return tuple(batch) if lacks_targets and _takes(model, len(batch)) else inputs


def _unnested(fields: list[Any]) -> Parts:
    if len(fields) == 1 and _holds_several(fields[0]):
        return dict(fields[0]) if isinstance(fields[0], Mapping) else tuple(fields[0])
    return tuple(fields)


def _holds_several(part: Any) -> bool:
    return isinstance(part, Mapping) or (isinstance(part, list | tuple) and _has_rows(part[:1]))


def _has_rows(values: Iterable[Any]) -> bool:
    return any(isinstance(value, Tensor | np.ndarray) and value.ndim > 0 for value in values)


def is_loader(data: Any) -> bool:
    """Whether this is a source of batches, and no table."""
    if isinstance(data, Iterator):
        raise TypeError("A generator can be read only once. Pass a DataLoader, or `list(...)`.")
    if isinstance(data, list) and data and isinstance(data[0], list | tuple) and data[0]:
        return _has_rows(data[0][:1]) or _holds_several(data[0][0])
    is_table = isinstance(data, list | tuple | str | Mapping | range) or hasattr(data, "shape")
    return isinstance(data, Iterable) and not is_table


def all_labels(data: Data, key: Any) -> Array:
    """The elements of one target, in a flat array."""
    targets = data.every_target if data.is_ragged else data.targets
    return tables.as_labels(targets if key is None else targets[key], f"y{data.suffix}").ravel()
