"""The two steps that nearly every data set needs before training."""

from __future__ import annotations

from typing import Any

import numpy as np

from tinygrad_edu.core.base import Array


def split_rows(count: int, held_out: int, labels: Array | None, seed: int) -> tuple[Array, Array]:
    """Row numbers in two random groups. Given `labels`, each class is shared out in proportion."""
    rows = np.random.default_rng(seed).permutation(count)
    if labels is not None:
        _, classes, sizes = np.unique(labels[rows], return_inverse=True, return_counts=True)
        rank = np.empty(count)  # each row's place within its class
        rank[np.argsort(classes, kind="stable")] = np.concatenate([np.arange(n) for n in sizes])
        turn = (rank + 0.5) / sizes[classes]
        turn[rank == 0] = 0  # even a rare class gives up one row,
        turn[rank == sizes[classes] - 1] = 1  # but never its last
        rows = rows[np.argsort(turn, kind="stable")]
    return np.sort(rows[held_out:]), np.sort(rows[:held_out])


def train_test_split(
    X: Any, y: Any, test_size: float = 0.25, *, stratify: bool = False, seed: int = 0
) -> tuple[Any, Any, Any, Any]:
    """``X_train, X_test, y_train, y_test``. With `stratify`, both parts get each class's share.

    >>> [len(part) for part in tg.datasets.train_test_split(*tg.datasets.iris(), 0.2)]
    [120, 30, 120, 30]
    """
    if len(X) != len(y):
        raise ValueError(f"X has {len(X)} rows, but y has {len(y)}.")
    held_out = round(len(X) * test_size)
    if not 0 < held_out < len(X):
        raise ValueError(f"test_size={test_size} leaves one part of {len(X)} rows empty.")
    train, test = split_rows(len(X), held_out, np.ravel(y) if stratify else None, seed)
    return _rows(X, train), _rows(X, test), _rows(y, train), _rows(y, test)


def _rows(data: Any, rows: Array) -> Any:
    if isinstance(data, list | tuple):
        return [data[row] for row in rows]
    return getattr(data, "iloc", data)[rows]


def mean_and_spread(X: Any) -> tuple[Array, Array]:
    """Each column's mean and standard deviation. A constant column gets a spread of 1."""
    values = np.asarray(X, np.float64)
    return values.mean(0), np.where(np.ptp(values, 0) > 0, values.std(0), 1)


def standardize(train: Any, *others: Any) -> tuple[Array, ...]:
    """Scale each array by the column means and spreads of `train`, so that no test row leaks in.

    >>> train, test = tg.datasets.standardize([[1.0], [3.0]], [[4.0]])
    >>> train.tolist(), test.tolist()
    ([[-1.0], [1.0]], [[2.0]])
    """
    mean, spread = mean_and_spread(train)
    return tuple(
        ((np.asarray(X, np.float64) - mean) / spread).astype(np.float32) for X in (train, *others)
    )
