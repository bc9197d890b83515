"""Scores for predictions. Each is called as ``f(y_true, y_pred)``, as in scikit-learn."""

from typing import Any, Literal

import numpy as np

from tinygrad_edu.core.base import Array, raw

__all__ = [
    "accuracy",
    "confusion_matrix",
    "error_rate",
    "f1",
    "mae",
    "mse",
    "precision",
    "r2",
    "recall",
]

type Average = Literal["auto", "binary", "macro", "micro", "weighted"] | None


def accuracy(y_true: Any, y_pred: Any) -> float:
    """The share of labels that are right. A row of 0s and 1s counts if all of it is right.

    >>> tg.metrics.accuracy(["cat", "dog", "dog", "dog"], ["cat", "cat", "dog", "dog"])
    0.75
    """
    truth, guess = _label_pair(y_true, y_pred)
    right = truth == guess
    return float(np.mean(right.all(1) if truth.ndim == 2 else right))


def error_rate(y_true: Any, y_pred: Any) -> float:
    """The share of labels that are wrong."""
    return 1 - accuracy(y_true, y_pred)


def confusion_matrix(y_true: Any, y_pred: Any, labels: Any = None) -> Array:
    """Counts, with a row for each true class and a column for each predicted one.

    The classes come in sorted order, or in that of `labels`.

    >>> tg.metrics.confusion_matrix([0, 1, 1], [0, 0, 1]).tolist()
    [[1, 0], [1, 1]]
    """
    truth, guess = _label_pair(y_true, y_pred)
    if truth.ndim == 2:
        raise ValueError("A confusion matrix needs one label a row. For one-hot rows, `argmax(1)`.")
    classes, truth, guess = _numbered(truth, guess)
    size = len(classes) + 1  # the extra row and column are for a label that never occurs
    counts = np.bincount(truth * size + guess, minlength=size * size).reshape(size, size)
    wanted = classes if labels is None else np.asarray(labels).tolist()
    if not set(wanted).intersection(classes):
        raise ValueError(f"labels is {wanted}, but the labels that occur are {classes}.")
    order = [classes.index(label) if label in classes else -1 for label in wanted]
    return counts[np.ix_(order, order)]


def precision(y_true: Any, y_pred: Any, *, average: Average = "auto", pos_label: Any = None) -> Any:
    """Of the rows predicted to be in a class, the share that are in it. With none, it is 0.

    Args:
        average: "binary" scores the class `pos_label`. "macro" is the mean over the classes,
            "weighted" weighs them by size, "micro" pools their counts, and None gives each one's
            score. "auto" is "binary" for labels that are 0 and 1 or with a `pos_label`, "macro"
            for more than two classes, and an error where it cannot tell which class is meant.
        pos_label: the class that counts as positive.
    """
    return _hit_rate(y_true, y_pred, average, pos_label, share_of_actual=0)


def recall(y_true: Any, y_pred: Any, *, average: Average = "auto", pos_label: Any = None) -> Any:
    """Of the rows in a class, the share that were found. The options are `precision`'s."""
    return _hit_rate(y_true, y_pred, average, pos_label, share_of_actual=1)


def f1(y_true: Any, y_pred: Any, *, average: Average = "auto", pos_label: Any = None) -> Any:
    """The harmonic mean of precision and recall. The options are `precision`'s."""
    return _hit_rate(y_true, y_pred, average, pos_label, share_of_actual=0.5)


def mse(y_true: Any, y_pred: Any) -> float:
    """The mean squared error."""
    truth, guess = _pair(y_true, y_pred, np.float64)
    return float(np.mean((truth - guess) ** 2))


def mae(y_true: Any, y_pred: Any) -> float:
    """The mean absolute error."""
    truth, guess = _pair(y_true, y_pred, np.float64)
    return float(np.mean(np.abs(truth - guess)))


def r2(y_true: Any, y_pred: Any) -> float:
    """The share of the variance that is explained: 1 is perfect, and 0 is as good as the mean."""
    truth, guess = _pair(y_true, y_pred, np.float64)
    error, variance = np.mean((truth - guess) ** 2, 0), truth.var(0)
    with np.errstate(all="ignore"):
        return float(np.mean(np.where(variance > 0, 1 - error / variance, error == 0)))


def _hit_rate(
    y_true: Any, y_pred: Any, average: Average, pos_label: Any, share_of_actual: float
) -> Any:
    """Hits, divided by a blend of how often a class occurs and how often it is predicted."""
    truth, guess = _label_pair(y_true, y_pred)
    if truth.ndim == 2:  # each column is a class, and a row may be in several
        classes = list(range(truth.shape[1]))
        hits, actual, predicted = (marks.sum(0) for marks in (truth * guess, truth, guess))
    else:
        classes, truth, guess = _numbered(truth, guess)
        groups = (truth[truth == guess], truth, guess)
        hits, actual, predicted = (np.bincount(rows, minlength=len(classes)) for rows in groups)
    chances = share_of_actual * actual + (1 - share_of_actual) * predicted
    each = hits / np.where(chances > 0, chances, 1)
    if average == "auto":
        is_many = len(classes) > 2 or truth.ndim == 2
        average = "macro" if is_many and pos_label is None else "binary"
    if average == "binary":
        positive = _positive_class(classes, pos_label)
        return float(each[classes.index(positive)]) if positive in classes else 0.0
    if average is None:
        return each
    if average not in ("macro", "micro", "weighted"):
        raise ValueError(f"average is binary, macro, micro, weighted or None, not {average!r}.")
    weights = {"macro": None, "micro": chances, "weighted": actual}[average]
    return float(np.average(each, weights=weights)) if hits.any() else 0.0


def _positive_class(classes: list[Any], pos_label: Any) -> Any:
    if pos_label is None and len(classes) > 2:
        raise ValueError(f"There are {len(classes)} classes. Pass a pos_label, or average='macro'.")
    positive = 1 if pos_label is None else pos_label
    is_text = isinstance(classes[0], str)
    if positive not in classes and (len(classes) > 1 or is_text != isinstance(positive, str)):
        raise ValueError(
            f"{positive!r} is not among the labels {classes}. Say which class is the positive "
            f"one, as with pos_label={classes[-1]!r}, or pass average='macro'. For a Trainer, "
            f"write `functools.partial(metric, pos_label={classes[-1]!r})`."
        )
    return positive


def _numbered(truth: Array, guess: Array) -> tuple[list[Any], Array, Array]:
    """The sorted classes, and both sets of labels as positions among them."""
    classes, numbers = np.unique(np.concatenate([truth, guess], axis=None), return_inverse=True)
    return classes.tolist(), numbers[: truth.size], numbers[truth.size :]


def _label_pair(y_true: Any, y_pred: Any) -> tuple[Array, Array]:
    truth, guess = map(_one_kind, _pair(y_true, y_pred), ("y_true", "y_pred"), strict=False)
    for name, labels in (("y_true", truth), ("y_pred", guess)):
        if labels.ndim == 2 and not np.isin(labels, (0, 1)).all():
            raise ValueError(
                f"{name} has several values in a row, so they must be 0 or 1, with a column for "
                "each class. Take `argmax(1)` of scores, or `ravel()` to score each label alone."
            )
        if labels.dtype.kind == "f" and (labels != labels.round()).any():
            raise ValueError(
                f"{name} must hold class labels, but has {labels[labels != labels.round()][0]}. "
                "Turn scores into labels first, with `argmax` or a threshold."
            )
    if isinstance(truth.flat[0], str) != isinstance(guess.flat[0], str):
        raise ValueError("One of y_true and y_pred is text and the other is numbers.")
    return truth, guess


def _one_kind(labels: Array, name: str) -> Array:
    """pandas hands over Python objects, among which a blank would pass for a wrong label."""
    if labels.dtype != object:
        return labels
    kinds = {isinstance(label, str) for label in labels.flat}
    if len(kinds) > 1 or any(label is None for label in labels.flat):
        raise ValueError(f"{name} has blanks, or mixes text and numbers.")
    return np.array(labels.tolist())


def _pair(y_true: Any, y_pred: Any, dtype: Any = None) -> tuple[Array, Array]:
    """Two arrays of one shape. A column counts as a flat list, so nothing broadcasts."""
    arrays = [np.atleast_1d(np.asarray(raw(y), dtype)) for y in (y_true, y_pred)]
    truth, guess = (y[:, 0] if y.shape[1:] == (1,) else y for y in arrays)
    if truth.shape != guess.shape:
        hint = " To turn scores into labels, use `argmax(1)`." if guess.ndim > truth.ndim else ""
        raise ValueError(
            f"y_true has shape {list(truth.shape)}, but y_pred has {list(guess.shape)}.{hint}"
        )
    if not truth.size:
        raise ValueError("There is nothing to score: y_true is empty.")
    return truth, guess
