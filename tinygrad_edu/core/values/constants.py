"""Small arrays that the primitives need again and again. Making one costs more than using it."""

from functools import lru_cache
from typing import Any

import numpy as np

from tinygrad_edu.core.base import Array, Shape


def _read_only(array: Array) -> Array:
    array.flags.writeable = False
    return array


@lru_cache(maxsize=64)
def filled(shape: Shape, value: float, dtype: np.dtype[Any]) -> Array:
    return _read_only(np.full(shape, value, dtype))


@lru_cache(maxsize=8)
def row_numbers(count: int) -> Array:
    return _read_only(np.arange(count))


@lru_cache(maxsize=8)
def row_starts(shape: Shape) -> Array:
    """Where each row of a matrix starts, counting along the rows."""
    return _read_only(np.arange(shape[0]) * shape[1])


@lru_cache(maxsize=8)
def identity(size: int, dtype: np.dtype[Any]) -> Array:
    return _read_only(np.eye(size, dtype=dtype))
