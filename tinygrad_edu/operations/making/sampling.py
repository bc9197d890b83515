"""Random tensors. After the same seed, they hold the same numbers as PyTorch's."""

from collections.abc import Sequence
from typing import Any, Unpack

import numpy as np

from tinygrad_edu.core.apply import apply
from tinygrad_edu.core.base import Shape, Tensor, TensorBase
from tinygrad_edu.core.observers.provenance import composite
from tinygrad_edu.core.primitive import Primitive
from tinygrad_edu.core.values import dtypes
from tinygrad_edu.core.values.generator import Generator, current_generator
from tinygrad_edu.core.values.shapes import Sizes
from tinygrad_edu.operations.along_dims.sorting import searchsorted
from tinygrad_edu.operations.making.conversion import require_storable
from tinygrad_edu.operations.making.creation import Options, finish, like, new_shape
from tinygrad_edu.operations.support.flat import with_zero_slope
from tinygrad_edu.primitives import creation
from tinygrad_edu.primitives.comparison import check_range


def _draw(primitive: Primitive, shape: Shape, dtype: Any, generator: Generator | None) -> Tensor:
    numpy_dtype = dtypes.to_numpy(dtype)
    if numpy_dtype.kind != "f":
        raise NotImplementedError(f"{primitive.name} draws floats, not {dtype}. Try `randint`.")
    return apply(primitive, shape, numpy_dtype, current_generator(generator))


def rand(
    *sizes: Sizes,
    size: Sizes | None = None,
    generator: Generator | None = None,
    **options: Unpack[Options],
) -> Tensor:
    """Numbers drawn evenly from [0, 1).

    >>> _ = tg.manual_seed(42)
    >>> tg.rand(3)
    tensor([0.8823, 0.9150, 0.3829])
    """
    shape = new_shape(sizes, size)
    return finish(_draw(creation.uniform, shape, options.get("dtype"), generator), **options)


def randn(
    *sizes: Sizes,
    size: Sizes | None = None,
    generator: Generator | None = None,
    **options: Unpack[Options],
) -> Tensor:
    """Numbers from the normal distribution with mean 0 and variance 1."""
    shape = new_shape(sizes, size)
    return finish(_draw(creation.normal, shape, options.get("dtype"), generator), **options)


def rand_like(
    input: Tensor, *, generator: Generator | None = None, **options: Unpack[Options]
) -> Tensor:
    """`rand`, with the shape and dtype of `input`."""
    return rand(input.shape, generator=generator, **like(input, options))


def randn_like(
    input: Tensor, *, generator: Generator | None = None, **options: Unpack[Options]
) -> Tensor:
    """`randn`, with the shape and dtype of `input`."""
    return randn(input.shape, generator=generator, **like(input, options))


def randint(
    low: Any = 0,
    high: Any = None,
    size: Sequence[int] | None = None,
    *,
    generator: Generator | None = None,
    **options: Unpack[Options],
) -> Tensor:
    """Whole numbers from `low` up to, but not including, `high`. `low` may be left out."""
    if size is None:
        low, high, size = 0, low, high
    elif high is None:
        low, high = 0, low
    if not isinstance(size, tuple | list):
        raise TypeError("randint needs the size as a tuple, as in `randint(0, 10, (3,))`.")
    if low >= high:
        raise RuntimeError(f"randint needs low < high, but got {low} and {high}.")
    low, high = int(low), int(high)
    require_storable([low, high - 1], dtypes.to_numpy(options.get("dtype") or dtypes.int64))
    stream = current_generator(generator)
    return finish(apply(creation.integers, new_shape(size), low, high, stream), **options)


def randint_like(
    input: Tensor,
    low: int = 0,
    high: int | None = None,
    *,
    generator: Generator | None = None,
    **options: Unpack[Options],
) -> Tensor:
    """`randint`, with the shape and dtype of `input`."""
    return randint(low, high, input.shape, generator=generator, **like(input, options))


def randperm(n: int, *, generator: Generator | None = None, **options: Unpack[Options]) -> Tensor:
    """The numbers from 0 to n - 1, shuffled."""
    (count,) = new_shape([n])
    return finish(apply(creation.permutation, count, current_generator(generator)), **options)


def normal(
    mean: Tensor | float = 0.0,
    std: Tensor | float = 1.0,
    size: Sequence[int] | None = None,
    *,
    generator: Generator | None = None,
    **options: Unpack[Options],
) -> Tensor:
    """Numbers from normal distributions. Give a `size`, or tensors of means or spreads."""
    tensors: list[Any] = [x for x in (mean, std) if isinstance(x, TensorBase)]
    if size is None and not tensors:
        raise TypeError("normal needs a size when the mean and std are both numbers.")
    if not (std >= 0 if isinstance(std, int | float) else (std >= 0).all()):
        raise RuntimeError("normal needs std >= 0.")
    shape = np.broadcast_shapes(*(x.shape for x in tensors)) if size is None else new_shape([size])
    dtype = options.get("dtype") or (tensors[0].dtype if tensors else None)
    noise = _draw(creation.normal, shape, dtype, generator)
    values = (noise * std + mean).detach().to(noise)
    return finish(with_zero_slope(values, mean, std), **options)


def bernoulli(
    input: Tensor, p: float | None = None, *, generator: Generator | None = None
) -> Tensor:
    """1 with the probability that each element gives (or `p`), and otherwise 0."""
    chances = input if p is None else input.new_zeros((), dtype=dtypes.float64) + p
    apply(check_range, chances, 0, 1, RuntimeError, "A probability is in [0, 1], unlike {found}.")
    if p is not None:
        stream = current_generator(generator)
        return apply(creation.coin_flips, input._array.shape, p, input._array.dtype, stream)
    return (rand(input.shape, dtype=input.dtype, generator=generator) < input).to(input.dtype)


@composite
def multinomial(
    input: Tensor,
    num_samples: int,
    replacement: bool = False,
    *,
    generator: Generator | None = None,
) -> Tensor:
    """Draw positions, with chances in proportion to the weights in a vector, or in each row.

    >>> tg.multinomial(tg.tensor([0.0, 1.0, 0.0]), 3, replacement=True)
    tensor([1, 1, 1])
    """
    weights = input.detach()
    if weights.ndim not in (1, 2) or not weights.is_floating_point():
        raise RuntimeError(
            f"multinomial needs a vector or a matrix of floats, but got {weights.dtype} of shape "
            f"{list(weights.shape)}."
        )
    if num_samples < 1 or (num_samples > weights.size(-1) and not replacement):
        raise RuntimeError(f"Cannot draw {num_samples} samples from {weights.size(-1)} classes.")
    message = (
        "A probability tensor cannot hold {found}. If these are logits, apply `softmax` first."
    )
    apply(check_range, weights, 0, np.finfo(weights.dtype.numpy).max, RuntimeError, message)
    apply(check_range, weights.any(-1), 1, 1, RuntimeError, "A row's probabilities are all 0.")

    if replacement and num_samples > 1:
        totals = weights.cumsum(-1)
        draws = rand(*totals.shape[:-1], num_samples, dtype=dtypes.float64, generator=generator)
        return searchsorted(totals / totals[..., -1:], draws)
    # A race: each class takes an exponential time, shorter for more weight. The first ones win.
    speeds = weights / waiting_times(weights, generator).to(weights)
    return speeds.argmax(-1, True) if num_samples == 1 else speeds.topk(num_samples).indices


def fine_uniform(input: Tensor, generator: Generator | None) -> Tensor:
    """Uniform numbers in the shape of `input`. PyTorch makes most distributions from float64."""
    return rand(input.shape, dtype=dtypes.float64, generator=generator)


def waiting_times(input: Tensor, generator: Generator | None) -> Tensor:
    """Exponential numbers with mean 1, in the shape of `input`."""
    return -(-fine_uniform(input, generator)).log1p()
