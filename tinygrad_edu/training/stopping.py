"""Early stopping: remember the best weights, and count the epochs since they improved."""

import math
from dataclasses import dataclass

import numpy as np

from tinygrad_edu import nn
from tinygrad_edu._tensor import Tensor
from tinygrad_edu.core.base import Array


def tensors_of(model: nn.Module) -> dict[str, Tensor]:
    return dict(model.named_parameters()) | dict(model.named_buffers())


def copy_weights(model: nn.Module) -> dict[str, Array]:
    """A copy of the parameters and buffers. A `state_dict` would go on changing with the model."""
    return {name: tensor._array.copy() for name, tensor in tensors_of(model).items()}


def restore_weights(model: nn.Module, weights: dict[str, Array]) -> None:
    for name, tensor in tensors_of(model).items():
        tensor._array[...] = weights[name]
        tensor._version.mark_written(None)


def has_finite_weights(model: nn.Module) -> bool:
    return all(np.isfinite(parameter._array).all() for parameter in model.parameters())


@dataclass
class EarlyStopping:
    """Lower scores are better here. The starting weights are the first to beat."""

    weights: dict[str, Array]
    best_score: float = math.inf
    best_epoch: int | None = None
    score_to_beat: float = math.inf  # the best score that was better by `min_delta`
    epochs_waited: int = 0

    def record(self, epoch: int | None, score: float, model: nn.Module, min_delta: float) -> None:
        if score < self.best_score:
            self.best_score, self.best_epoch, self.weights = score, epoch, copy_weights(model)
        if score < self.score_to_beat - min_delta:
            self.score_to_beat, self.epochs_waited = score, 0
        elif epoch is not None:
            self.epochs_waited += 1
