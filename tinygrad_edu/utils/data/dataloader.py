"""Serving a data set in batches."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, Generic

import numpy as np

from tinygrad_edu._tensor import Tensor
from tinygrad_edu.core import dtypes
from tinygrad_edu.core.apply import apply
from tinygrad_edu.core.generator import Generator
from tinygrad_edu.operations.creation import as_tensor, tensor
from tinygrad_edu.operations.joining import stack
from tinygrad_edu.primitives.indexing import INDEX, index
from tinygrad_edu.utils.data.dataset import Sample, Subset, TensorDataset
from tinygrad_edu.utils.data.sampler import (
    BatchSampler,
    RandomSampler,
    SequentialSampler,
    draw_seed,
)


def default_collate(batch: Sequence[Any]) -> Any:
    """Turn a list of samples into one batch, by stacking each of their fields.

    >>> default_collate([(1, "a"), (2, "b")])
    [tensor([1, 2]), ('a', 'b')]
    """
    first = batch[0]
    if isinstance(first, str | bytes):
        return batch
    if isinstance(first, Tensor | np.ndarray):
        return stack([as_tensor(sample) for sample in batch])
    if isinstance(first, int | float | np.generic):
        return tensor(list(batch), dtype=dtypes.float64 if isinstance(first, float) else None)
    if isinstance(first, Mapping):
        return {key: default_collate([sample[key] for sample in batch]) for key in first}
    if not isinstance(first, Sequence):
        raise TypeError(
            f"Samples of {type(first).__name__} cannot be batched. Have the data set return "
            "tensors (for images, add the ToTensor transform), or pass a `collate_fn`."
        )
    if any(len(sample) != len(first) for sample in batch):
        raise RuntimeError("The samples of a batch differ in length. Pad them in a `collate_fn`.")
    fields = [default_collate(field) for field in zip(*batch, strict=True)]
    return type(first)(*fields) if hasattr(first, "_fields") else fields


class DataLoader(Generic[Sample]):
    """Iterate over it to get the data set in batches. `shuffle` gives a new order each time.

    The options for worker processes and pinned memory only affect speed, and change nothing here.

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
        if sampler is not None and shuffle:
            raise ValueError("The sampler decides the order, so leave out `shuffle`.")
        if batch_sampler is not None:
            if batch_size != 1 or shuffle or sampler is not None or drop_last:
                raise ValueError(
                    "A batch_sampler replaces batch_size, shuffle, sampler and drop_last."
                )
            batch_size = None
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
        self.collate_fn = collate_fn or (default_collate if batch_sampler is not None else None)
        self.num_workers, self.pin_memory = num_workers, pin_memory

    def __len__(self) -> int:
        return len(self.sampler if self.batch_sampler is None else self.batch_sampler)  # type: ignore[arg-type]

    def __iter__(self) -> Iterator[Any]:
        draw_seed(self.generator)  # PyTorch draws one for its workers, so we keep in step
        if self.batch_sampler is None:
            samples = (self.dataset[position] for position in self.sampler)
            return samples if self.collate_fn is None else map(self.collate_fn, samples)
        return map(self._fetch, self.batch_sampler)

    def _fetch(self, positions: list[Any]) -> Any:
        assert self.collate_fn is not None
        dataset: Any = self.dataset
        while type(dataset) is Subset:
            positions = [dataset.indices[i] for i in positions]
            dataset = dataset.dataset
        if type(dataset) is TensorDataset and self.collate_fn is default_collate:
            rows = np.array(positions)  # all at once, which is far faster than one by one
            return [apply(index, tensor, (INDEX,), rows) for tensor in dataset.tensors]
        return self.collate_fn([dataset[position] for position in positions])
