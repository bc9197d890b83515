"""Saving and loading tensors, state_dicts and checkpoints. docs/saving.md gives the format."""

import io
import os
import pickle
from contextlib import nullcontext
from typing import IO, Any, NamedTuple

import numpy as np

from tinygrad_edu.core.values.devices import device
from tinygrad_edu.serialization.atomic import replacing
from tinygrad_edu.serialization.container import Unreadable, WrittenByPyTorch, pack, unpack
from tinygrad_edu.serialization.structure import Decoder, Encoder, NeedsPickle, as_tensor

__all__ = ["load", "save"]

type File = str | os.PathLike[str] | IO[bytes]

# What Python and NumPy raise when a header or a structure is not laid out as it should be.
_MALFORMED = (ValueError, TypeError, LookupError, AttributeError, OverflowError, RuntimeError)


class SaveError(OSError, RuntimeError):
    """The disk refused a save. It is a RuntimeError too, since that is what PyTorch raises."""


class _Pickled(NamedTuple):
    data: bytes
    because_of: str


def save(
    obj: object,
    f: File,
    pickle_module: Any = pickle,
    pickle_protocol: int = 2,
    _use_new_zipfile_serialization: bool = True,
    _disable_byteorder_record: bool = False,
) -> None:
    """Write a tensor, a state_dict or a nested checkpoint to a path or a binary file object.

    The file is in the safetensors format. If saving to a path fails or is killed, the old file
    stays whole. Anything but plain values, such as a whole module, makes `obj` a pickle, which
    loads only with ``weights_only=False``.

    >>> import io
    >>> file = io.BytesIO()
    >>> tg.save({"epoch": 3, "w": tg.ones(2)}, file)
    >>> tg.load(io.BytesIO(file.getvalue()))
    {'epoch': 3, 'w': tensor([1., 1.])}
    """
    if not _use_new_zipfile_serialization or _disable_byteorder_record:
        raise NotImplementedError(
            "`save` writes safetensors files, so it has none of the options that choose among "
            "PyTorch's own formats. Leave them out."
        )
    _require_file(f, "write")
    try:
        encoder = Encoder()
        structure, arrays = encoder.encode(obj), encoder.arrays
    except NeedsPickle as found:
        structure = ["pickle", str(found)]
        arrays = {"pickle": np.frombuffer(pickle_module.dumps(obj, pickle_protocol), np.uint8)}
    data = pack(structure, arrays)
    if not isinstance(f, str | os.PathLike):
        return _write_all(data, f)
    try:
        with replacing(f) as file:
            file.write(data)
    except OSError as error:
        kept = " The old file is unchanged." if os.path.isfile(f) else ""
        message = f"Cannot save {os.fspath(f)}: {error.strerror or error}.{kept}"
        raise SaveError(error.errno, message) from None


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
    """Read what `save` wrote, or any safetensors file, from a path or a binary file object.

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
    with open(name, "rb") if is_path else nullcontext(f) as file:
        value = _read(file, name)  # type: ignore[arg-type]
    if not isinstance(value, _Pickled):
        return value
    if weights_only is None or weights_only:
        raise pickle.UnpicklingError(
            f"Weights only load failed: {name} is a pickle, because it holds a "
            f"{value.because_of}, and loading a pickle can run any code. If you trust the file, "
            "pass `weights_only=False`. Better, save `model.state_dict()` and plain values."
        )
    return (pickle_module or pickle).loads(value.data, **pickle_load_args)


def _read(file: IO[bytes], name: str) -> Any:
    try:
        arrays, is_ours, structure = unpack(file)
        if not is_ours:
            return {key: _foreign_tensor(key, array) for key, array in arrays.items()}
        match structure:
            case ["pickle", str(because_of)]:
                return _Pickled(arrays["pickle"].tobytes(), because_of)
        return Decoder(arrays).decode(structure)
    except WrittenByPyTorch:
        cause = _how_to_convert(name)
    except Unreadable as error:
        cause = str(error)
    except RecursionError:
        cause = "its header is nested too deep."
    except _MALFORMED as error:
        cause = (
            f"it is damaged: its header makes no sense ({type(error).__name__}: {error!s:.200})."
        )
    raise RuntimeError(f"Cannot load {name}: {cause}")


def _foreign_tensor(key: str, array: Any) -> Any:
    try:
        return as_tensor(array)
    except TypeError:
        raise Unreadable(f"{key!r} has the dtype {array.dtype}, which tensors here lack.") from None


def _how_to_convert(name: str) -> str:
    old = name if os.path.isfile(name) else "model.pt"
    new = f"{old}.safetensors"
    return (
        "PyTorch's own `torch.save` wrote it, in a format that only PyTorch reads. Convert it "
        "in a Python that has the real PyTorch, and load the new file:\n"
        f"    import torch, tinygrad_edu as tg; tg.save(torch.load({old!r}, 'cpu'), {new!r})"
    )


def _require_file(f: object, method: str) -> None:
    if isinstance(f, io.TextIOBase):
        raise TypeError(f'This file is open as text. Open it with mode "{method[0]}b".')
    if not isinstance(f, str | os.PathLike) and not hasattr(f, method):
        order = " The order is `save(obj, path)`." if method == "write" else ""
        raise AttributeError(  # as in PyTorch
            f"Expected a path or a file object, but got {type(f).__name__}.{order}"
        )
