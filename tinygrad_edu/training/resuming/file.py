"""The checkpoint's file: who may use it, and how a long history is kept in it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from tinygrad_edu import serialization
from tinygrad_edu.core.base import Array
from tinygrad_edu.serialization.atomic import require_writable
from tinygrad_edu.training.history import History

FORMAT = 2


@contextmanager
def opened(path: Any, resume: bool, is_own: bool) -> Iterator[dict[str, Any] | None]:
    """Keep the file to this run for the block, and give the state to resume from, if any."""
    if path is None:
        if resume:
            raise ValueError("resume=True needs a file: pass checkpoint=... to the Trainer.")
        yield None
        return
    from filelock import FileLock, Timeout

    require_writable(path)
    target = Path(os.path.realpath(path))
    lock = FileLock(target.with_name(f".{target.name[:200]}.lock"), timeout=0)
    try:
        lock.acquire()  # the system lets go of it if the process is killed
    except Timeout:
        raise BlockingIOError(
            f"The checkpoint {path} is in use by another run. Wait for that run to end, or give "
            "this one a file of its own."
        ) from None
    try:
        if not resume and not is_own and target.exists():
            raise FileExistsError(
                f"The checkpoint {path} exists, and a new run would overwrite it. Pass "
                "resume=True to go on from it, or delete it to start afresh."
            )
        yield _load(path) if resume and target.exists() else None
    finally:
        lock.release()


def _load(path: Any) -> dict[str, Any]:
    state: dict[str, Any] = serialization.load(path)
    version = state.get("trainer_format") if isinstance(state, dict) else None
    if version is None:
        raise ValueError(f"{path} is not a checkpoint that a Trainer wrote.")
    if version not in range(1, FORMAT + 1):
        raise ValueError(f"{path} is of format {version}. Upgrade tinygrad_edu to read it.")
    return state


class Curves:
    """A history's lists as arrays. Written item by item, each save would be slower."""

    def __init__(self) -> None:
        self.arrays: dict[Any, Array] = {}

    def packed(self, value: Any, key: Any = None) -> Any:
        if isinstance(value, dict):
            return {name: self.packed(item, (key, name)) for name, item in value.items()}
        if not isinstance(value, list) or not value:
            return value
        known = self.arrays.get(key, ())[: len(value) - 1]
        try:
            new = np.array(value[len(known) :])
            self.arrays[key] = np.concatenate([known, new]) if len(known) else new
        except ValueError:  # a metric whose shape varies
            return value
        return self.arrays[key]


def history_from(packed: dict[str, Any], epochs: int | None = None) -> History:
    """The history, or its first so many epochs."""

    def unpacked(value: Any) -> Any:
        if isinstance(value, dict):
            return {name: unpacked(item) for name, item in value.items()}
        if isinstance(value, np.ndarray):
            value = value.tolist() if value.ndim == 1 else list(value)
        return value[:epochs] if isinstance(value, list) else value

    history = History()
    vars(history).update(unpacked(packed))  # a callback may have added attributes of its own
    return history
