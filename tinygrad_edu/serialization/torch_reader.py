"""Reading a file of PyTorch's `torch.save`.

Such a file is a pickle and some storages: flat blocks of numbers, each with a key. The pickle
gives each tensor as a storage, an offset, a shape and strides. Since PyTorch 1.6 the parts are
files in a zip archive. Before that they followed one another.
"""

import io
import math
import re
import zipfile
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from tinygrad_edu._tensor import Tensor
from tinygrad_edu.core.base import Array, Version, wrap
from tinygrad_edu.core.values import dtypes
from tinygrad_edu.core.values.devices import device
from tinygrad_edu.core.values.shapes import Size
from tinygrad_edu.nn.parameter import Parameter
from tinygrad_edu.serialization.container import Unreadable, widen_bfloat16
from tinygrad_edu.serialization.pickles import expect, plain_name, read_pickle
from tinygrad_edu.serialization.structure import give_attributes

MAX_GROWTH = 100_000_000  # in bytes by unpacking, and in elements by a tensor's strides

# PyTorch names a storage after the C type of its elements.
C_TYPES = {
    **{"Half": dtypes.float16, "Float": dtypes.float32, "Double": dtypes.float64},
    **{"Char": dtypes.int8, "Short": dtypes.int16, "Int": dtypes.int32, "Long": dtypes.int64},
    **{"Byte": dtypes.uint8, "Bool": dtypes.bool},
}
_OLDER_MARK = (0x1950A86A20F9469CFC6C).to_bytes(10, "little")
_BFLOAT16 = np.dtype(np.uint16)  # as it is stored

type Unpickle = Callable[[io.BytesIO, Callable[..., Any]], Any]
"""Reads the next pickle in a file, given the function that finds a storage."""


class _Storage(NamedTuple):
    array: Array
    version: Version
    stored_as: np.dtype[Any]

    def fill(self, data: bytes, order: Any = "little") -> None:
        if len(data) != self.array.size * self.stored_as.itemsize:
            raise Unreadable("it is cut short: the numbers of a tensor are not all there.")
        numbers = np.frombuffer(data, self.stored_as.newbyteorder(order))
        self.array[:] = widen_bfloat16(numbers) if self.stored_as == _BFLOAT16 else numbers


def is_pytorchs(start: bytes) -> bool:
    """Judge by the first 32 bytes. The ninth of a safetensors file is the brace of its header."""
    return start[8:9] != b"{" and (start.startswith(b"PK\x03\x04") or _OLDER_MARK in start)


def read_data_only(file: io.BytesIO, storage: Callable[..., Any]) -> Any:
    def look_up(name: str) -> Any:
        return plain_name(name) if (found := torch_name(name)) is None else found

    return read_pickle(file, look_up, storage)


def read_torch_file(data: bytes, unpickle: Unpickle = read_data_only) -> Any:
    """The value that was saved. By default no code from the file runs."""
    return (_read_zip if data.startswith(b"PK") else _read_older)(data, unpickle)


class _Storages(dict[str, _Storage]):
    """Makes each storage once, and no more of them than the file has bytes for."""

    def __init__(self, room: int, on_new: Callable[[str, _Storage], None] | None = None) -> None:
        self.room, self.on_new = room, on_new

    def find(self, tag: str, kind: Any, key: str, place: Any, size: int, part: Any = None) -> Any:
        if not isinstance(kind, np.dtype):
            raise TypeError("a storage has no dtype")
        if expect(key, str) not in self:
            self.room -= expect(size, int) * kind.itemsize
            if self.room < 0:
                raise Unreadable("it is cut short: it claims more numbers than it has room for.")
            array = np.zeros(size, np.float32 if kind == _BFLOAT16 else kind)
            self[key] = _Storage(array, Version(), kind)
            if self.on_new is not None:
                self.on_new(key, self[key])
        if (self[key].stored_as, self[key].array.size) != (kind, expect(size, int)):
            raise ValueError("two storages have the same key")
        _, start, size = (key, 0, size) if part is None else expect(part, tuple)
        return self[key]._replace(array=self[key].array[start:][:size])


def _read_zip(data: bytes, unpickle: Unpickle) -> Any:
    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
    except zipfile.BadZipFile:
        raise Unreadable("it is cut short or damaged: its zip archive has no end.") from None
    names = set(archive.namelist())
    folders = [name.removesuffix("data.pkl") for name in names if name.endswith("/data.pkl")]
    if len(folders) != 1:
        raise Unreadable(
            "it is a zip archive, but not one of `torch.save`. If a saved file is inside it, "
            "unpack it first."
        )
    (folder,) = folders
    if f"{folder}constants.pkl" in names:
        raise Unreadable("it is TorchScript, which only PyTorch runs. Save a `state_dict` there.")
    room = sum(entry.file_size for entry in archive.infolist())
    if room > (limit := 10 * len(data) + MAX_GROWTH):
        raise Unreadable(f"it unpacks to {room:,} bytes, past its limit of {limit:,}.")

    def read(name: str) -> bytes:
        entry = archive.getinfo(folder + name)
        if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise Unreadable("its zip archive is packed by a method that PyTorch does not use.")
        # PyTorch can be told to write 0 for each checksum, and `zipfile` passes over a None.
        entry.CRC = entry.CRC or None  # type: ignore[assignment]
        with archive.open(entry) as file:
            return file.read(entry.file_size)

    order = read("byteorder").decode() if f"{folder}byteorder" in names else "little"
    storages = _Storages(room, lambda key, storage: storage.fill(read(f"data/{key}"), order))
    return unpickle(io.BytesIO(read("data.pkl")), storages.find)


def _read_older(data: bytes, unpickle: Unpickle) -> Any:
    file, storages = io.BytesIO(data), _Storages(len(data))
    for _ in ("the mark", "the version", "the sizes of C's types"):
        read_pickle(file, plain_name)
    value = unpickle(file, storages.find)
    keys = expect(read_pickle(file, plain_name), list)
    if sorted(expect(key, str) for key in keys) != sorted(storages):
        raise Unreadable("it is damaged: its list of storages does not fit its tensors.")
    for storage in map(storages.__getitem__, keys):
        size = min(int.from_bytes(file.read(8), "little"), len(data))
        storage.fill(file.read(size * storage.stored_as.itemsize))
    return value


# What stands in for the names in the pickle


def _tensor(
    storage: _Storage,
    offset: int,
    shape: Any,
    strides: Any,
    requires_grad: bool = False,
    hooks: Any = None,
    flags: Any = None,
) -> Tensor:
    flat, version, _ = expect(storage, _Storage)
    shape, strides = _counts(shape), _counts(strides)
    (offset,) = _counts((offset,))
    if flags:
        raise Unreadable("a tensor is a lazy negation. In PyTorch, save its `.resolve_neg()`.")
    if 0 in shape:
        return wrap(np.empty(shape, flat.dtype)).requires_grad_(expect(requires_grad, bool))
    last = offset + sum((size - 1) * stride for size, stride in zip(shape, strides, strict=True))
    if last >= flat.size:
        raise Unreadable("it is damaged: a tensor reaches past the end of its storage.")
    if math.prod(shape) > flat.size + MAX_GROWTH:
        raise Unreadable(f"a tensor repeats its numbers past the limit of {MAX_GROWTH:,}.")
    steps = [stride * flat.itemsize for stride in strides]
    array = np.ndarray(shape, flat.dtype, flat, offset * flat.itemsize, steps)
    return wrap(array, version).requires_grad_(expect(requires_grad, bool))


def _counts(numbers: Any) -> tuple[int, ...]:
    counts = tuple(expect(number, int) for number in expect(numbers, tuple, list, Size))
    if len(counts) > 64 or not all(0 <= count < 2**63 for count in counts):
        raise ValueError("a tensor has an impossible shape or strides")
    return counts


def _parameter(data: Tensor, requires_grad: bool, hooks: Any, attributes: Any = None) -> Tensor:
    return _with_attributes(Parameter(data, expect(requires_grad, bool)), attributes)


def _older_parameter(*arguments: Any, state: Any) -> Tensor:
    """Before PyTorch 0.4.1 a parameter was made empty, and then given its state."""
    data, _, _, requires_grad, _ = expect(state, tuple)
    return Parameter(data, expect(requires_grad, bool))


def _with_attributes(tensor: Tensor, attributes: Any) -> Tensor:
    give_attributes(expect(tensor, Tensor, Parameter), attributes or {})
    return tensor


def _tensor_of_type(make: Any, kind: Any, arguments: Any, attributes: Any) -> Tensor:
    return _with_attributes(make(*expect(arguments, tuple)), attributes)


_NAMES: dict[str, Any] = {
    "torch._utils._rebuild_tensor": _tensor,
    "torch._utils._rebuild_tensor_v2": _tensor,
    "torch._utils._rebuild_parameter": _parameter,
    "torch._utils._rebuild_parameter_with_state": _parameter,
    "torch._tensor._rebuild_from_type_v2": _tensor_of_type,
    "torch.nn.parameter.Parameter": _older_parameter,
    "torch.Tensor": "Tensor",  # only ever an argument
    "torch.Size": lambda sizes: Size(expect(size, int) for size in expect(sizes, tuple)),
    "torch.device": lambda kind, index=None: device(expect(kind, str), index),
    "torch.bfloat16": dtypes.float32,
    "torch.BFloat16Storage": _BFLOAT16,
    **{str(dtype): dtype for dtype in C_TYPES.values()},
    **{f"torch.{name}Storage": dtype.numpy for name, dtype in C_TYPES.items()},
    **{f"torch.{name}Tensor": lambda state: _tensor(*expect(state, tuple)) for name in C_TYPES},
}


def torch_name(name: str) -> Any:
    """What stands in for one of PyTorch's names, or None."""
    name = name.replace("torch.cuda.", "torch.")  # older files name the GPU's types
    if name not in _NAMES and re.fullmatch(r"torch\.(_utils\._rebuild\w+|[\w.]+Storage)", name):
        raise Unreadable(
            f"it holds a kind of tensor that tinygrad_edu lacks, such as a sparse, complex or "
            f"quantized one ({name:.100})."
        )
    return _NAMES.get(name)
