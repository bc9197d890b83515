"""Primitives that make values out of nothing: constants and random draws."""

import math
from typing import Any

import numpy as np

from tinygrad_edu.core.base import Array, Shape, Value
from tinygrad_edu.core.primitive import primitive
from tinygrad_edu.core.values.generator import Generator


@primitive()
def full(shape: Shape, value: float, dtype: np.dtype[Any]) -> Array:
    return np.full(shape, value, dtype)


@primitive()
def uniform(shape: Shape, dtype: np.dtype[Any], generator: Generator) -> Array:
    return generator.uniform(math.prod(shape), dtype).reshape(shape)


@primitive()
def uniform_where(mask: Array, generator: Generator) -> Array:
    """A draw for each place that the mask marks, and 0 elsewhere."""
    out = np.zeros(mask.shape)
    out[mask] = generator.uniform(int(mask.sum()), out.dtype)
    return out


@primitive()
def normal(shape: Shape, dtype: np.dtype[Any], generator: Generator) -> Array:
    return generator.normal(math.prod(shape), dtype).reshape(shape)


@primitive()
def integers(shape: Shape, low: int, high: int, generator: Generator) -> Array:
    return generator.integers(math.prod(shape), low, high).reshape(shape)


@primitive()
def permutation(count: int, generator: Generator) -> Array:
    return generator.permutation(count)


@primitive()
def coin_flips(shape: Shape, p: float, dtype: np.dtype[Any], generator: Generator) -> Value:
    """1 with probability `p`, and otherwise 0."""
    return (uniform(shape, np.dtype(np.float64), generator) < p).astype(dtype)


@primitive()
def words(shape: Shape, bits: int, limit: int, generator: Generator) -> Array:
    """Whole numbers below `limit`, each made from so many random bits."""
    return (generator.words(math.prod(shape), bits) % limit).astype(np.int64).reshape(shape)
