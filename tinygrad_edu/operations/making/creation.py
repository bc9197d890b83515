"""Making tensors: from data, filled with one value, or counting through a range."""

import math
from collections.abc import Sequence
from typing import Any, TypedDict, Unpack

import numpy as np

from tinygrad_edu.core.apply import apply
from tinygrad_edu.core.base import Array, Shape, Tensor, TensorBase, raw, wrap
from tinygrad_edu.core.messages.errors import require_tensor
from tinygrad_edu.core.values import dtypes
from tinygrad_edu.core.values.devices import Device, require_cpu
from tinygrad_edu.core.values.promotion import scalar_dtype
from tinygrad_edu.core.values.shapes import Sizes, as_shape
from tinygrad_edu.operations import properties
from tinygrad_edu.operations.making.conversion import array_from, require_storable
from tinygrad_edu.primitives import creation


class Options(TypedDict, total=False):
    """The keywords that every function which makes a tensor takes."""

    dtype: dtypes.dtype | None
    device: Device
    requires_grad: bool
    pin_memory: bool
    layout: properties.layout | None
    memory_format: properties.memory_format | None


def finish(
    tensor: Tensor,
    *,
    dtype: dtypes.dtype | None = None,
    device: Device = None,
    requires_grad: bool = False,
    pin_memory: bool = False,
    layout: properties.layout | None = None,
    memory_format: properties.memory_format | None = None,
) -> Tensor:
    """Apply the `Options` to a new tensor."""
    require_cpu(device)
    tensor = tensor if dtype is None else tensor.to(dtype)
    return tensor.requires_grad_() if requires_grad else tensor


def new_shape(sizes: Sequence[Sizes], size: Sizes | None = None) -> Shape:
    shape = as_shape(sizes if size is None else [size])
    if min(shape, default=0) < 0:
        raise RuntimeError(f"A tensor cannot have a negative size, as in {list(shape)}.")
    return shape


def like(input: Tensor, options: Options) -> Options:
    """The options, with the dtype of `input` unless they name one."""
    require_tensor(input, "A function that ends in _like")
    return {**options, "dtype": options.get("dtype") or input.dtype}


def tensor(data: Any, **options: Unpack[Options]) -> Tensor:
    """A tensor with a copy of `data`: a number, nested lists, or a NumPy array.

    >>> tg.tensor([[1.0, 2.0], [3.0, 4.0]], requires_grad=True)
    tensor([[1., 2.],
            [3., 4.]], requires_grad=True)
    """
    return finish(wrap(array_from(data, options.get("dtype"))), **options)


def from_numpy(ndarray: Array) -> Tensor:
    """A tensor that shares the memory of a NumPy array, and has its dtype.

    A read-only array, such as the `.values` of a pandas table, is copied, so that the tensor can
    be changed. A file that is mapped into memory is not, as it may be too large for that.
    """
    if not isinstance(ndarray, np.ndarray):
        raise TypeError(f"from_numpy expects a NumPy array, but got {type(ndarray).__name__}.")
    dtypes.dtype_of(ndarray.dtype)
    is_shared = ndarray.flags.writeable or isinstance(ndarray, np.memmap)
    return wrap(ndarray.view(np.ndarray) if is_shared else np.array(ndarray))


def as_tensor(data: Any, dtype: dtypes.dtype | None = None, device: Device = None) -> Tensor:
    """`data` as a tensor, sharing its memory and its history if it can."""
    if isinstance(data, np.ndarray) and (dtype is None or dtypes.to_numpy(dtype) == data.dtype):
        data = from_numpy(data)
    if isinstance(data, TensorBase):
        return finish(data, dtype=dtype, device=device)  # type: ignore[arg-type]
    return tensor(data, dtype=dtype, device=device)


def full(size: Sequence[int], fill_value: float, **options: Unpack[Options]) -> Tensor:
    """A tensor with `fill_value` everywhere."""
    value = _number(fill_value)
    dtype = dtypes.to_numpy(options.get("dtype"), scalar_dtype(value))
    require_storable(value, dtype)
    return finish(apply(creation.full, new_shape([size]), value, dtype), **options)


def zeros(*sizes: Sizes, size: Sizes | None = None, **options: Unpack[Options]) -> Tensor:
    """A tensor of zeros.

    >>> tg.zeros(2, 3)
    tensor([[0., 0., 0.],
            [0., 0., 0.]])
    """
    return full(new_shape(sizes, size), 0.0, **options)


def ones(*sizes: Sizes, size: Sizes | None = None, **options: Unpack[Options]) -> Tensor:
    """A tensor of ones."""
    return full(new_shape(sizes, size), 1.0, **options)


def empty(*sizes: Sizes, size: Sizes | None = None, **options: Unpack[Options]) -> Tensor:
    """A tensor to fill in later. Here it starts as zeros, but PyTorch's does not."""
    return zeros(*sizes, size=size, **options)


def full_like(input: Tensor, fill_value: float, **options: Unpack[Options]) -> Tensor:
    """`full`, with the shape and dtype of `input`."""
    options = like(input, options)
    return full(input.shape, fill_value, **options)


def zeros_like(input: Tensor, **options: Unpack[Options]) -> Tensor:
    """`zeros`, with the shape and dtype of `input`."""
    return full_like(input, 0, **options)


def ones_like(input: Tensor, **options: Unpack[Options]) -> Tensor:
    """`ones`, with the shape and dtype of `input`."""
    return full_like(input, 1, **options)


def empty_like(input: Tensor, **options: Unpack[Options]) -> Tensor:
    """`empty`, with the shape and dtype of `input`."""
    return zeros_like(input, **options)


def new_zeros(
    input: Tensor, *sizes: Sizes, size: Sizes | None = None, **options: Unpack[Options]
) -> Tensor:
    """`zeros`, with the dtype of this tensor."""
    return zeros(*sizes, size=size, **like(input, options))


def new_ones(
    input: Tensor, *sizes: Sizes, size: Sizes | None = None, **options: Unpack[Options]
) -> Tensor:
    """`ones`, with the dtype of this tensor."""
    return ones(*sizes, size=size, **like(input, options))


def new_empty(
    input: Tensor, *sizes: Sizes, size: Sizes | None = None, **options: Unpack[Options]
) -> Tensor:
    """`empty`, with the dtype of this tensor."""
    return empty(*sizes, size=size, **like(input, options))


def new_full(
    input: Tensor, size: Sequence[int], fill_value: float, **options: Unpack[Options]
) -> Tensor:
    """`full`, with the dtype of this tensor."""
    return full(size, fill_value, **like(input, options))


def new_tensor(input: Tensor, data: Any, **options: Unpack[Options]) -> Tensor:
    """`tensor`, with the dtype of this tensor."""
    return tensor(data, **like(input, options))


def _number(value: Any) -> Any:
    return value.item() if isinstance(raw(value), np.ndarray | np.generic) else value


def arange(
    start: float = 0, end: float | None = None, step: float = 1, **options: Unpack[Options]
) -> Tensor:
    """The numbers from `start` up to, but not including, `end`. One argument is the end.

    >>> tg.arange(0, 1, 0.25)
    tensor([0.0000, 0.2500, 0.5000, 0.7500])
    """
    start, end, step = map(_number, (0, start, step) if end is None else (start, end, step))
    if step == 0 or not 0 <= (end - start) / step < math.inf:
        raise RuntimeError(f"Steps of {step} never lead from {start} to {end}.")
    values = start + step * np.arange(math.ceil((end - start) / step))
    dtype = dtypes.to_numpy(options.get("dtype"), scalar_dtype(start + end + step))
    return finish(wrap(values.astype(dtype)), **options)


def closed_range(start: float, end: float, step: float = 1, **options: Unpack[Options]) -> Tensor:
    """The old `range`: `arange` in floats, which includes `end`."""
    count = len(arange(start, end, step)) + ((end - start) / step % 1 == 0)
    values = start + step * arange(count, dtype=dtypes.float64)
    return finish(values.to(options.get("dtype") or dtypes.get_default_dtype()), **options)


def linspace(start: float, end: float, steps: int, **options: Unpack[Options]) -> Tensor:
    """`steps` evenly spaced numbers from `start` to `end`, both included."""
    dtype, ends = dtypes.to_numpy(options.get("dtype")), [_number(start), _number(end)]
    (count,), rounded = new_shape([steps]), dtype if dtype == np.float32 else np.dtype(float)
    # As in PyTorch, the step is rounded first, and each half is counted from its own end.
    first, last = np.array(ends if dtype.kind == "f" else np.trunc(ends), rounded)
    place = np.arange(count, dtype=float if dtype == np.float32 else np.longdouble)
    step, is_early = (last - first) / max(count - 1, 1), place < max(count // 2, 1)
    values = np.where(is_early, first + step * place, last - step * place[::-1])
    return finish(wrap(values.astype(rounded).astype(dtype)), **options)


def logspace(
    start: float, end: float, steps: int, base: float = 10.0, **options: Unpack[Options]
) -> Tensor:
    """`base` to the power of each number of `linspace`."""
    powers = base ** linspace(start, end, steps, dtype=dtypes.float64)
    return finish(powers.to(options.get("dtype") or dtypes.get_default_dtype()), **options)


def eye(n: int, m: int | None = None, **options: Unpack[Options]) -> Tensor:
    """The identity matrix, of `n` rows and `m` (or `n`) columns."""
    rows, columns = new_shape([n, n if m is None else m])
    return finish(wrap(np.eye(rows, columns, 0, dtypes.to_numpy(options.get("dtype")))), **options)
