"""Examples in batches, from arrays or from a loader."""

from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise
from typing import Any

import numpy as np

from tinygrad_edu._tensor import Tensor
from tinygrad_edu.core.base import Array, wrap
from tinygrad_edu.core.values.constants import row_numbers
from tinygrad_edu.core.values.generator import current_generator

type Batch = tuple[tuple[Any, ...], Tensor]
"""(the model's arguments, the targets)."""

MEASURED_ROWS = 2000
"""The training metrics are measured on at most this many rows."""

ROWS_AT_ONCE = 512
"""Outside training the batch size changes no result, so it is only a matter of memory."""


class Rows:
    """Encoded examples, held in two arrays."""

    def __init__(self, X: Array, y: Array, batch_size: int = ROWS_AT_ONCE) -> None:
        self.X, self.y, self.batch_size = X, y, min(batch_size, len(X))
        self.shuffle = False
        self.join_lone_row = False

    def __len__(self) -> int:
        return len(self.X)

    def order(self) -> Array:
        """The rows in the order of the next epoch."""
        if self.shuffle and self.batch_size < len(self):
            return current_generator().shuffled(len(self))
        return row_numbers(len(self))

    def bounds(self) -> list[int]:
        """Where each batch starts, and where the last one ends."""
        starts = list(range(0, len(self), self.batch_size))
        if self.join_lone_row and len(starts) > 1 and starts[-1] == len(self) - 1:
            starts.pop()
        return [*starts, len(self)]

    def __iter__(self) -> Iterator[Batch]:
        return self.batches(self.order())

    def batches(self, order: Array) -> Iterator[Batch]:
        for start, end in pairwise(self.bounds()):
            rows = order[start:end]  # these are copies, so a model cannot change the user's data
            yield (wrap(self.X.take(rows, 0)),), wrap(self.y.take(rows, 0))

    def sample(self) -> Rows:
        """The fixed rows on which the training metrics are measured."""
        count = min(len(self), MEASURED_ROWS)
        rows = np.sort(np.random.default_rng(0).choice(len(self), count, replace=False))
        return Rows(self.X[rows], self.y[rows])


class Loaded:
    """Examples that a loader serves. One pass over it checks them all before training starts."""

    def __init__(self, loader: Iterable[Any], encode: Callable[[Any], Batch]) -> None:
        self.loader, self.encode, self.rows = loader, encode, 0
        self.kept: list[Batch] = []
        stride = 1  # the kept batches are evenly spaced, since the data may be sorted
        for number, given in enumerate(loader):
            try:
                batch = encode(given)
            except ValueError as error:
                raise ValueError(f"In batch {number} of the loader: {error}") from None
            self.rows += len(batch[1])
            if number % stride == 0:
                self.kept.append(batch)
            if len(self.kept) > 1 and sum(len(y) for _, y in self.kept) > MEASURED_ROWS:
                self.kept, stride = self.kept[::2], 2 * stride
        if not self.rows:
            raise ValueError(
                "The loader gave no batches. With drop_last=True, batch_size can be at most the "
                "number of rows that are left after the validation split."
            )

    def __len__(self) -> int:
        return self.rows

    def __iter__(self) -> Iterator[Batch]:
        return map(self.encode, self.loader)

    def sample(self) -> list[Batch]:
        def first_rows(value: Any) -> Any:
            return value[:MEASURED_ROWS].clone() if isinstance(value, Tensor) else value

        return [(tuple(map(first_rows, inputs)), first_rows(y)) for inputs, y in self.kept]


def fields_of(batch: Any) -> list[Any]:
    """A loader's batch as ``[*inputs, targets]``."""
    if not isinstance(batch, list | tuple) or len(batch) < 2:
        raise TypeError(
            "Pass X and y, or a DataLoader whose batches are (inputs, targets). "
            f"This gave {type(batch).__name__} for a batch."
        )
    if np.isscalar(batch[-1]) or getattr(batch[-1], "ndim", None) == 0:
        raise TypeError(
            "These are single examples, and the Trainer needs batches of them. "
            "Pass `DataLoader(examples, batch_size=32, shuffle=True)`."
        )
    return list(batch)


def is_loader(data: Any) -> bool:
    """Whether this is a source of batches, and no table."""
    if isinstance(data, Iterator):
        raise TypeError("A generator can be read only once. Pass a DataLoader, or `list(...)`.")
    if isinstance(data, list) and data and isinstance(data[0], list | tuple) and data[0]:
        return isinstance(data[0][0], Tensor | np.ndarray) and data[0][0].ndim > 0
    is_table = isinstance(data, list | tuple | str | dict) or hasattr(data, "shape")
    return isinstance(data, Iterable) and not is_table and not isinstance(data, range)
