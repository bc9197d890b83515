"""The types that a tensor's elements can have, under PyTorch's names."""

import builtins
from typing import Any

import numpy as np


class dtype:
    """The type of a tensor's elements, such as `float32` or `int64`."""

    def __init__(self, name: str) -> None:
        self.numpy = np.dtype(name)
        self.is_floating_point = self.numpy.kind == "f"
        self.is_signed = self.numpy.kind in "if"
        self.is_complex = False
        self.itemsize = self.numpy.itemsize
        _BY_NUMPY[self.numpy] = self

    def __repr__(self) -> str:
        return f"torch.{self.numpy.name}"  # so that a course's printed output is the same here

    def __reduce__(self) -> str:
        return self.numpy.name


_BY_NUMPY: dict[np.dtype[Any], dtype] = {}

float16 = dtype("float16")
float32 = dtype("float32")
float64 = dtype("float64")
uint8 = dtype("uint8")
int8 = dtype("int8")
int16 = dtype("int16")
int32 = dtype("int32")
int64 = dtype("int64")
bool = dtype("bool")

_default = float32


def get_default_dtype() -> dtype:
    """The dtype that Python floats become: `float32`, unless it has been set."""
    return _default


def set_default_dtype(d: dtype) -> None:
    """Choose the dtype of new floating-point tensors and layers."""
    global _default
    if not isinstance(d, dtype) or not d.is_floating_point:
        raise TypeError(f"The default dtype must be a floating-point one, not {d!r}.")
    _default = d


def dtype_of(numpy_dtype: np.dtype[Any]) -> dtype:
    """Our name for a NumPy dtype."""
    if numpy_dtype not in _BY_NUMPY:
        raise TypeError(
            f"A tensor cannot hold NumPy's {numpy_dtype}. It holds floats, signed integers, "
            "uint8 or bools: convert first, for example with `array.astype(np.float32)`."
        )
    return _BY_NUMPY[numpy_dtype]


def to_numpy(wanted: Any, otherwise: np.dtype[Any] | None = None) -> np.dtype[Any]:
    """NumPy's name for a `dtype=` argument. None means `otherwise`, or else the default dtype."""
    if isinstance(wanted, dtype):
        return wanted.numpy
    if wanted is None:
        return _default.numpy if otherwise is None else otherwise
    if any(wanted is python_type for python_type in (float, int, builtins.bool)):
        return _BY_NUMPY[np.dtype(wanted)].numpy
    raise TypeError(f"dtype must be one of ours, such as tg.float32, not {wanted!r}.")
