"""Turning samples into a batch."""

import copy
from collections.abc import Mapping, MutableMapping, Sequence
from typing import Any

import numpy as np

from tinygrad_edu._tensor import Tensor
from tinygrad_edu.core.values import dtypes
from tinygrad_edu.operations.arranging.joining import stack
from tinygrad_edu.operations.making.creation import as_tensor, tensor


def default_collate(batch: Sequence[Any]) -> Any:
    """Turn a list of samples into one batch, by stacking each of their fields.

    >>> default_collate([(1, "a"), (2, "b")])
    [tensor([1, 2]), ('a', 'b')]
    """
    first = batch[0]
    if isinstance(first, str | bytes):
        return batch
    if isinstance(first, Tensor | np.ndarray):
        return _stack_samples([as_tensor(sample) for sample in batch])
    if isinstance(first, int | float | np.generic):
        return tensor(list(batch), dtype=dtypes.float64 if isinstance(first, float) else None)
    if isinstance(first, Mapping):
        return _like(first, {key: default_collate([one[key] for one in batch]) for key in first})
    if not isinstance(first, Sequence):
        raise TypeError(
            f"Samples of {type(first).__name__} cannot be batched. Have the data set return "
            "tensors (for images, add the ToTensor transform), or pass a `collate_fn`."
        )
    if any(len(sample) != len(first) for sample in batch):
        raise RuntimeError("The samples of a batch differ in length. Pad them in a `collate_fn`.")
    return _like(first, [default_collate(field) for field in zip(*batch, strict=True)])


def default_convert(data: Any) -> Any:
    """Turn the NumPy numbers in one sample into tensors. It is used when `batch_size` is None."""
    if isinstance(data, np.ndarray | np.generic):
        return as_tensor(data) if data.dtype.kind in "biuf" else data
    if isinstance(data, Mapping):
        return _like(data, {key: default_convert(value) for key, value in data.items()})
    if isinstance(data, Sequence) and not isinstance(data, str | bytes):
        return _like(data, [default_convert(item) for item in data])
    return data


def _stack_samples(samples: list[Tensor]) -> Tensor:
    shapes = {sample._array.shape for sample in samples}
    if len(shapes) > 1:
        one, other, *_ = map(list, sorted(shapes))
        raise RuntimeError(
            f"The samples of a batch must have one shape, but these have {one} and {other}. "
            "Resize them in the data set, or pad them in a `collate_fn`."
        )
    return stack(samples)


def _like(sample: Any, fields: Any) -> Any:
    """The fields in the sample's own kind of container. A plain tuple becomes a list."""
    if isinstance(sample, MutableMapping):
        twin = copy.copy(sample)
        twin.update(fields)
        return twin
    return type(sample)(*fields) if hasattr(sample, "_fields") else fields
