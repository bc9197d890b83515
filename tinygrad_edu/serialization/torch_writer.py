"""Writing a file for PyTorch's `torch.load`, with only the names that its `weights_only` allows.

Python's pickler writes a name only if it can import it, and PyTorch need not be installed. So the
steps that name something are written here, and the plain values are left to `pickle`.
"""

import io
import pickle
import zipfile
from collections import Counter, OrderedDict
from collections.abc import Iterable
from typing import Any

import numpy as np

from tinygrad_edu._tensor import Tensor
from tinygrad_edu.core.base import Array, read
from tinygrad_edu.core.values import dtypes
from tinygrad_edu.core.values.devices import device
from tinygrad_edu.core.values.shapes import Size
from tinygrad_edu.nn.parameter import Parameter
from tinygrad_edu.serialization.structure import MAX_DEPTH, Keys, attributes_of, memory_of
from tinygrad_edu.serialization.torch_reader import C_TYPES

_STORAGE_NAMES = {dtype.numpy: f"torch.{name}Storage" for name, dtype in C_TYPES.items()}


def pack_for_pytorch(value: Any) -> bytes:
    """The bytes of a zip file as `torch.save` writes it. The same input gives the same ones."""
    pickler = _Pickler()
    steps = pickle.PROTO + bytes([2]) + pickler.steps(value, ()) + pickle.STOP
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, data in {"data.pkl": steps, "byteorder": b"little", "version": b"3\n"}.items():
            archive.writestr(zipfile.ZipInfo(f"archive/{name}"), data)
        for key, array in pickler.storages.values():
            archive.writestr(zipfile.ZipInfo(f"archive/data/{key}"), array.tobytes())
    return file.getvalue()


class _Pickler:
    def __init__(self) -> None:
        self.storages: dict[Any, tuple[str, Array]] = {}

    def steps(self, value: Any, keys: Keys) -> bytes:
        """The steps of a pickle that leave `value` on its stack."""
        if len(keys) > MAX_DEPTH:
            raise ValueError(
                f"Cannot save values nested more than {MAX_DEPTH} deep, or one that holds itself."
            )
        if isinstance(value, np.generic) and value.dtype.kind in "biufcSU":
            value = value.item()  # PyTorch refuses NumPy's scalars
        kind = type(value)
        if value is None or kind in (bool, int, float, complex, str):
            return _plain(value)
        if kind in (bytes, bytearray):
            data = _call("_codecs.encode", _plain(value.decode("latin-1")), _plain("latin1"))
            return data if kind is bytes else _call("builtins.bytearray", data)
        if kind in (list, tuple, set, Size):
            in_order = sorted(value, key=repr) if kind is set else value
            items = [self.steps(item, (*keys, i)) for i, item in enumerate(in_order)]
            if kind in (tuple, Size):
                return _tuple(items) if kind is tuple else _call("torch.Size", _tuple(items))
            listed = pickle.EMPTY_LIST + _marked(items, pickle.APPENDS)
            return listed if kind is list else _call("builtins.set", listed)
        if kind in (dict, OrderedDict, Counter):
            pairs = (self.steps(x, (*keys, k)) for k, v in value.items() for x in (k, v))
            empty = _call("collections.OrderedDict") if kind is OrderedDict else pickle.EMPTY_DICT
            filled = empty + _marked(pairs, pickle.SETITEMS)
            return _call("collections.Counter", filled) if kind is Counter else filled
        if kind in (Tensor, Parameter):
            return self._tensor(value, keys)
        if kind is dtypes.dtype:
            return _name(str(value))
        if kind is device:
            return _call("torch.device", _plain(str(value)))
        place = f" at {''.join(f'[{key!r}]' for key in keys)}" if keys else ""
        raise TypeError(
            f'With format="torch", `save` takes tensors and plain values, which PyTorch opens '
            f"safely, but found a {kind.__name__}{place}. Save a model's or an optimizer's "
            "`state_dict()`, and turn an array into a tensor or a list."
        )

    def _tensor(self, tensor: Tensor, keys: Keys) -> bytes:
        array, new_key = read(tensor), str(len(self.storages))
        key, _ = self.storages.setdefault(memory_of(array) or new_key, (new_key, array))
        kind = _name(_STORAGE_NAMES[array.dtype])
        storage = _tuple([_plain("storage"), kind, *map(_plain, (key, "cpu", array.size))])
        strides = tuple(int(np.prod(array.shape[dim + 1 :])) for dim in range(array.ndim))
        view = [storage + pickle.BINPERSID, *map(_plain, (0, array.shape, strides))]
        settings = [_plain(tensor.requires_grad), _call("collections.OrderedDict")]  # no hooks
        own = [self.steps(attributes, keys)] if (attributes := attributes_of(tensor)) else []
        make = "torch._utils._rebuild_tensor_v2"
        if isinstance(tensor, Parameter):
            name = "torch._utils._rebuild_parameter" + ("_with_state" if own else "")
            return _call(name, _call(make, *view, *settings), *settings, *own)
        if own:
            arguments = _name(make), _name("torch.Tensor"), _tuple(view + settings)
            return _call("torch._tensor._rebuild_from_type_v2", *arguments, *own)
        return _call(make, *view, *settings)


def _plain(value: Any) -> bytes:
    return pickle.dumps(value, protocol=2)[2:-1]  # without the steps that start and end a pickle


def _name(name: str) -> bytes:
    module, _, last = name.rpartition(".")
    return pickle.GLOBAL + f"{module}\n{last}\n".encode()


def _marked(parts: Iterable[bytes], step: bytes) -> bytes:
    return pickle.MARK + b"".join(parts) + step


def _tuple(items: Iterable[bytes]) -> bytes:
    return _marked(items, pickle.TUPLE)


def _call(name: str, *arguments: bytes) -> bytes:
    return _name(name) + _tuple(arguments) + pickle.REDUCE
