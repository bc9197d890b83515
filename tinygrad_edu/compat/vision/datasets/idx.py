"""MNIST's IDX format: 0, 0, the type, the number of dimensions, their sizes, and the data."""

import gzip
import math
from io import BufferedIOBase
from pathlib import Path

import numpy as np

from tinygrad_edu.compat.vision.datasets.utils import (
    BAD_GZIP,
    MAX_FILE_BYTES,
    read_at_most,
    unreadable,
)
from tinygrad_edu.core.base import Array

_UNSIGNED_BYTES = 8


def read_idx(path: Path, ndim: int) -> Array:
    """The array of bytes in an IDX file, gzipped or not."""
    with open(path, "rb") as file:
        try:
            # Not by its name: a browser may unpack a file and leave the name as it was.
            is_packed = file.peek(2).startswith(b"\x1f\x8b")
            return _read(gzip.GzipFile(fileobj=file) if is_packed else file, ndim)
        except (ValueError, *BAD_GZIP) as error:
            raise unreadable(path, error) from None


def _read(file: BufferedIOBase, ndim: int) -> Array:
    header = file.read(4 + 4 * ndim)
    if len(header) < 4 + 4 * ndim:
        raise ValueError(f"it is cut short, at {len(header)} bytes")
    if header[:4] != bytes([0, 0, _UNSIGNED_BYTES, ndim]):
        raise ValueError(f"it is no IDX file of bytes in {ndim} dimensions: it begins {header!r}")
    shape = np.frombuffer(header[4:], ">u4").tolist()
    size = math.prod(shape)
    if max(size, *shape) > MAX_FILE_BYTES:
        raise ValueError(f"it claims the shape {shape}, past the limit of {MAX_FILE_BYTES:,} bytes")
    data = read_at_most(file, size + 1)
    if len(data) < size:
        raise ValueError(f"it is cut short: it has {len(data):,} of its {size:,} bytes of data")
    if len(data) > size:
        raise ValueError(f"it has more than the {size:,} bytes of data that it claims")
    return np.frombuffer(data, np.uint8).reshape(shape)
