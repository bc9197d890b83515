"""`FloatTensor` and its kin: the way to name a dtype in courses from before 2018."""

import builtins
from typing import Any

import numpy as np

from tinygrad_edu.core.base import Tensor, TensorBase, wrap
from tinygrad_edu.core.values import dtypes
from tinygrad_edu.core.values.devices import Device, require_cpu
from tinygrad_edu.core.values.shapes import Size
from tinygrad_edu.operations.making.conversion import array_from
from tinygrad_edu.operations.making.creation import zeros


def from_data_or_sizes(dtype: dtypes.dtype, args: tuple[Any, ...], device: Device) -> Tensor:
    """Whole numbers are sizes, and anything else is data."""
    require_cpu(device)
    if all(isinstance(arg, int | np.integer | Size) for arg in args):
        return zeros(*args or [0], dtype=dtype)
    if len(args) > 1 or isinstance(args[0], float):
        raise TypeError(f"Expected whole sizes or one list of data, but got {args}.")
    if isinstance(args[0], TensorBase) and args[0]._array.dtype == dtype.numpy:
        same: Tensor = args[0][...]  # type: ignore[index]
        return same
    return wrap(array_from(args[0], dtype))


class TensorType(builtins.type):
    """A class that stands for the tensors of one dtype. Calling it makes an ordinary `Tensor`.

    >>> x = tg.LongTensor([1, 2])
    >>> x.type(), isinstance(x, tg.LongTensor)
    ('torch.LongTensor', True)
    """

    dtype: dtypes.dtype

    def __call__(cls, *args: Any, device: Device = None) -> Tensor:
        return from_data_or_sizes(cls.dtype, args, device)

    def __instancecheck__(cls, instance: Any) -> bool:
        return isinstance(instance, TensorBase) and instance._array.dtype == cls.dtype.numpy

    def __repr__(cls) -> str:
        return f"<class 'torch.{cls.__name__}'>"


_TYPES: dict[str, TensorType] = {}


def _tensor_type(name: str, dtype: dtypes.dtype) -> TensorType:
    members = {"dtype": dtype, "__doc__": f"The tensors of {dtype.numpy}."}
    return _TYPES.setdefault(f"torch.{name}", TensorType(name, (), members))


HalfTensor = _tensor_type("HalfTensor", dtypes.float16)
FloatTensor = _tensor_type("FloatTensor", dtypes.float32)
DoubleTensor = _tensor_type("DoubleTensor", dtypes.float64)
ByteTensor = _tensor_type("ByteTensor", dtypes.uint8)
CharTensor = _tensor_type("CharTensor", dtypes.int8)
ShortTensor = _tensor_type("ShortTensor", dtypes.int16)
IntTensor = _tensor_type("IntTensor", dtypes.int32)
LongTensor = _tensor_type("LongTensor", dtypes.int64)
BoolTensor = _tensor_type("BoolTensor", dtypes.bool)


def _dtype_named(kind: Any) -> Any:
    if isinstance(kind, str):
        require_cpu("cuda" if ".cuda." in kind else None)
        if kind not in _TYPES:
            raise ValueError(f"Invalid type {kind!r}. Expected one of {', '.join(_TYPES)}.")
        return _TYPES[kind].dtype
    if kind is TensorBase._public_class:
        return dtypes.get_default_dtype()
    return kind.dtype if isinstance(kind, TensorType) else kind


def type(input: Tensor, dtype: Any = None, non_blocking: bool = False) -> Any:
    """The tensor in another dtype, or with no argument, the name of its type."""
    if dtype is None:
        return next(name for name, kind in _TYPES.items() if kind.dtype is input.dtype)
    return input.to(dtype=_dtype_named(dtype))


def new(input: Tensor, *args: Any, device: Device = None) -> Tensor:
    """A tensor of this one's dtype, from sizes or from data."""
    return from_data_or_sizes(input.dtype, args, device)


def set_default_tensor_type(t: Any) -> None:
    """The old spelling of `set_default_dtype`."""
    dtypes.set_default_dtype(_dtype_named(t))
