"""What a model's outputs mean, and how targets are put to its loss. The loss decides."""

import functools
import unicodedata
from collections.abc import Callable
from typing import Any

import numpy as np

from tinygrad_edu._tensor import Tensor
from tinygrad_edu.core.base import Array
from tinygrad_edu.core.values.shapes import squeezed
from tinygrad_edu.training.data import tables

type Loss = Callable[[Tensor, Tensor], Tensor]

_KINDS = {
    "classes": ("CrossEntropyLoss", "cross_entropy", "NLLLoss", "nll_loss"),
    "logit": ("BCEWithLogitsLoss", "binary_cross_entropy_with_logits"),
    "probability": ("BCELoss", "binary_cross_entropy"),
    "values": ("MSELoss", "L1Loss", "HuberLoss", "SmoothL1Loss", "mse_loss", "l1_loss"),
}


class Task:
    """Regression: the outputs are the predictions. The other tasks build on this one."""

    classes: Array | None = None

    def __init__(self, output: Array, y: Any) -> None:
        self.dtype, self.row_shape = output.dtype, output.shape[1:]
        given = () if y is None else tables.as_array(y, "y").shape[1:]
        self.is_flat = self.row_shape in ((), (1,)) and given == ()
        self.names = tables.column_names(y)

    def encode(self, y: Any, what: str = "y") -> Array:
        """The targets as the loss takes them."""
        return self._shaped(tables.as_numbers(self._in_order(y), what, self.dtype), what)

    def truth(self, targets: Array) -> Array:
        """Encoded targets, turned back into what the user gave."""
        return (
            targets.reshape(-1)
            if self.is_flat
            else targets.reshape(len(targets), *self.row_shape or (1,))
        )

    def predictions(self, output: Tensor) -> Array:
        return self.truth(output._array)

    def probabilities(self, output: Tensor) -> Array:
        raise TypeError("Only a model trained with a classification loss gives probabilities.")

    def usual_loss(self, targets: Array) -> float:
        """About what a model that has learned nothing would lose. Its outputs are near ±1."""
        return max(float(np.mean(np.square(targets, dtype=np.float64))), 1.0)

    def require_every_class(self) -> None:
        """For a model that was trained elsewhere, only a full set of labels names its outputs."""

    def _in_order(self, y: Any) -> Any:
        """A frame of the first fit's target columns, in their first order."""
        names = tables.column_names(y)
        if self.names and names and set(names) == set(self.names):
            return tables.in_order(y, self.names, "y")
        return y

    def _shaped(self, targets: Array, what: str) -> Array:
        """Give the targets the outputs' shape, so that [n] never broadcasts against [n, 1]."""
        if squeezed(targets.shape[1:]) != squeezed(self.row_shape):
            raise ValueError(
                f"For each row the model gives {list(self.row_shape)} values, but {what} has "
                f"{list(targets.shape[1:]) or 'one'}. This loss needs one target for each output. "
                "For class labels with an output for each class, use nn.CrossEntropyLoss."
            )
        return targets.reshape(len(targets), *self.row_shape)


class TwoClasses(Task):
    """Each output is the logit, or the probability, of the second of two classes."""

    def __init__(self, output: Array, y: Any, from_logits: bool) -> None:
        super().__init__(output, y)
        self.from_logits, self.is_flat = from_logits, self.row_shape in ((), (1,))
        labels = np.arange(2) if y is None else tables.as_labels(y, "y")
        if not _has_fractions(labels):  # fractions are probabilities, and are used as they are
            self.classes = _classes_among(labels, 2, "has a single output, which tells 2 apart")

    def encode(self, y: Any, what: str = "y") -> Array:
        if self.classes is not None:
            numbers = _number(tables.as_labels(self._in_order(y), what), self.classes, what)
            return self._shaped(numbers.astype(self.dtype), what)
        targets = super().encode(y, what)
        if targets.min() < 0 or targets.max() > 1:
            raise ValueError(_not_labels(targets, what))
        return targets

    def truth(self, targets: Array) -> Array:
        values = super().truth(targets)
        return values if self.classes is None else self.classes[(values > 0.5).astype(np.intp)]

    def predictions(self, output: Tensor) -> Array:
        return self.truth(self._chance(output))

    def probabilities(self, output: Tensor) -> Array:
        chance = self._chance(output)
        return np.column_stack([1 - chance, chance]) if self.is_flat else chance

    def _chance(self, output: Tensor) -> Array:
        return (output.sigmoid() if self.from_logits else output)._array


class ManyClasses(Task):
    """Axis 1 of the output has a score for each class."""

    classes: Array

    def __init__(self, output: Array, y: Any, ignored: int | None) -> None:
        super().__init__(output, y)
        if output.ndim < 2 or output.shape[1] < 2:
            raise ValueError(
                "This loss needs an output for each class, but the model has only one. Give it "
                "more outputs, or for two classes use nn.BCEWithLogitsLoss."
            )
        outputs, self.ignored = output.shape[1], ignored
        labels = None if y is None else tables.as_labels(y, "y")
        if labels is None or labels.shape[1:] == self.row_shape:
            labels = np.arange(outputs)
        if _has_fractions(labels):
            raise ValueError(_not_labels(labels, "y"))
        counted = labels[labels != ignored]
        if not _are_positions(counted, outputs):
            counted, self.ignored = labels, None  # -100 is then a label like any other
        self.classes = _classes_among(counted, outputs, f"has only {outputs} outputs")
        if self.ignored is None and ignored in range(outputs):
            raise ValueError(
                f"The labels {_some(self.classes)} would be numbered from 0, and then "
                f"ignore_index={ignored} may drop the wrong class. Number them yourself, from 0 "
                f"to {outputs - 1}."
            )

    def encode(self, y: Any, what: str = "y") -> Array:
        labels = tables.as_labels(y, what)
        if labels.shape[1:] == self.row_shape:  # one-hot rows, or a probability for each class
            shares = super().encode(y, what)
            if shares.min() < 0 or not np.allclose(shares.sum(1), 1, atol=0.02):
                raise ValueError(f"{what} has a column for each class, so its rows must sum to 1.")
            return shares if _has_fractions(shares) else shares.argmax(1)
        if squeezed(labels.shape[1:]) != squeezed(self.row_shape[1:]):
            raise ValueError(
                f"The model's output has shape {['n', *self.row_shape]}, with the classes along "
                f"axis 1, so {what} needs shape {['n', *self.row_shape[1:]]}, not "
                f"{list(labels.shape)}."
            )
        labels = labels.reshape(len(labels), *self.row_shape[1:])
        counted = labels != self.ignored
        numbers = np.full(labels.shape, self.ignored or 0, np.int64)
        numbers[counted] = _number(labels[counted], self.classes, what)
        return numbers

    def truth(self, targets: Array) -> Array:
        numbers = targets.argmax(1) if targets.dtype.kind == "f" else targets
        return self.classes.take(numbers, mode="clip")

    def predictions(self, output: Tensor) -> Array:
        return self.truth(output._array[:, : len(self.classes)])

    def probabilities(self, output: Tensor) -> Array:
        return output[:, : len(self.classes)].softmax(1)._array

    def usual_loss(self, targets: Array) -> float:
        return float(np.log(self.row_shape[0]) + 1)

    def require_every_class(self) -> None:
        if len(self.classes) < self.row_shape[0]:
            raise ValueError(
                f"The model has {self.row_shape[0]} outputs, but y has only {_some(self.classes)}, "
                "so it is not known which output is which class. Use the Trainer that fitted the "
                "model, or give the labels as the outputs' numbers."
            )


def choose_task(loss: Loss, output: Array, y: Any) -> Task:
    """The task for this loss, given a sample of the model's output and all the targets, if any."""
    function: Any = loss.func if isinstance(loss, functools.partial) else loss
    names = {getattr(function, "__name__", ""), *(cls.__name__ for cls in type(function).__mro__)}
    kind = next((kind for kind, known in _KINDS.items() if names.intersection(known)), None)
    if kind in ("logit", "probability"):
        return TwoClasses(output, y, from_logits=kind == "logit")
    if kind == "classes" or (kind is None and _looks_like_classes(output, y)):
        return ManyClasses(output, y, loss_setting(loss, "ignore_index", -100))
    return Task(output, y)


def loss_setting(loss: Loss, name: str, default: Any) -> Any:
    """An option of a loss module, or of a loss function given through `functools.partial`."""
    return getattr(loss, "keywords", {}).get(name, getattr(loss, name, default))


def _looks_like_classes(output: Array, y: Any) -> bool:
    """Under a loss of the user's own: one label for a row of several outputs."""
    if y is None or output.ndim < 2 or output.shape[1] < 2:
        return False
    labels = tables.as_labels(y, "y")
    outputs_for_each_label = output[0].size * len(labels) / labels.size
    return outputs_for_each_label == output.shape[1] and not _has_fractions(labels)


def _has_fractions(labels: Array) -> bool:
    return labels.dtype.kind == "f" and bool((labels != labels.round()).any())


def _not_labels(values: Array, what: str) -> str:
    return (
        f"{what} holds values from {values.min():g} to {values.max():g} that are not class labels, "
        "but the loss is for classification. To predict numbers, use nn.MSELoss."
    )


def _are_positions(labels: Array, outputs: int) -> bool:
    is_numeric = labels.dtype.kind in "iuf" or (labels.dtype.kind, outputs) == ("b", 2)
    return is_numeric and bool(((labels >= 0) & (labels < outputs)).all())


def _classes_among(labels: Array, outputs: int, limit: str) -> Array:
    """The label that each output stands for."""
    if _are_positions(labels, outputs):
        wide_enough = np.promote_types(labels.dtype, np.min_scalar_type(outputs - 1))
        return np.arange(outputs).astype(wide_enough if outputs > 127 else labels.dtype)
    classes = np.unique(labels)
    if classes.dtype.kind == "U":
        _refuse_two_spellings(classes, ignore_case=len(classes) > outputs)
    if len(classes) > outputs:
        raise ValueError(
            f"y has {len(classes)} classes ({_some(classes)}), but the model {limit}. Give the "
            f"last layer {len(classes)} outputs, and use nn.CrossEntropyLoss."
        )
    if len(classes) < 2:
        raise ValueError(f"y has only one class ({_some(classes)}), so there is nothing to learn.")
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


def _number(labels: Array, classes: Array, what: str) -> Array:
    """Each label's position among the sorted `classes`."""
    comparable = (labels.dtype.kind in "US") == (classes.dtype.kind in "US")
    numbers = np.searchsorted(classes, labels) if comparable else np.zeros(labels.shape, np.intp)
    unknown = classes.take(numbers, mode="clip") != labels
    if unknown.any():
        raise ValueError(
            f"{what} has labels that the model has no output for: "
            f"{_some(np.unique(labels[unknown]))}. Its classes are {_some(classes)}."
        )
    return numbers.astype(np.int64)


def _some(labels: Array) -> str:
    return ", ".join(map(repr, labels[:12].tolist())) + (", …" if len(labels) > 12 else "")
