"""Small experiments that show what the outputs mean to a loss of the user's own."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import numpy as np

from tinygrad_edu._tensor import Tensor
from tinygrad_edu.core.base import Array, Version
from tinygrad_edu.core.observers.events import current_tracer
from tinygrad_edu.core.primitive import Primitive
from tinygrad_edu.primitives.layers.activations import sigmoid
from tinygrad_edu.training.data.tasks import ManyClasses, Task, TwoClasses


class Notes:
    """What was computed inside a `noting` block."""

    def __init__(self) -> None:
        self.sigmoids: list[Version] = []  # each result's memory, which a reshaped result shares
        self.largest = 0  # the most elements that the arguments of one operation broadcast to

    def computed(self, primitive: Primitive, args: tuple[Any, ...], result: Tensor) -> None:
        shapes = [value.shape for value in args if isinstance(value, Tensor)]
        with suppress(ValueError):
            self.largest = max(self.largest, math.prod(np.broadcast_shapes(*shapes)))
        if primitive is sigmoid:
            self.sigmoids.append(result._version)

    def read(self, tensor: Any) -> None:
        pass


@contextmanager
def noting() -> Iterator[Notes]:
    token = current_tracer.set(notes := Notes())
    try:
        yield notes
    finally:
        current_tracer.reset(token)


class Trial:
    """`loss` computes the loss of a few rows, and `scores` is the output that it is tried with."""

    def __init__(self, loss: Callable[[], Tensor], scores: Tensor) -> None:
        self.loss, self.scores = loss, scores

    def is_ignored(self) -> bool:
        """Whether the loss is the same whatever this output holds."""
        scores = self.scores._array
        others = np.random.default_rng(0).uniform(0.1, 0.9, scores.shape)
        return self._loss_of(scores) == self._loss_of(others) == self._loss_of(-5 * others)

    def _takes_logits(self, targets: Tensor) -> bool:
        """A logit may be any number, and gains by going past 0 or 1. A probability does not."""
        targets._array.flat = np.arange(targets.numel()) % 2
        right = targets._array.reshape(self.scores.shape)
        exact, past, wrong = map(self._loss_of, (right, 2 * right - 0.5, 1.5 - 2 * right))
        return past < exact and math.isfinite(wrong)

    def complete(self, task: Task, targets: Tensor) -> None:
        """Fill in what the task does not know yet, where the loss shows it."""
        if isinstance(task, TwoClasses):
            task.from_logits = task.from_logits and self._takes_logits(targets)
        elif isinstance(task, ManyClasses):
            self._complete_classes(task, targets)

    def _complete_classes(self, task: ManyClasses, targets: Tensor) -> None:
        array = self.scores._array
        task.axis = task.axis or self._class_axis(targets._array, task.outputs)
        if task.axis is None:
            return
        if targets._array.dtype.kind == "i":
            right = self._right_scores(targets._array, task.outputs, task.axis)
            if right.size == array.size:
                right = right.reshape(array.shape)
                task.lowest_wins = self._loss_of(1 - right) < self._loss_of(right) - 1e-5
        are_logs = np.allclose(np.exp(array).sum(task.axis), 1, atol=1e-3)
        if array.min() >= 0 and np.allclose(array.sum(task.axis), 1, atol=1e-3):
            task.scores = "probabilities"
        if task.lowest_wins and task.scores == "probabilities":
            task.scores = None  # costs between 0 and 1 only look like them
        if task.scores is None and (are_logs or self._ignores_a_shift()):
            task.scores = "logits"

    def _loss_of(self, scores: Array) -> float:
        kept, self.scores._array = self.scores._array, scores.astype(self.scores._array.dtype)
        try:
            return float(self.loss().sum())
        except RuntimeError, ValueError, AssertionError:  # these scores are outside what it takes
            return math.nan
        finally:
            self.scores._array = kept

    def _right_scores(self, labels: Array, count: int, axis: int) -> Array:
        right = np.where(labels[..., None] == np.arange(count), 0.9, 0.1 / count)
        return np.moveaxis(right, -1, axis)

    def _class_axis(self, labels: Array, count: int) -> int | None:
        """Scores that are right along the class axis give a lower loss than along any other."""
        shape, losses = self.scores._array.shape, {}
        for axis in range(1, len(shape)):
            if (scores := self._right_scores(labels, count, axis)).shape == shape:
                losses[axis] = self._loss_of(scores)
        best = [a for a in losses if all(losses[a] < losses[b] - 1e-5 for b in losses if b != a)]
        return best[0] if best else None

    def _ignores_a_shift(self) -> bool:
        """Softmax gives the same probabilities when a number is added to every score."""
        scores = self.scores._array
        first, *shifted = (self._loss_of(scores + shift) for shift in (0, 2, -3))
        return all(math.isclose(first, other, rel_tol=1e-3, abs_tol=1e-5) for other in shifted)
