"""Saving and loading tensors, state_dicts and checkpoints. docs/saving.md gives the format."""

import io
import os
import pickle
import zlib
from collections.abc import Callable
from contextlib import nullcontext
from functools import partial
from typing import IO, Any, Literal, NamedTuple
from zipfile import BadZipFile

import numpy as np

from tinygrad_edu.core.messages.missing import explain_missing_names
from tinygrad_edu.core.values.devices import device
from tinygrad_edu.serialization.atomic import replacing
from tinygrad_edu.serialization.container import Unreadable, pack, unpack
from tinygrad_edu.serialization.pickles import PastLimit
from tinygrad_edu.serialization.structure import Decoder, Encoder, NeedsPickle, as_tensor
from tinygrad_edu.serialization.torch_objects import read_trusted_file
from tinygrad_edu.serialization.torch_reader import is_pytorchs, read_torch_file
from tinygrad_edu.serialization.torch_writer import pack_for_pytorch

__all__ = ["load", "save"]

type File = str | os.PathLike[str] | IO[bytes]

# What Python and NumPy raise when a header or a structure is not laid out as it should be.
_MALFORMED = (ValueError, TypeError, LookupError, AttributeError, OverflowError, RuntimeError)


class SaveError(OSError, RuntimeError):
    """The disk refused a save. It is a RuntimeError too, since that is what PyTorch raises."""


class _Pickled(NamedTuple):
    """A value that only running the file's code can give."""

    because_of: str
    run: Callable[..., Any]  # takes the pickle module and its options


def save(
    obj: object,
    f: File,
    pickle_module: Any = pickle,
    pickle_protocol: int = 2,
    _use_new_zipfile_serialization: bool = True,
    _disable_byteorder_record: bool = False,
    *,
    format: Literal["safetensors", "torch"] = "safetensors",
) -> None:
    """Write a tensor, a state_dict or a nested checkpoint to a path or a binary file object.

    The file is in the safetensors format. If saving to a path fails or is killed, the old file
    stays whole. Anything but plain values, such as a whole module, makes `obj` a pickle, which
    loads only with ``weights_only=False``. With ``format="torch"`` the file is one for PyTorch's
    own `torch.load`.

    >>> import io
    >>> file = io.BytesIO()
    >>> tg.save({"epoch": 3, "w": tg.ones(2)}, file)
    >>> tg.load(io.BytesIO(file.getvalue()))
    {'epoch': 3, 'w': tensor([1., 1.])}
    """
    if not _use_new_zipfile_serialization or _disable_byteorder_record:
        raise NotImplementedError(
            "`save` has none of the options that choose among PyTorch's own formats. Leave them "
            'out, and pass `format="torch"` for a file that PyTorch opens.'
        )
    if format not in ("safetensors", "torch"):
        raise ValueError(f'`format` must be "safetensors" or "torch", not {format!r}.')
    _require_file(f, "write")
    data = (
        pack_for_pytorch(obj) if format == "torch" else _pack(obj, pickle_module, pickle_protocol)
    )
    if not isinstance(f, str | os.PathLike):
        return _write_all(data, f)
    try:
        with replacing(f) as file:
            file.write(data)
    except OSError as error:
        kept = " The old file is unchanged." if os.path.isfile(f) else ""
        message = f"Cannot save {os.fspath(f)}: {error.strerror or error}.{kept}"
        raise SaveError(error.errno, message) from None


def _pack(obj: object, pickle_module: Any, protocol: int) -> bytes:
    try:
        encoder = Encoder()
        structure, arrays = encoder.encode(obj), encoder.arrays
    except NeedsPickle as found:
        structure = ["pickle", str(found)]
        arrays = {"pickle": np.frombuffer(pickle_module.dumps(obj, protocol), np.uint8)}
    return pack(structure, arrays)


def _write_all(data: bytes, file: IO[bytes]) -> None:
    written = file.write(data)
    # A file opened with no buffer takes what fits, and reports a full disk only if asked again.
    while isinstance(file, io.RawIOBase) and written < len(data):
        written += file.write(memoryview(data)[written:])
    file.flush()


def load(
    f: File,
    map_location: Any = None,
    pickle_module: Any = None,
    *,
    weights_only: bool | None = None,
    mmap: bool | None = None,
    **pickle_load_args: Any,
) -> Any:
    """Read a file of `save`, of PyTorch's `torch.save` or of safetensors, by path or file object.

    No code from the file runs unless `weights_only` is False. Everything lands on the CPU.
    """
    _require_file(f, "read")
    if isinstance(map_location, dict):
        map_location = map_location.get("cpu")
    if not (map_location is None or callable(map_location) or device(map_location).type == "cpu"):
        raise RuntimeError(
            f"Cannot load onto {map_location}: tinygrad_edu runs on the CPU only. "
            'Pass `map_location="cpu"`.'
        )
    is_path = isinstance(f, str | os.PathLike)
    name = os.fspath(f) if isinstance(f, str | os.PathLike) else getattr(f, "name", None)
    name = name if isinstance(name, str) else "the file"
    is_trusted = weights_only is not None and not weights_only
    with open(name, "rb") if is_path else nullcontext(f) as file:
        value = _read_or_explain(file, name, is_trusted)  # type: ignore[arg-type]
    if not isinstance(value, _Pickled):
        return value
    if not is_trusted:
        raise pickle.UnpicklingError(
            f"Weights only load failed: {name} is a pickle, because it holds a "
            f"{value.because_of}, and loading a pickle can run any code. If you trust the file, "
            "pass `weights_only=False`. Better, save `model.state_dict()` and plain values."
        )
    try:
        return value.run(pickle_module or pickle, **pickle_load_args)
    except (Unreadable, BadZipFile) as error:
        raise RuntimeError(f"Cannot load {name}: {error}") from None


def _read_or_explain(file: IO[bytes], name: str, is_trusted: bool) -> Any:
    try:
        start = file.read(32)
        if is_pytorchs(start):
            return _read_pytorchs(start + file.read(), is_trusted)
        return _read_safetensors(start, file)
    except Unreadable as error:
        cause = str(error)
    except RecursionError:
        cause = "its header is nested too deep."
    except (BadZipFile, EOFError, zlib.error) as error:
        cause = f"it is damaged ({error})."
    except _MALFORMED as error:
        cause = (
            "it is damaged or cut short: its header makes no sense "
            f"({type(error).__name__}: {error!s:.200})."
        )
    raise RuntimeError(f"Cannot load {name}: {cause}")


def _read_pytorchs(data: bytes, is_trusted: bool) -> Any:
    try:
        return read_torch_file(data)
    except (NeedsPickle, PastLimit) as found:
        if isinstance(found, PastLimit) and not is_trusted:
            raise
        return _Pickled(str(found), partial(read_trusted_file, data))


def _read_safetensors(start: bytes, file: IO[bytes]) -> Any:
    arrays, is_ours, structure = unpack(start, file)
    if not is_ours:
        return {key: _foreign_tensor(key, array) for key, array in arrays.items()}
    match structure:
        case ["pickle", str(because_of)]:
            data = arrays["pickle"].tobytes()
            return _Pickled(because_of, lambda module, **options: module.loads(data, **options))
    return Decoder(arrays).decode(structure)


def _foreign_tensor(key: str, array: Any) -> Any:
    try:
        return as_tensor(array)
    except TypeError:
        raise Unreadable(f"{key!r} has the dtype {array.dtype}, which tensors here lack.") from None


def _require_file(f: object, method: str) -> None:
    if isinstance(f, io.TextIOBase):
        raise TypeError(f'This file is open as text. Open it with mode "{method[0]}b".')
    if not isinstance(f, str | os.PathLike) and not hasattr(f, method):
        order = " The order is `save(obj, path)`." if method == "write" else ""
        raise AttributeError(  # as in PyTorch
            f"Expected a path or a file object, but got {type(f).__name__}.{order}"
        )


explain_missing_names(__name__)
