"""Writing a file so that it is either the old one or the new one, never a part of either."""

import errno
import functools
import os
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

_DRAFT = ".tinygrad_edu.tmp"
_ABANDONED_AFTER = 600  # seconds; a newer draft may belong to a process that is still writing
_PAUSES = (0.01, 0.03, 0.1, 0.2, 0.4, 0.8, 1.5, 2.0)  # seconds


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """A new file that takes the place of `path` if the block ends well, and vanishes if not."""
    if os.path.exists(path) and not (os.path.isfile(path) or os.path.isdir(path)):
        with open(path, "wb") as device:  # a pipe or the null device must not be replaced
            yield device
        return
    target = Path(os.path.realpath(path))  # write through a link, as `open` does
    require_writable(target)
    _clear_abandoned_drafts(target.parent)
    # In the same folder, because only a rename within one disk is atomic.
    draft = target.with_name(f".{target.name[:40]}.{os.urandom(6).hex()}{_DRAFT}")
    try:
        with open(draft, "xb") as file:
            if target.exists():
                with suppress(OSError):  # some disks have no permissions to copy
                    shutil.copymode(target, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        _rename(draft, target)
    except BaseException:
        with suppress(OSError):
            draft.unlink()
        raise


def _rename(draft: Path, target: Path) -> None:
    """Windows refuses while a virus scanner or a backup program has either file open."""
    for pause in _PAUSES:
        with suppress(PermissionError):
            return os.replace(draft, target)
        time.sleep(pause)
    os.replace(draft, target)


def require_writable(path: str | os.PathLike[str]) -> None:
    """Raise what is known, before a byte is written, to stand in the way of `replacing`."""
    target = Path(os.path.realpath(path))
    if target.is_dir():
        raise IsADirectoryError(errno.EISDIR, "This is a folder, so name a file in it", str(path))
    if not target.parent.is_dir():
        raise FileNotFoundError(errno.ENOENT, "The folder does not exist", str(path))
    if not os.access(target.parent, os.W_OK):
        raise PermissionError(errno.EACCES, "The folder is read-only", str(path))
    if target.exists() and not os.access(target, os.W_OK):
        raise PermissionError(errno.EACCES, "The file is read-only", str(path))


@functools.cache  # once in a process, or filling a folder with n files would take n² steps
def _clear_abandoned_drafts(folder: Path) -> None:
    """A process that is killed cannot delete its draft, so a later one does."""
    for draft in folder.glob(f".*{_DRAFT}"):
        with suppress(OSError):
            if time.time() - draft.stat().st_mtime > _ABANDONED_AFTER:
                draft.unlink()
