"""Taking a nested value apart into JSON and named arrays, and putting it together again.

None, bools, text and ordinary numbers stand for themselves. Anything else becomes a list that
starts with its kind, such as ``["tuple", 1, 2]``. Only the kinds named here can be built, which
is why loading runs no code.
"""

import math
import re
import struct
from collections import Counter, OrderedDict
from typing import Any

import numpy as np

from tinygrad_edu._tensor import Tensor
from tinygrad_edu.core.base import Array, read, wrap
from tinygrad_edu.core.values import dtypes
from tinygrad_edu.core.values.devices import device
from tinygrad_edu.core.values.shapes import Size
from tinygrad_edu.nn.parameter import Parameter
from tinygrad_edu.serialization.container import DTYPES, Unreadable

MAX_DEPTH = 100

_COLLECTIONS = {kind.__name__: kind for kind in (list, tuple, set, frozenset, Size)}
_MAPPINGS = {kind.__name__: kind for kind in (dict, OrderedDict, Counter)}
_BYTES = {kind.__name__: kind for kind in (bytes, bytearray)}
_PLAIN_NUMPY_DTYPE = re.compile(r"[<>|][biufcSUMm][1-9]\d*(\[\w+\])?")  # never Python objects

type Keys = tuple[Any, ...]
"""The keys and indices that lead to a value."""


class NeedsPickle(Exception):
    """Names the type of a value that is none of the plain kinds."""


class Encoder:
    """Turns a value into JSON, and gathers its arrays under the keys that lead to them."""

    def __init__(self) -> None:
        self.arrays: dict[str, Array] = {}
        self._by_memory: dict[Any, tuple[str, Tensor]] = {}

    def encode(self, value: Any, keys: Keys = ()) -> Any:
        if len(keys) > MAX_DEPTH:
            raise ValueError(
                f"Cannot save values nested more than {MAX_DEPTH} deep, or one that holds itself."
            )
        kind, name = type(value), type(value).__name__
        if value is None or kind in (bool, str):
            return value
        if kind is int:
            return value if value.bit_length() <= 64 else ["int", hex(value)]
        if kind is float:  # JSON has no nan or inf
            return value if math.isfinite(value) else ["float", struct.pack(">d", value).hex()]
        if kind is complex:
            return [name, self.encode(value.real), self.encode(value.imag)]
        if kind in _COLLECTIONS.values():
            items = sorted(value, key=repr) if kind in (set, frozenset) else value
            return [name, *(self.encode(item, (*keys, i)) for i, item in enumerate(items))]
        if kind in _MAPPINGS.values():
            return [name, *([self.encode(x, (*keys, k)) for x in (k, v)] for k, v in value.items())]
        if kind in (Tensor, Parameter):
            return self._tensor(value, keys)
        if kind is np.ndarray or isinstance(value, np.generic):
            return self._numpy(value, keys)
        if kind in _BYTES.values():
            return [name, self._store(np.frombuffer(value, np.uint8), keys)]
        if kind is dtypes.dtype:
            return [name, value.numpy.name]
        if kind is device:
            return [name, str(value)]
        return self.encode(_from_pytorch(value), keys)

    def _tensor(self, tensor: Tensor, keys: Keys) -> list[Any]:
        # Tied weights are stored under each of their keys, so that other readers find them all.
        array = read(tensor)
        name = self._store(array, keys)
        first_name, first = self._by_memory.setdefault(memory_of(array) or name, (name, tensor))
        if first is tensor and first_name != name:
            return ["same", name, first_name]
        tied_to = None if first is tensor else first_name
        attributes = self.encode(own, keys) if (own := attributes_of(tensor)) else None
        return [type(tensor).__name__, name, tensor.requires_grad, tied_to, attributes]

    def _numpy(self, value: Array | np.generic, keys: Keys) -> list[Any]:
        array = np.asarray(value)
        if not _PLAIN_NUMPY_DTYPE.fullmatch(array.dtype.str):
            raise NeedsPickle(f"NumPy array of dtype {array.dtype}")
        stored = array if array.dtype in DTYPES.values() else array.flatten().view(np.uint8)
        kind = "ndarray" if isinstance(value, np.ndarray) else "scalar"
        return [kind, self._store(stored, keys), array.dtype.str, list(array.shape)]

    def _store(self, array: Array, keys: Keys) -> str:
        name = ".".join(map(str, keys)).encode(errors="replace").decode() if keys else "value"
        while name in self.arrays or name == "__metadata__":
            name += f"#{len(self.arrays)}"
        self.arrays[name] = array
        return name


def memory_of(array: Array) -> tuple[Any, ...] | None:
    """Equal for tied weights. An empty array is tied to nothing."""
    return (array.ctypes.data, array.shape, array.strides, array.dtype) if array.size else None


def attributes_of(tensor: Tensor) -> dict[str, Any]:
    """What the user has set on a tensor."""
    return {key: value for key, value in vars(tensor).items() if not key.startswith("_")}


def give_attributes(tensor: Tensor, own: dict[str, Any]) -> None:
    vars(tensor).update({key: value for key, value in own.items() if not key.startswith("_")})


def _from_pytorch(value: Any) -> Any:
    """Our own form of one of PyTorch's values, so that `save` can convert its checkpoints."""
    match name := f"{type(value).__module__}.{type(value).__qualname__}":
        case "torch.Tensor" | "torch.nn.parameter.Parameter":
            values = value.float() if str(value.dtype) == "torch.bfloat16" else value
            tensor = as_tensor(values.numpy(force=True))
            if name.endswith("Parameter"):
                return Parameter(tensor, value.requires_grad)
            return tensor.requires_grad_(value.requires_grad)
        case "torch.Size":
            return Size(value)
    raise NeedsPickle(name)


def as_tensor(array: Array) -> Tensor:
    dtypes.dtype_of(array.dtype)  # raises for one that tensors cannot have
    return wrap(array)


class Decoder:
    """Builds the value again. It takes each array once, so a small file cannot make a huge one."""

    def __init__(self, arrays: dict[str, Array]) -> None:
        self._arrays = arrays
        self._tensors: dict[str, Tensor] = {}

    def decode(self, node: Any, depth: int = 0) -> Any:
        if depth > MAX_DEPTH:
            raise Unreadable(f"its values are nested more than {MAX_DEPTH} deep, the limit.")
        match node:
            case None | bool() | int() | float() | str():
                return node
            case ["int", str(digits)]:
                return int(digits, 16)
            case ["float", str(bits)]:
                return struct.unpack(">d", int(bits, 16).to_bytes(8))[0]
            case ["complex", real, imaginary]:
                return complex(self.decode(real, depth), self.decode(imaginary, depth))
            case [str(kind), *items] if kind in _COLLECTIONS:
                return _COLLECTIONS[kind]([self.decode(item, depth + 1) for item in items])
            case [str(kind), *pairs] if kind in _MAPPINGS:
                inner = {self.decode(k, depth + 1): self.decode(v, depth + 1) for k, v in pairs}
                return _MAPPINGS[kind](inner)
            case ["Tensor" | "Parameter" as kind, name, bool(requires_grad), tied_to, attributes]:
                tensor = as_tensor(self._arrays.pop(name))
                if tied_to is not None:
                    tensor = wrap(self._tensors[tied_to]._array, self._tensors[tied_to]._version)
                if kind == "Parameter":
                    tensor = Parameter(tensor, requires_grad=False)
                self._tensors[name] = tensor.requires_grad_(requires_grad)
                give_attributes(tensor, self.decode(attributes, depth) or {})
                return tensor
            case ["same", name, first_name]:
                del self._arrays[name]
                return self._tensors[first_name]
            case ["ndarray" | "scalar" as kind, name, str(dtype), list(shape)]:
                if _PLAIN_NUMPY_DTYPE.fullmatch(dtype):
                    array = self._arrays.pop(name).reshape(-1).view(dtype).reshape(shape)
                    return array if kind == "ndarray" else array[()]
            case [str(kind), name] if kind in _BYTES:
                return _BYTES[kind](self._arrays.pop(name).tobytes())
            case ["dtype", str(name)] if isinstance(getattr(dtypes, name, None), dtypes.dtype):
                return getattr(dtypes, name)
            case ["device", str(name)]:
                return device(name)
        raise Unreadable(f"it is damaged: it holds a value of no known kind, {node!r:.60}.")
