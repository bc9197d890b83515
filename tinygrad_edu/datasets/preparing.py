"""The two steps that nearly every data set needs before training."""

from typing import Any, overload

import numpy as np

from tinygrad_edu.core.base import Array, raw


def split_rows(count: int, held_out: int, labels: Array | None, seed: int) -> tuple[Array, Array]:
    """Row numbers in two random groups. Given `labels`, each class gives its share of them."""
    rows = np.random.default_rng(seed).permutation(count)
    if labels is not None:
        rank, size = ranks_in_class(labels[rows])
        share = size * held_out / max(np.count_nonzero(size > 1), 1)
        excess = rank + 1 - share  # how far past its share a class would be with this row
        # Where a share has to be rounded, a class that would otherwise give no row comes first.
        excess[(rank == 0) & (excess > 0)] /= count**2
        excess[rank == size - 1] = np.inf  # no class gives its last row
        rows = rows[np.argsort(excess, kind="stable")]
    return np.sort(rows[held_out:]), np.sort(rows[:held_out])


def ranks_in_class(labels: Array) -> tuple[Array, Array]:
    """For each row: how many rows of its class come before it, and how many that class has."""
    _, classes, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    rank = np.empty(len(labels))
    rank[np.argsort(classes, kind="stable")] = np.concatenate([np.arange(n) for n in sizes])
    return rank, sizes[classes]


def train_test_split(
    X: Any, y: Any, test_size: float = 0.25, *, stratify: Any = False, seed: int = 0
) -> tuple[Any, Any, Any, Any]:
    """``X_train, X_test, y_train, y_test``. With `stratify`, both parts get each class's share.

    `stratify` is True, for the classes of `y`, or a label for each row, as in scikit-learn.

    >>> [len(part) for part in tg.datasets.train_test_split(*tg.datasets.iris(), 0.2)]
    [120, 30, 120, 30]
    """
    if len(X) != len(y):
        raise ValueError(f"X has {len(X)} rows, but y has {len(y)}.")
    held_out = round(len(X) * test_size)
    if not 0 < held_out < len(X):
        raise ValueError(
            f"test_size={test_size} leaves one part of {len(X)} rows empty. It is the share of "
            "the rows to hold out, between 0 and 1."
        )
    if np.ndim(stratify) == 0:
        stratify = y if stratify else None
    labels = None if stratify is None else _one_label_a_row(stratify, len(X))
    train, test = split_rows(len(X), held_out, labels, seed)
    return _rows(X, train), _rows(X, test), _rows(y, train), _rows(y, test)


def _one_label_a_row(labels: Any, count: int) -> Array:
    array = np.asarray(raw(labels))
    if len(array) != count:
        raise ValueError(f"X has {count} rows, but stratify has {len(array)}.")
    # As text, blanks can be sorted among the labels. Equal one-hot rows get the same number.
    comparable = array.astype(str) if array.dtype == object else array
    return np.unique(comparable, axis=0, return_inverse=True)[1].ravel()


def _rows(data: Any, rows: Array) -> Any:
    if isinstance(data, list | tuple):
        return [data[row] for row in rows]
    return getattr(data, "iloc", data)[rows]


def mean_and_spread(X: Any) -> tuple[Array, Array]:
    """Each column's mean and standard deviation, without its blanks. A constant one gets 1."""
    values = np.asarray(X, np.float64)
    known = np.where(np.isfinite(values), values, np.nan)
    low, high = np.nanmin(known, 0), np.nanmax(known, 0)
    varies = high - low > 1e-14 * np.abs(high)  # less is rounding, as between 0.1 + 0.2 and 0.3
    return np.nanmean(known, 0), np.where(varies, np.nanstd(known, 0), 1)


@overload
def standardize(train: Any, /) -> Array: ...
@overload
def standardize(train: Any, other: Any, /, *others: Any) -> tuple[Array, ...]: ...
def standardize(train: Any, /, *others: Any) -> Array | tuple[Array, ...]:
    """Scale each array by the column means and spreads of `train`, so that no test row leaks in.

    One array gives one back, and several give a tuple. The columns of frames are matched by name,
    and a blank stays a blank.

    >>> tg.datasets.standardize([1.0, 3.0]).tolist()
    [-1.0, 1.0]
    >>> train, test = tg.datasets.standardize([[1.0], [3.0]], [[4.0]])
    >>> train.tolist(), test.tolist()
    ([[-1.0], [1.0]], [[2.0]])
    """
    arrays = [_as_floats(X, like=train) for X in (train, *others)]
    mean, spread = mean_and_spread(arrays[0])
    for array in arrays:  # a lone column would be stretched to fit the means
        if mean.size > 1 and array.shape[-mean.ndim :] != mean.shape:
            raise ValueError(
                f"The training data has shape {list(arrays[0].shape)}, so an array of shape "
                f"{list(array.shape)} does not have its columns."
            )
    scaled = tuple(((array - mean) / spread).astype(np.float32) for array in arrays)
    return scaled if others else scaled[0]


def _as_floats(X: Any, like: Any) -> Array:
    if not hasattr(X, "columns"):
        if (array := np.asarray(raw(X))).dtype.kind in "mM":
            return np.where(np.isnat(array), np.nan, array.astype(np.float64))
        return np.asarray(raw(X), np.float64)
    if hasattr(like, "columns") and list(X.columns) != list(like.columns):
        X = X[list(like.columns)]
    try:
        return np.asarray(X.astype(np.float64))
    except (TypeError, ValueError) as error:
        text = [name for name, dtype in X.dtypes.items() if dtype.kind not in "biuf"]
        raise ValueError(
            f"Only numbers can be scaled, but see the columns {text} ({error}). Encode "
            "categories first, with `pd.get_dummies`, or convert numbers with `pd.to_numeric`."
        ) from None
