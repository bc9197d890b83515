"""Small experiments that show what the outputs mean to a loss of the user's own."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from tinygrad_edu._tensor import Tensor
from tinygrad_edu.core.base import Array, Version
from tinygrad_edu.core.observers.events import current_tracer
from tinygrad_edu.core.primitive import Primitive
from tinygrad_edu.primitives.layers.activations import sigmoid
from tinygrad_edu.training.data.tasks import ManyClasses


class _Sigmoids:
    def __init__(self) -> None:
        self.memories: list[Version] = []

    def computed(self, primitive: Primitive, args: tuple[Any, ...], result: Tensor) -> None:
        if primitive is sigmoid:
            self.memories.append(result._version)

    def read(self, tensor: Any) -> None:
        pass


@contextmanager
def noting_sigmoids() -> Iterator[list[Version]]:
    """The memory of each sigmoid's result inside the block. A reshaped result shares it."""
    token = current_tracer.set(found := _Sigmoids())
    try:
        yield found.memories
    finally:
        current_tracer.reset(token)


class Trial:
    """`loss` computes the loss of a few rows, and `scores` is the output that it is tried with."""

    def __init__(self, loss: Callable[[], Tensor], scores: Tensor) -> None:
        self.loss, self.scores = loss, scores

    def complete(self, task: ManyClasses, targets: Tensor) -> None:
        """Fill in what the task does not know yet, where the loss shows it."""
        array = self.scores._array
        task.axis = task.axis or self._class_axis(targets._array, task.outputs)
        if task.axis is None:
            return
        with np.errstate(all="ignore"):
            are_logs = np.allclose(np.exp(array).sum(task.axis), 1, atol=1e-3)
        if array.min() >= 0 and np.allclose(array.sum(task.axis), 1, atol=1e-3):
            task.scores = "probabilities"
        elif task.scores is None and (are_logs or self._ignores_a_shift()):
            task.scores = "logits"

    def _loss_of(self, scores: Array) -> float:
        kept, self.scores._array = self.scores._array, scores.astype(self.scores._array.dtype)
        try:
            return float(self.loss().sum())
        except RuntimeError, ValueError:  # these scores are outside what it takes
            return math.nan
        finally:
            self.scores._array = kept

    def _class_axis(self, labels: Array, count: int) -> int | None:
        """Scores that are right along the class axis give a lower loss than along any other."""
        shape, losses = self.scores._array.shape, {}
        right = np.where(labels[..., None] == np.arange(count), 0.9, 0.1 / count)
        for axis in range(1, len(shape)):
            if (scores := np.moveaxis(right, -1, axis)).shape == shape:
                losses[axis] = self._loss_of(scores)
        best = [a for a in losses if all(losses[a] < losses[b] - 1e-5 for b in losses if b != a)]
        return best[0] if best else None

    def _ignores_a_shift(self) -> bool:
        """Softmax gives the same probabilities when a number is added to every score."""
        scores = self.scores._array
        first, *shifted = (self._loss_of(scores + shift) for shift in (0, 2, -3))
        return all(math.isclose(first, other, rel_tol=1e-3, abs_tol=1e-5) for other in shifted)
