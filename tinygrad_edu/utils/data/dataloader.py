"""Serving a data set in batches."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import cycle
from typing import Any

import numpy as np

from tinygrad_edu._tensor import Tensor
from tinygrad_edu.core.base import wrap
from tinygrad_edu.core.values.generator import (
    Generator,
    current_generator,
    default_generator,
    using_generator,
)
from tinygrad_edu.primitives.indexing import INDEX, index
from tinygrad_edu.utils.data.collate import default_collate, default_convert
from tinygrad_edu.utils.data.dataset import IterableDataset, Subset, TensorDataset
from tinygrad_edu.utils.data.sampler import (
    BatchSampler,
    RandomSampler,
    SequentialSampler,
    draw_seed,
)


class DataLoader[Sample]:
    """Iterate over it to get the data set in batches. `shuffle` gives a new order each time.

    All loading happens in this process, so the options for workers and pinned memory change
    nothing, and `worker_init_fn` has no worker to run in. Random transforms still draw the numbers
    that they would in PyTorch's `num_workers` processes.

    >>> loader = DataLoader(TensorDataset(tg.arange(5)), batch_size=2)
    >>> [batch.tolist() for (batch,) in loader]
    [[0, 1], [2, 3], [4]]
    """

    def __init__(
        self,
        dataset: Any,
        batch_size: int | None = 1,
        shuffle: bool | None = None,
        sampler: Iterable[Any] | None = None,
        batch_sampler: Iterable[list[Any]] | None = None,
        num_workers: int = 0,
        collate_fn: Callable[[Any], Any] | None = None,
        pin_memory: bool = False,
        drop_last: bool = False,
        timeout: float = 0,
        worker_init_fn: Callable[[int], None] | None = None,
        multiprocessing_context: Any = None,
        generator: Generator | None = None,
        *,
        prefetch_factor: int | None = None,
        persistent_workers: bool = False,
        pin_memory_device: str = "",
        in_order: bool = True,
    ) -> None:
        if num_workers < 0:
            raise ValueError(f"num_workers cannot be negative, but is {num_workers}.")
        if isinstance(dataset, IterableDataset):
            if shuffle or sampler is not None or batch_sampler is not None:
                raise ValueError(
                    "An IterableDataset has an order of its own, so leave out shuffle and samplers."
                )
            sampler = dataset  # it yields the samples themselves, not their numbers
        if sampler is not None and shuffle:
            raise ValueError("The sampler decides the order, so leave out `shuffle`.")
        if batch_sampler is not None:
            if batch_size != 1 or shuffle or sampler is not None or drop_last:
                raise ValueError(
                    "A batch_sampler replaces batch_size, shuffle, sampler and drop_last."
                )
            batch_size = None
        elif batch_size is None and drop_last:
            raise ValueError("With batch_size=None there are no batches, so leave out drop_last.")
        if sampler is None:
            sampler = (
                RandomSampler(dataset, generator=generator)
                if shuffle
                else SequentialSampler(dataset)
            )
        if batch_size is not None:
            batch_sampler = BatchSampler(sampler, batch_size, drop_last)
        self.dataset, self.batch_size, self.drop_last = dataset, batch_size, drop_last
        self.sampler, self.batch_sampler, self.generator = sampler, batch_sampler, generator
        default = default_convert if batch_sampler is None else default_collate
        self.collate_fn: Callable[[Any], Any] = collate_fn or default
        self.num_workers, self.pin_memory = num_workers, pin_memory
        self.persistent_workers = persistent_workers
        self._streams: list[Generator] = []

    @property
    def _order(self) -> Any:
        return self.sampler if self.batch_sampler is None else self.batch_sampler

    def __len__(self) -> int:
        return len(self._order)

    def __iter__(self) -> Iterator[Any]:
        order = iter(self._order)
        # Under a Trainer's own stream nothing carries over, so that its runs repeat and resume.
        carries_over = self.persistent_workers and current_generator() is default_generator
        if not (carries_over and self._streams):
            seed = draw_seed(self.generator)  # PyTorch draws it even if it has no workers
            self._streams = [Generator().manual_seed(seed + i) for i in range(self.num_workers)]
        fetch = self._fetcher(self.dataset)
        if self._streams:
            return map(partial(_drawing_from, fetch), cycle(self._streams), order)
        return map(fetch, order)

    def _fetcher(self, dataset: Any) -> Callable[[Any], Any]:
        """A function from what the sampler yields to a batch."""
        collate = self.collate_fn
        if isinstance(dataset, IterableDataset):
            return collate
        if self.batch_sampler is None:
            return lambda position: collate(dataset[position])
        if fetch_many := getattr(dataset, "__getitems__", None):
            return lambda positions: collate(fetch_many(positions))
        if _reads_as(dataset, Subset):
            fetch = self._fetcher(dataset.dataset)
            return lambda positions: fetch(_look_up(dataset.indices, positions))
        if collate is default_collate and _reads_as(dataset, TensorDataset):
            return partial(_rows_of, dataset)
        return lambda positions: collate([dataset[position] for position in positions])


def _drawing_from(fetch: Callable[[Any], Any], stream: Generator, positions: Any) -> Any:
    with using_generator(stream):
        return fetch(positions)


def _rows_of(dataset: TensorDataset, positions: Any) -> Any:
    """All at once, which is far faster than one by one. Plain data has no graph to join."""
    rows = np.array(positions)
    if rows.ndim != 1 or rows.dtype.kind != "i":  # together, they might mean something else
        return default_collate([dataset[position] for position in positions])
    return [
        tensor[rows] if tensor.requires_grad else wrap(index.forward(tensor._array, (INDEX,), rows))
        for tensor in dataset.tensors
    ]


def _reads_as(dataset: Any, kind: Any) -> bool:
    """Whether it is of this kind, and no subclass has changed how samples are read."""
    return isinstance(dataset, kind) and type(dataset).__getitem__ is kind.__getitem__


def _look_up(indices: Any, positions: Any) -> Any:
    if isinstance(indices, Tensor) and indices.ndim == 1:
        return indices.numpy()[np.array(positions)].tolist()
    return [indices[position] for position in positions]


def get_worker_info() -> None:
    """None, as in PyTorch's main process: there are no workers here."""
