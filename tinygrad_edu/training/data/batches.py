"""Encoded examples in batches, from arrays or from a loader."""

import hashlib
from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise
from typing import Any

import numpy as np

from tinygrad_edu._tensor import Tensor
from tinygrad_edu.core.base import Array, wrap
from tinygrad_edu.core.values.constants import row_numbers
from tinygrad_edu.core.values.generator import current_generator
from tinygrad_edu.training.data import loaders
from tinygrad_edu.training.data.parts import Parts, by_key, each, first

type Batch = tuple[Parts, Parts]
"""(the model's arguments in a tuple or a dict, the targets)."""

type Examples = Rows | Loaded

MEASURED_ROWS = 2000
"""The training metrics are measured on at most this many rows."""

ROWS_AT_ONCE = 512
"""Outside training the batch size changes no result, so it is only a matter of memory."""


class Rows:
    """Examples that are held in arrays. `X` and `y` are the first input and the first target."""

    def __init__(self, inputs: Parts, targets: Parts) -> None:
        self.inputs, self.targets, self.X, self.y = inputs, targets, first(inputs), first(targets)
        self.is_one_pair = type(inputs) is tuple and len(inputs) == 1 and targets is self.y
        self.batch_size = min(ROWS_AT_ONCE, len(self))
        self.shuffle = self.join_lone_row = False

    def __len__(self) -> int:
        return len(self.X)

    def take(self, rows: Array) -> Rows:
        return Rows(each(lambda x: x[rows], self.inputs), each(lambda y: y[rows], self.targets))

    def arrays(self) -> list[Array]:
        return [*by_key(self.inputs).values(), *by_key(self.targets).values()]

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
        def take(array: Array) -> Tensor:
            return wrap(array.take(rows, 0))  # a copy, so a model cannot change the user's data

        for start, end in pairwise(self.bounds()):
            rows = order[start:end]
            inputs = (take(self.X),) if self.is_one_pair else each(take, self.inputs)
            yield inputs, take(self.y) if self.is_one_pair else each(take, self.targets)

    def sample(self) -> Rows:
        """The fixed rows on which the training metrics are measured."""
        count = min(len(self), MEASURED_ROWS)
        return self.take(np.sort(np.random.default_rng(0).choice(len(self), count, replace=False)))


class Loaded:
    """Examples that a loader serves. One pass over it checks them all before training starts."""

    def __init__(self, loader: Iterable[Any], encode: Callable[[Any], Batch]) -> None:
        self.loader, self.encode, self.rows = loader, encode, 0
        self.kept: list[Batch] = []
        stride = 1  # the kept batches are evenly spaced, since the data may be sorted
        with loaders.undisturbed(loader):
            for number, given in enumerate(loader):
                try:
                    batch = encode(given)
                except ValueError as error:
                    raise ValueError(f"In batch {number} of the loader: {error}") from None
                self.rows += len(first(batch[1]))
                if number % stride == 0:
                    self.kept.append(batch)
                    kept_rows = sum(len(first(y)) for _, y in self.kept)
                    if len(self.kept) > 1 and kept_rows > MEASURED_ROWS:
                        self.kept, stride = self.kept[::2], 2 * stride
        if not self.rows:
            raise loaders.no_batches()

    def __len__(self) -> int:
        return self.rows

    def __iter__(self) -> Iterator[Batch]:
        return map(self.encode, self.loader)

    def sample(self) -> list[Batch]:
        def first_rows(value: Any) -> Any:
            return value[:MEASURED_ROWS].clone() if isinstance(value, Tensor) else value

        return [(each(first_rows, inputs), each(first_rows, y)) for inputs, y in self.kept]

    def digests(self) -> dict[str, str]:
        """Checksums of what one pass serves."""
        digests = {"inputs": hashlib.sha256(), "labels": hashlib.sha256()}
        with loaders.undisturbed(self.loader):
            for batch in self:
                for digest, parts in zip(digests.values(), batch, strict=True):
                    digest.update(loaders.digest_of(parts).encode())
        return {name: digest.hexdigest() for name, digest in digests.items()}
