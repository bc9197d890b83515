"""Class labels, and the numbers of the outputs that stand for them."""

import unicodedata

import numpy as np

from tinygrad_edu.core.base import Array


def has_fractions(labels: Array) -> bool:
    return labels.dtype.kind == "f" and bool((labels != labels.round()).any())


def not_labels(values: Array, what: str) -> str:
    return (
        f"{what} holds values from {values.min():g} to {values.max():g} that are not class labels, "
        "but the loss is for classification. To predict numbers, use nn.MSELoss."
    )


def are_positions(labels: Array, outputs: int) -> bool:
    is_numeric = labels.dtype.kind in "iuf" or (labels.dtype.kind, outputs) == ("b", 2)
    return is_numeric and bool(((labels >= 0) & (labels < outputs)).all())


def classes_among(labels: Array, outputs: int, limit: str) -> Array:
    """The label that each output stands for."""
    if are_positions(labels, outputs):
        wide_enough = np.promote_types(labels.dtype, np.min_scalar_type(outputs - 1))
        return np.arange(outputs).astype(wide_enough if outputs > 127 else labels.dtype)
    classes = np.unique(labels)
    if classes.dtype.kind == "U":
        _refuse_two_spellings(classes, ignore_case=len(classes) > outputs)
    if len(classes) > outputs:
        raise ValueError(
            f"y has {len(classes)} classes ({some(classes)}), but the model {limit}. Give the "
            f"last layer {len(classes)} outputs, and use nn.CrossEntropyLoss."
        )
    if len(classes) < 2:
        raise ValueError(f"y has only one class ({some(classes)}), so there is nothing to learn.")
    return classes


def _refuse_two_spellings(classes: Array, ignore_case: bool) -> None:
    """Case may tell classes apart, as it does letters, so it is suspect only among too many."""
    seen: dict[str, str] = {}
    for label in classes.tolist():
        tidy = unicodedata.normalize("NFC", label.lower() if ignore_case else label).strip()
        if tidy and seen.setdefault(tidy, label) != label:
            raise ValueError(
                f"y has {len(classes)} classes, but {seen[tidy]!r} and {label!r} look like one "
                "class spelled in two ways. Tidy the labels:\n"
                f"    y = pd.Series(y).str.strip().str.normalize('NFC')"
                f"{'.str.lower()' if ignore_case else ''}"
            )


def numbers_of(labels: Array, classes: Array, what: str) -> Array:
    """Each label's position among the sorted `classes`."""
    comparable = (labels.dtype.kind in "US") == (classes.dtype.kind in "US")
    numbers = np.searchsorted(classes, labels) if comparable else np.zeros(labels.shape, np.intp)
    unknown = classes.take(numbers, mode="clip") != labels
    if unknown.any():
        raise ValueError(
            f"{what} has labels that the model has no output for: "
            f"{some(np.unique(labels[unknown]))}. Its classes are {some(classes)}."
        )
    return numbers.astype(np.int64)


def some(labels: Array) -> str:
    return ", ".join(map(repr, labels[:12].tolist())) + (", …" if len(labels) > 12 else "")
