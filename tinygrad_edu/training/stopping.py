"""Early stopping: remember the best weights, and count the epochs since they improved."""

import math
from dataclasses import dataclass

import numpy as np

from tinygrad_edu import nn
from tinygrad_edu._tensor import Tensor
from tinygrad_edu.core.base import Array
from tinygrad_edu.training.options import Options

type Tensors = dict[str, Tensor]


def tensors_of(model: nn.Module) -> Tensors:
    return dict(model.named_parameters()) | dict(model.named_buffers())


def trained_tensors(options: Options) -> Tensors:
    """The model's tensors, the loss's own parameters, and whatever else the optimizer holds."""
    tensors = tensors_of(options.model)
    others = list(getattr(options.loss, "named_parameters", list)())
    others = [(f"the loss's {name}", parameter) for name, parameter in others]
    others += [(f"parameter {n}", p) for n, p in enumerate(options.optimizer._all_params())]
    known = set(tensors.values())
    for name, tensor in others:
        if tensor not in known:
            known.add(tensors.setdefault(name, tensor))
    return tensors


def copy_weights(tensors: Tensors) -> dict[str, Array]:
    """A `state_dict` would go on changing with the model."""
    return {name: tensor._array.copy() for name, tensor in tensors.items()}


def restore_weights(tensors: Tensors, weights: dict[str, Array]) -> None:
    for name in tensors.keys() & weights.keys():
        tensors[name]._array[...] = weights[name]
        tensors[name]._version.mark_written(None)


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

    def record(self, epoch: int | None, score: float, options: Options) -> None:
        if score < self.best_score:
            self.best_score, self.best_epoch = score, epoch
            self.weights = copy_weights(trained_tensors(options))
        min_delta = 0 if epoch is None else options.min_delta
        if score < self.score_to_beat - min_delta:
            self.score_to_beat, self.epochs_waited = score, 0
        elif epoch is not None:
            self.epochs_waited += 1
