"""Looking at a loader without changing what it will serve."""

import hashlib
import random
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise
from typing import Any

import numpy as np

from tinygrad_edu._tensor import Tensor
from tinygrad_edu.core.base import raw
from tinygrad_edu.core.values.generator import Generator, using_generator
from tinygrad_edu.utils.data import DataLoader, Dataset, IterableDataset, default_collate


def generators_of(loader: Any) -> list[Generator]:
    """The random streams that a loader and its samplers have for themselves."""
    batch_sampler = getattr(loader, "batch_sampler", None)
    holders = loader, batch_sampler, *(getattr(h, "sampler", None) for h in (loader, batch_sampler))
    found = (getattr(holder, "generator", None) for holder in holders)
    return list(dict.fromkeys(stream for stream in found if isinstance(stream, Generator)))


def streams_in(holder: Any, path: str, depth: int = 5) -> dict[str, Any]:
    """The random streams in a data set, and in the data sets and transforms that it holds."""
    streams = Generator, np.random.Generator, np.random.RandomState
    if isinstance(holder, streams) or type(holder) is random.Random:
        return {path: holder}
    is_searched = callable(holder) or isinstance(holder, Dataset) or hasattr(holder, "__getitem__")
    parts = getattr(holder, "__dict__", {}) if is_searched else {}
    if isinstance(holder, list | tuple) and len(holder) <= 100:  # a longer one holds examples
        parts = dict(enumerate(holder))
    inner = [streams_in(part, f"{path}.{key}", depth - 1) for key, part in parts.items() if depth]
    return {name: stream for found in inner for name, stream in found.items()}


@contextmanager
def undisturbed(loader: Any) -> Iterator[None]:
    """Inside the block, a loader draws the same numbers every time, and none of those for later."""
    states = {generator: generator.get_state() for generator in generators_of(loader)}
    try:
        for generator in states:
            generator.manual_seed(0)
        with using_generator(Generator().manual_seed(0)):
            yield
    finally:
        for generator, state in states.items():
            generator.set_state(state)


def digest_of(values: Any) -> str:
    """A checksum of the numbers and text in some batches."""
    digest = hashlib.sha256()

    def add(value: Any) -> None:
        if isinstance(value, Tensor | np.ndarray) and raw(value).dtype != object:
            digest.update(str(value.shape).encode() + raw(value).tobytes())
        elif isinstance(value, str | int | float):
            digest.update(repr(value).encode())
        elif isinstance(value, Iterable):
            for item in value.values() if isinstance(value, dict) else value:
                add(item)

    add(values)
    return digest.hexdigest()


def is_a_plain_loader(loader: Any) -> bool:
    """Whether its batches are just those that its sampler takes from its data set."""
    is_ours = getattr(type(loader), "__iter__", None) is DataLoader.__iter__
    return is_ours and not isinstance(loader.dataset, IterableDataset)


def require_fixed_order(loader: Any) -> None:
    """Predictions come in the loader's order, so that must be an order which the user knows."""
    with undisturbed(loader):
        is_plain = is_a_plain_loader(loader)
        is_fixed = not is_plain or (_keeps_order(loader._order) and not _collate_sorts(loader))
        if is_fixed and not (is_plain and loader.collate_fn is default_collate):
            is_fixed = isinstance(loader, list) or digest_of(loader) == digest_of(loader)
    if not is_fixed:
        raise ValueError(
            "This loader shuffles or sorts, so nothing would tell which prediction is for which "
            "row. Pass one that keeps their order, as `DataLoader(dataset, shuffle=False)` does."
        )


def _collate_sorts(loader: Any) -> bool:
    """One that sorts, as by length, makes the same batch of two examples in either order."""
    if loader.collate_fn is default_collate or loader.batch_sampler is None:
        return False
    for a, b in pairwise(loader.dataset[row] for row in next(iter(loader.batch_sampler))):
        ab, ba, aa, bb = (digest_of(loader.collate_fn(p)) for p in ([a, b], [b, a], [a, a], [b, b]))
        if ab == ba and aa != bb:
            return True
    return False


def _keeps_order(sampler: Any) -> bool:
    """A list is an order that the user wrote down. Any other has to be the data set's own."""
    if isinstance(getattr(sampler, "sampler", sampler), Sequence | np.ndarray | Tensor):
        return True
    rows: list[Any] = []
    # A shuffle of a few rows often leaves them in order, so those are asked for many times.
    for _ in range(40):
        order = [row for batch in sampler for row in np.ravel(batch).tolist()]
        if any(a > b for a, b in pairwise(order)) or (rows and order != rows):
            return False
        if len(rows := order) > 20:
            break
    return True


def no_batches() -> ValueError:
    return ValueError(
        "The loader gave no batches. With drop_last=True, batch_size can be at most the number of "
        "rows that are left after the validation split."
    )
