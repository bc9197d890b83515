"""Plain facts about a tensor and its memory."""

from enum import Enum
from typing import Any

import numpy as np

from tinygrad_edu.core.base import Array, Tensor, TensorBase
from tinygrad_edu.core.values.shapes import as_axis


class _Choice(Enum):
    def __repr__(self) -> str:
        return f"torch.{self.name}"

    __str__ = __repr__


class layout(_Choice):
    """How elements are stored. There are no sparse tensors here, so there is one way."""

    strided = 0


class memory_format(_Choice):
    """The order of a copy in memory. It affects only speed, and what `view` accepts."""

    contiguous_format = 0
    preserve_format = 1


strided = layout.strided
contiguous_format = memory_format.contiguous_format
preserve_format = memory_format.preserve_format


def is_tensor(obj: object) -> bool:
    """Whether `obj` is a tensor."""
    return isinstance(obj, TensorBase)


def numel(input: Tensor) -> int:
    """The number of elements."""
    return input._array.size


def is_floating_point(input: Tensor) -> bool:
    """Whether the elements are floats."""
    return input._array.dtype.kind == "f"


def is_complex(input: Tensor) -> bool:
    """False: there are no complex tensors here."""
    return input.dtype.is_complex


def get_device(input: Tensor) -> int:
    """The number of the tensor's GPU, where -1 means the CPU."""
    return -1


def element_size(input: Tensor) -> int:
    """The bytes that one element takes."""
    return input._array.itemsize


def stride(input: Tensor, dim: int | None = None) -> Any:
    """How many elements apart neighbours lie in memory, along each dimension or along `dim`.

    >>> tg.zeros(2, 3).stride(), tg.zeros(2, 3).T.stride()
    ((3, 1), (1, 3))
    """
    steps = tuple(step // input._array.itemsize for step in input._array.strides)
    return steps if dim is None else steps[as_axis(dim, input.ndim)]


def data_ptr(input: Tensor) -> int:
    """The address of the first element. Tensors that start at the same memory have the same."""
    return input._array.ctypes.data


class UntypedStorage:
    """The whole block of memory that a tensor lies in. All its views lie in the same one."""

    def __init__(self, array: Array) -> None:
        while isinstance(array.base, np.ndarray):
            array = array.base
        self._block = array

    def data_ptr(self) -> int:
        """The address of the block."""
        return self._block.ctypes.data

    def nbytes(self) -> int:
        """The size of the block."""
        return self._block.nbytes

    size = __len__ = nbytes

    def __sizeof__(self) -> int:
        return super().__sizeof__() + self.nbytes()


def untyped_storage(input: Tensor) -> UntypedStorage:
    """The memory behind a tensor, which may hold more than the tensor shows."""
    return UntypedStorage(input._array)
