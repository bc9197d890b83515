"""Filling a tensor with random numbers. After the same seed, they are PyTorch's."""

import math
from contextvars import ContextVar
from types import EllipsisType

import numpy as np

from tinygrad_edu.core.apply import apply
from tinygrad_edu.core.base import Tensor, TensorBase
from tinygrad_edu.core.values import dtypes
from tinygrad_edu.core.values.generator import Generator, current_generator
from tinygrad_edu.operations.inplace import write
from tinygrad_edu.operations.making.sampling import (
    bernoulli,
    fine_uniform,
    normal,
    rand,
    randint_like,
    waiting_times,
)
from tinygrad_edu.operations.pointwise.arithmetic import Operand
from tinygrad_edu.primitives import creation

will_be_overwritten = ContextVar("will_be_overwritten", default=False)
"""True while a model is made that gets published weights. `uniform_` then only moves the stream."""


def uniform_(
    input: Tensor, a: float = 0, to: float = 1, *, generator: Generator | None = None
) -> Tensor:
    """Fill with numbers drawn evenly from [a, to)."""
    if a > to:
        raise RuntimeError(f"uniform_ needs a range that runs upwards, not from {a} to {to}.")
    if will_be_overwritten.get():
        current_generator(generator).skip(input._array.size, input._array.dtype)
        return input
    low, high = np.array([a, to], input._array.dtype)
    # In float64, so that the product is not rounded before the sum, and the bits are PyTorch's.
    draws = rand(input.shape, dtype=input.dtype, generator=generator).double()
    values = (draws * float(high - low) + float(low)).to(input)
    return write(input, values.masked_fill(values == float(high), float(low)))  # if rounded up


def normal_(
    input: Tensor, mean: float = 0, std: float = 1, *, generator: Generator | None = None
) -> Tensor:
    """Fill with numbers from a normal distribution."""
    return write(input, normal(mean, std, input.shape, dtype=input.dtype, generator=generator))


def bernoulli_(input: Tensor, p: Operand = 0.5, *, generator: Generator | None = None) -> Tensor:
    """Fill with 1 with probability `p`, and otherwise 0."""
    if isinstance(p, TensorBase):
        return write(input, bernoulli(p.expand_as(input), generator=generator))
    return write(input, bernoulli(input, p, generator=generator))


def random_(
    input: Tensor,
    a: int | None = None,
    to: int | EllipsisType | None = ...,
    *,
    generator: Generator | None = None,
) -> Tensor:
    """Fill with whole numbers from [a, to). A single argument is `to`.

    With no `to`, or None, they go up to the most that the dtype holds exactly.
    """
    if to is ...:
        a, to = None, a
    dtype = input.dtype.numpy
    if dtype.kind == "f":
        most = 2 ** (np.finfo(dtype).nmant + 1)
    else:
        most = 1 if input.dtype is dtypes.bool else np.iinfo(dtype).max
    if a is not None or to is not None:
        low, high = a or 0, most + 1 if to is None else to
        return write(input, randint_like(input, low, high, generator=generator))
    bits = 64 if dtype.itemsize == 8 else 32
    draws = apply(creation.words, input._array.shape, bits, most + 1, current_generator(generator))
    return write(input, draws)


def _require_floats(input: Tensor, operation: str) -> None:
    if not input.is_floating_point():
        raise RuntimeError(f"{operation} draws floats, but this tensor holds {input.dtype}.")


def exponential_(input: Tensor, lambd: float = 1, *, generator: Generator | None = None) -> Tensor:
    """Fill with waiting times for an event of rate `lambd`."""
    _require_floats(input, "exponential_")
    if not lambd > 0:
        raise RuntimeError(f"exponential_ needs a positive rate, not {lambd}.")
    return write(input, waiting_times(input, generator) / lambd)


def geometric_(input: Tensor, p: float, *, generator: Generator | None = None) -> Tensor:
    """Fill with the number of tries up to the first success, if each has probability `p`."""
    if not 0 < p < 1:
        raise RuntimeError(f"geometric_ needs p between 0 and 1, not {p}.")
    return write(input, (fine_uniform(input, generator).log() / math.log1p(-p)).ceil())


def cauchy_(
    input: Tensor, median: float = 0, sigma: float = 1, *, generator: Generator | None = None
) -> Tensor:
    """Fill with numbers from a Cauchy distribution, whose tails are too heavy for a mean."""
    _require_floats(input, "cauchy_")
    if not sigma > 0:
        raise RuntimeError(f"cauchy_ needs a positive sigma, not {sigma}.")
    return write(input, median + sigma * (math.pi * (fine_uniform(input, generator) - 0.5)).tan())
