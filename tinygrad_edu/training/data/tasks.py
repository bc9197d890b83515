"""What an output means, and how its targets are put to the loss. Each task is plain data."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal

import numpy as np

from tinygrad_edu._tensor import Tensor
from tinygrad_edu.core.base import Array, Shape
from tinygrad_edu.core.values.shapes import squeezed
from tinygrad_edu.training.data import tables
from tinygrad_edu.training.data.labels import has_fractions, not_labels, numbers_of, some
from tinygrad_edu.training.data.losses import Kind

ASK_FOR_THE_TASK = (
    'Pass task="regression" to the Trainer if the outputs are values, or task="classification" if '
    "they score classes. For classes, the loss is then given each label's number, from 0."
)


@dataclass
class Task:
    """Regression: the outputs are the predictions. The other tasks build on this one."""

    output_shape: Shape  # of a row
    target_shape: Shape | None  # of a row, as the loss takes it. None if it varies by batch.
    dtype: str
    _: KW_ONLY
    names: list[Any] | None = None  # of the target's columns
    is_flat: bool = False  # one number for each row goes out as [n], not [n, 1]
    is_certain: bool = True  # if not, the targets could as well be labels
    classes: Array | None = None

    def encode(self, y: Any, what: str = "y") -> Array:
        """The targets as the loss takes them."""
        y, dtype = self._in_order(y), np.dtype(self.dtype)
        if dtype.kind == "f":
            return self._shaped(tables.as_numbers(y, what, dtype), what)
        numbers = tables.as_numbers(y, what, np.dtype(np.float64))
        if has_fractions(numbers):
            raise ValueError(f"This loss was first given whole numbers, but {what} has fractions.")
        return self._shaped(numbers.astype(dtype), what)

    def truth(self, targets: Array) -> Array:
        """Encoded targets, turned back into what the user gave."""
        if self.is_flat and targets.size == len(targets):
            return targets.reshape(-1)
        return targets if targets.ndim > 1 else targets[:, None]

    def predictions(self, output: Tensor) -> Array:
        self._require_certain()
        return self.truth(output._array)

    def probabilities(self, output: Tensor) -> Array:
        """With the classes along axis 1."""
        self._require_certain()
        raise TypeError("Only a model trained with a classification loss gives probabilities.")

    def counted(self, targets: Array) -> Any:
        """An index that picks the targets which count in the loss and the metrics."""
        return ...

    def usual_loss(self, targets: Array) -> float:
        """About what a model that has learned nothing would lose. Its outputs are near ±1."""
        return max(float(np.mean(np.square(targets, dtype=np.float64))), 1.0)

    def require_every_class(self) -> None:
        """For a model that was trained elsewhere, only a full set of labels names its outputs."""

    def suits(self, kind: Kind) -> bool:
        """Whether one of our losses reads the outputs in this way."""
        return kind == "values"

    def settle(self, asked: str) -> None:
        """Take the user's word for the task, after a fit that was made without it."""
        if (asked == "classification") != (self.classes is not None):
            raise ValueError(
                f"The last fit did not put its targets to the loss as for task={asked!r}. Fit "
                "again, now that the task is set."
            )
        self.is_certain = True

    def _require_certain(self) -> None:
        if not self.is_certain:
            raise ValueError(
                "With a loss of your own and these targets, it is not known what the model's "
                f"outputs mean. {ASK_FOR_THE_TASK}"
            )

    def _in_order(self, y: Any) -> Any:
        """A frame of the first fit's target columns, in their first order."""
        names = tables.column_names(y)
        if self.names and names and set(names) == set(self.names):
            return tables.in_order(y, self.names, "y")
        return y

    def _shaped(self, targets: Array, what: str) -> Array:
        """Give the targets their one shape, so that [n] never broadcasts against [n, 1]."""
        if self.target_shape is None:
            return targets
        if squeezed(targets.shape[1:]) != squeezed(self.target_shape):
            raise ValueError(
                f"For each row the model gives {list(self.output_shape)} values and the loss takes "
                f"{list(self.target_shape) or 'one'}, but {what} has "
                f"{list(targets.shape[1:]) or 'one'}. "
                "For class labels with an output for each class, use nn.CrossEntropyLoss."
            )
        return targets.reshape(len(targets), *self.target_shape)


@dataclass(kw_only=True)
class TwoClasses(Task):
    """Each output is the logit, or the probability, of the second of two classes.

    With no `classes`, the targets are probabilities, and are used as they are.
    """

    from_logits: bool

    def encode(self, y: Any, what: str = "y") -> Array:
        if self.classes is not None:
            numbers = numbers_of(tables.as_labels(self._in_order(y), what), self.classes, what)
            return self._shaped(numbers.astype(self.dtype), what)
        targets = super().encode(y, what)
        if targets.min() < 0 or targets.max() > 1:
            raise ValueError(not_labels(targets, what))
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
        return (output.sigmoid() if self.from_logits else output.clamp(0, 1))._array

    def suits(self, kind: Kind) -> bool:
        return kind != "classes" and self.from_logits == (kind == "logit")


@dataclass(kw_only=True)
class ManyClasses(Task):
    """One axis of the output has a score for each class."""

    classes: Array
    axis: int | None = 1  # None if it is not known which
    scores: Literal["logits", "probabilities"] | None = "logits"
    ignored: int | None = None
    keeps_columns: bool = False  # the loss takes one-hot rows, and no labels
    lowest_wins: bool = False  # the outputs are distances or costs

    @property
    def outputs(self) -> int:
        return self.output_shape[(self.axis or len(self.output_shape)) - 1]

    def encode(self, y: Any, what: str = "y") -> Array:
        labels = tables.as_labels(y, what)
        if labels.shape[1:] == self.output_shape:  # one-hot rows, or a probability for each class
            shares = tables.as_numbers(self._in_order(y), what, np.dtype(self.dtype))
            if shares.min() < 0 or not np.allclose(shares.sum(self.axis), 1, atol=0.02):
                raise ValueError(f"{what} has a column for each class, so its rows must sum to 1.")
            is_kept = self.keeps_columns or has_fractions(shares)
            return shares if is_kept else np.asarray(shares.argmax(self.axis))
        if self.keeps_columns:
            raise ValueError(f"This loss takes a column for each class, and {what} has none.")
        if self.target_shape is not None:
            if squeezed(labels.shape[1:]) != squeezed(self.target_shape):
                raise ValueError(
                    f"The model's output has shape {['n', *self.output_shape]}, with the classes "
                    f"along axis {self.axis}, so {what} needs shape {['n', *self.target_shape]}, "
                    f"not {list(labels.shape)}."
                )
            labels = labels.reshape(len(labels), *self.target_shape)
        counted = labels != self.ignored
        numbers = np.full(labels.shape, self.ignored or 0, np.int64)
        numbers[counted] = numbers_of(labels[counted], self.classes, what)
        return numbers

    def truth(self, targets: Array) -> Array:
        numbers = targets.argmax(self.axis) if targets.dtype.kind == "f" else targets
        return self.classes.take(numbers, mode="clip")

    def predictions(self, output: Tensor) -> Array:
        return self.classes.take(self._scores(output)._array.argmax(1))

    def probabilities(self, output: Tensor) -> Array:
        if self.scores is None:
            raise ValueError(
                "This loss of your own does not treat the outputs as softmax does, so it is not "
                'known what probabilities they stand for. Pass task="classification" to the '
                "Trainer to take their softmax."
            )
        scores = self._scores(output)
        return (scores.softmax(1) if self.scores == "logits" else scores)._array

    def suits(self, kind: Kind) -> bool:
        return kind == ("values" if self.keeps_columns else "classes") and not self.lowest_wins

    def settle(self, asked: str) -> None:
        super().settle(asked)
        self.scores = self.scores or "logits"

    def _scores(self, output: Tensor) -> Tensor:
        if self.axis is None:
            raise ValueError(
                f"The model's output has shape {['n', *self.output_shape]}, and the loss does not "
                "show which axis holds the classes. Put them on axis 1, for nn.CrossEntropyLoss."
            )
        scores = output.movedim(self.axis, 1)[:, : len(self.classes)]
        return -scores if self.lowest_wins else scores

    def counted(self, targets: Array) -> Any:
        return targets != self.ignored if targets.dtype.kind == "i" else ...

    def usual_loss(self, targets: Array) -> float:
        return float(np.log(self.outputs) + 1)

    def require_every_class(self) -> None:
        if len(self.classes) < self.outputs:
            raise ValueError(
                f"The model has {self.outputs} outputs, but y has only {some(self.classes)}, so it "
                "is not known which output is which class. Use the Trainer that fitted the model, "
                "or `load` what it saved, or give the labels as the outputs' numbers."
            )
