"""Getting a data set's files, and saying what is wrong with them."""

import gzip
import hashlib
import os
import zlib
from collections.abc import Callable, Iterable, Sequence
from io import BufferedIOBase
from pathlib import Path

from tinygrad_edu.compat.download import FAILURES, fetch
from tinygrad_edu.core.messages.missing import explain_missing_names

MAX_FILE_BYTES = 2**28  # packed or unpacked; CIFAR-10's archive, the largest, is under 180 MiB
BAD_GZIP = (EOFError, gzip.BadGzipFile, zlib.error)

type Root = str | os.PathLike[str]


def check_integrity(fpath: Root, md5: str | None = None) -> bool:
    """Whether the file is there and, if `md5` is given, has that checksum."""
    if md5 is None or not os.path.isfile(fpath):
        return os.path.isfile(fpath)
    with open(fpath, "rb") as file:
        digest = hashlib.file_digest(file, lambda: hashlib.md5(usedforsecurity=False))
    return digest.hexdigest() == md5


def obtain(urls: Sequence[str], path: Path, md5: str | None, advice: str) -> None:
    """Download a file from the first of `urls` that has it, or else give the `advice`."""
    failures = ""
    for url in urls:
        try:
            return fetch(url, path, "md5", md5, MAX_FILE_BYTES)
        except FAILURES as error:
            failures += f"\n  {url}: {error}"
    raise RuntimeError(f"Could not download {path.name}:{failures}\nTo do it by hand, {advice}")


def download_url(
    url: str, root: Root, filename: Root | None = None, md5: str | None = None
) -> None:
    """Download a file into the folder `root`, unless it is there already."""
    path = Path(root, filename or os.path.basename(url)).expanduser()
    if not check_integrity(path, md5):
        obtain([url], path, md5, f"save it as {path.absolute()}")


def is_readable(read: Callable[[Path], object], path: Path) -> bool:
    """False for a file that is missing, or that another program left half written."""
    try:
        read(path)
    except FileNotFoundError, RuntimeError:
        return False
    return True


def read_at_most(file: BufferedIOBase, size: int) -> bytearray:
    """Read in pieces, so that memory goes only to the bytes that are really there."""
    data = bytearray()
    while chunk := file.read(min(size - len(data), 2**20)):
        data += chunk
    return data


def unreadable(path: Path, cause: object) -> RuntimeError:
    return RuntimeError(f"Cannot read {path}: {cause}. Delete it, and pass `download=True`.")


def not_found(advice: str) -> RuntimeError:
    return RuntimeError(f"Dataset not found. Pass `download=True`, or {advice}")


def where_to_put(names: Iterable[str], folder: Path, sources: Sequence[str]) -> str:
    """Instructions for fetching files by hand."""
    listed = "".join(f"\n  {name}" for name in names)
    return f"put these files, from {' or '.join(sources)}, in {folder.absolute()}:{listed}"


explain_missing_names(__name__)
