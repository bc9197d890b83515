"""The file: safetensors, with our record of the structure under one key of its metadata.

A safetensors file is the length of a header in 8 bytes, that header in JSON, and the arrays.
"""

import json
import zlib
from typing import IO, Any, NamedTuple

import numpy as np
import safetensors
import safetensors.numpy

from tinygrad_edu.core.base import Array

FORMAT = 1
MAX_HEADER_BYTES = 100_000_000  # the limit of safetensors itself

_KEY = "tinygrad_edu"  # only one, since safetensors writes several in no fixed order
_RECORD_START = '{"tinygrad_edu_format":'

DTYPES = {"BOOL": np.dtype(bool)} | {
    f"{kind.upper()}{8 * size}": np.dtype(f"<{kind}{size}")
    for kind in "fiu"
    for size in (1, 2, 4, 8)
    if (kind, size) != ("f", 1)
}


class Unreadable(Exception):
    """Why a file cannot be loaded, worded to follow "Cannot load model.pt:"."""


class Contents(NamedTuple):
    arrays: dict[str, Array]
    is_ours: bool
    structure: Any = None


def pack(structure: Any, arrays: dict[str, Array]) -> bytes:
    """The bytes of a file. The same input always gives the same ones."""
    # safetensors copies an array's memory as it lies, whatever the strides say.
    arrays = {name: np.asarray(array, order="C") for name, array in arrays.items()}
    crc32 = _checksum(structure, arrays)
    record = _as_json({"tinygrad_edu_format": FORMAT, "crc32": crc32, "structure": structure})
    try:
        if len(record) <= MAX_HEADER_BYTES:
            data = safetensors.numpy.save(arrays, {_KEY: record})
            if int.from_bytes(data[:8], "little") <= MAX_HEADER_BYTES:
                return data
    except safetensors.SafetensorError as error:
        if "too large" not in str(error):
            raise
    raise ValueError(
        f"The names and plain values to save take more than {MAX_HEADER_BYTES:,} bytes, which is "
        "the limit. Turn long lists of numbers into tensors: those have none."
    )


def unpack(start: bytes, file: IO[bytes]) -> Contents:
    """Read and check a file whose `start` is read. One of other software has no structure."""
    start, header = _read_header(start, file)
    record = _our_record(header.pop("__metadata__", None) or {})
    arrays = _read_arrays(start, header, file)
    if record is None:
        return Contents(arrays, is_ours=False)
    if record.get("crc32") != _checksum(record.get("structure"), arrays):
        raise Unreadable("it is damaged: its contents do not match their checksum.")
    return Contents(arrays, is_ours=True, structure=record["structure"])


def _read_header(start: bytes, file: IO[bytes]) -> tuple[bytes, dict[str, Any]]:
    if len(start) < 9:
        raise Unreadable(f"it is cut short, at {len(start)} bytes." if start else "it is empty.")
    if start[8:9] != b"{":
        raise _other_kind_of_file(start + file.read(1024))
    size = int.from_bytes(start[:8], "little")
    if not 2 <= size <= MAX_HEADER_BYTES:
        raise Unreadable(
            f"it is damaged: its header claims {size:,} bytes, where the least is 2 and the limit "
            f"is {MAX_HEADER_BYTES:,}."
        )
    start += file.read(max(0, 8 + size - len(start)))
    if len(start) < 8 + size:
        raise Unreadable(f"it is cut short: it ends inside its header, at {len(start):,} bytes.")
    return start, json.loads(start[8 : 8 + size].decode())


def _other_kind_of_file(start: bytes) -> Unreadable:
    if start[257:262] == b"ustar":
        return Unreadable(
            "it is a tar archive. Unpack it if a saved file is inside. If PyTorch 0.1 wrote it, "
            "load and save it again in PyTorch."
        )
    return Unreadable(
        f"it is not a file that `save`, PyTorch or safetensors wrote, or its start is damaged. It "
        f"begins with {start[:40]!r}."
    )


def _our_record(metadata: dict[str, str]) -> dict[str, Any] | None:
    for key, text in metadata.items():
        # Either mark will do, so that damage to one cannot pass the file off as somebody else's.
        if key == _KEY or text.startswith(_RECORD_START):
            record: dict[str, Any] = json.loads(text)
            version = record["tinygrad_edu_format"]
            if version > FORMAT:
                raise Unreadable(
                    f"it is in format {version}, and this tinygrad_edu reads formats up to "
                    f"{FORMAT}. A newer release wrote it: upgrade tinygrad_edu."
                )
            if version != FORMAT:
                raise Unreadable(f"it is damaged: there is no format {version}.")
            return record
    return None


def _read_arrays(start: bytes, header: dict[str, Any], file: IO[bytes]) -> dict[str, Array]:
    data = start + file.read()
    claimed = 8 + int.from_bytes(start[:8], "little")
    claimed += max((entry["data_offsets"][1] for entry in header.values()), default=0)
    if len(data) < claimed:
        raise Unreadable(f"it is cut short: it has {len(data):,} of its {claimed:,} bytes.")
    try:
        entries = dict(safetensors.deserialize(data))  # type: ignore[no-untyped-call]
    except safetensors.SafetensorError as error:
        raise Unreadable(f"it is damaged ({error}).") from None
    return {name: _as_array(name, entries[name]) for name in header}


def _as_array(name: str, entry: dict[str, Any]) -> Array:
    if entry["dtype"] == "BF16":
        flat = widen_bfloat16(np.frombuffer(entry["data"], "<u2"))
    elif entry["dtype"] in DTYPES:
        flat = np.frombuffer(entry["data"], DTYPES[entry["dtype"]])
    else:
        raise Unreadable(f"{name!r} has the dtype {entry['dtype']}, which tinygrad_edu lacks.")
    return flat.reshape(entry["shape"])


def widen_bfloat16(bits: Array) -> Array:
    """NumPy has no bfloat16, but one is just the upper half of a float32."""
    return (bits.astype(np.uint32) << 16).view(np.float32)


def _checksum(structure: Any, arrays: dict[str, Array]) -> int:
    crc32 = zlib.crc32(_as_json(structure).encode())
    for name, array in sorted(arrays.items()):
        crc32 = zlib.crc32(_as_json([name, array.dtype.str, array.shape]).encode(), crc32)
        crc32 = zlib.crc32(array.data, crc32)
    return crc32


def _as_json(value: Any) -> str:
    return json.dumps(value, separators=(",", ":"))
