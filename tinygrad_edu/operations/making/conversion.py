"""Between dtypes, and between tensors and NumPy or Python."""

from collections.abc import Callable
from typing import Any

import numpy as np

from tinygrad_edu.core.apply import apply
from tinygrad_edu.core.base import Array, Tensor, TensorBase, read, wrap
from tinygrad_edu.core.observers.cuts import cut_from, report_cut
from tinygrad_edu.core.recording.grad_mode import grad_enabled
from tinygrad_edu.core.values import dtypes
from tinygrad_edu.core.values.broadcasting import cast
from tinygrad_edu.core.values.devices import Device, require_cpu
from tinygrad_edu.operations.properties import contiguous_format
from tinygrad_edu.operations.properties import memory_format as MemoryFormat


def wanted_dtype(args: tuple[Any, ...], dtype: Any, device: Device) -> Any:
    """Read the arguments of `to`: a device, a dtype, or a tensor to match, in any order."""
    for arg in args:
        if isinstance(arg, TensorBase):
            dtype = dtypes.dtype_of(arg._array.dtype)
        elif isinstance(arg, dtypes.dtype | type):
            dtype = arg
        elif not isinstance(arg, bool):
            device = arg
    require_cpu(device)
    return dtype


def to(
    input: Tensor,
    *args: Any,
    dtype: dtypes.dtype | None = None,
    device: Device = None,
    non_blocking: bool = False,
    copy: bool = False,
    memory_format: MemoryFormat | None = None,
) -> Tensor:
    """The tensor in another dtype, or itself if it has that one. The only device is the CPU.

    >>> tg.tensor([1.7, -1.7]).to(tg.int64)
    tensor([ 1, -1])
    """
    wanted = dtypes.to_numpy(wanted_dtype(args, dtype, device), input._array.dtype)
    input = input.contiguous() if memory_format is contiguous_format else input
    return input if wanted == input._array.dtype and not copy else apply(cast, input, wanted)


def converter(dtype: dtypes.dtype) -> Callable[[Tensor], Tensor]:
    """Make a method such as ``x.float()``."""

    def convert(self: Tensor) -> Tensor:
        return self if self._array.dtype == dtype.numpy else apply(cast, self, dtype.numpy)

    convert.__doc__ = f"The tensor as {dtype.numpy}."
    return convert


def cuda(input: Tensor, device: Device = None, non_blocking: bool = False) -> Tensor:
    """Raise, as on any machine that has no GPU."""
    return to(input, "cuda")


def type_as(input: Tensor, other: Tensor) -> Tensor:
    """The tensor in the dtype of `other`."""
    return to(input, other)


def detach(input: Tensor) -> Tensor:
    """The same memory with no history, so that no gradient flows back through it."""
    detached = wrap(input._array, input._version)
    detached._cut = cut_from(input, ".detach()")
    return detached


def numpy(input: Tensor, *, force: bool = False) -> Array:
    """The elements as a NumPy array that shares the tensor's memory."""
    if input.requires_grad and grad_enabled.on and not force:
        raise RuntimeError(
            "Can't call numpy() on Tensor that requires grad, because no gradient can follow it "
            "into NumPy. Use tensor.detach().numpy() instead."
        )
    return read(input).view()


def item(input: Tensor) -> Any:
    """The only element, as a Python number."""
    if input._array.size != 1:
        raise RuntimeError(
            f"A tensor with {input._array.size} elements cannot be converted to one number. "
            "Reduce it first, as with `.mean()`, or take them all with `.tolist()`."
        )
    report_cut(input, ".item()")
    return read(input).item()


def tolist(input: Tensor) -> Any:
    """The elements as nested Python lists."""
    report_cut(input, ".tolist()")
    return read(input).tolist()


def require_storable(numbers: Any, dtype: np.dtype[Any]) -> None:
    """Refuse numbers that an integer dtype cannot hold. NumPy would store others in their place."""
    if dtype.kind not in "iu":
        return
    array, limits = np.asarray(numbers), np.iinfo(dtype)
    lowest = limits.min or -limits.max  # as in PyTorch, -1 stands for 255 in uint8
    for number in (array.min().item(), array.max().item()) if array.size else ():
        if not lowest - 1 < number < limits.max + 1:
            raise RuntimeError(
                f"The value {number} cannot be converted to {dtype}, which holds whole numbers "
                f"from {limits.min} to {limits.max}. Use a wider dtype, or floats."
            )


def array_from(data: Any, dtype: Any = None) -> Array:
    """A new array of `data`, in the dtype that PyTorch would choose."""
    if isinstance(data, TensorBase):
        cut_from(data, "tensor(...)")
        data = read(data)
    elif isinstance(data, list | tuple):
        data = _without_tensors(data)
    with np.errstate(all="ignore"):
        try:
            array = np.array(data, order="C")
        except ValueError:
            raise ValueError(
                "A tensor's rows must all have the same length, but these differ."
            ) from None
        if array.dtype.kind not in "fiub":
            raise TypeError(
                f"A tensor holds numbers, but this data has the NumPy dtype {array.dtype}. "
                "Encode text as numbers, and fill in any None."
            )
        if dtype is None and array.dtype == np.float64 and not _holds_float64(data):
            return array.astype(dtypes.get_default_dtype().numpy)
        if dtype is None:
            return array.astype(dtypes.dtype_of(array.dtype.newbyteorder("=")).numpy, copy=False)
        if isinstance(data, list | tuple | int | float):  # an array is cast, as by `to`
            require_storable(array, dtypes.to_numpy(dtype))
        return array.astype(dtypes.to_numpy(dtype), copy=False)


def _without_tensors(data: Any) -> Any:
    """Replace the one-element tensors in nested lists by NumPy numbers."""
    if isinstance(data, TensorBase):
        if data._array.size != 1:
            raise ValueError(
                "Only tensors of one element can stand in a list given to `tensor`. "
                "To join larger ones, use `stack`."
            )
        cut_from(data, "tensor([...])")
        return read(data).reshape(())[()]
    if isinstance(data, list | tuple) and not set(map(type, data)) <= {int, float, bool}:
        return [_without_tensors(element) for element in data]
    return data


def _holds_float64(data: Any) -> bool:
    """Python's floats become the default dtype. NumPy's keep their own."""
    if isinstance(data, list | tuple):
        return not set(map(type, data)) <= {int, float, bool} and any(map(_holds_float64, data))
    return getattr(data, "dtype", None) == np.float64
