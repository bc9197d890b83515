"""The rules that turn gradients into changes of the weights."""

from tinygrad_edu.optim.adam import Adam, AdamW
from tinygrad_edu.optim.decay import decay_groups
from tinygrad_edu.optim.optimizer import Optimizer
from tinygrad_edu.optim.sgd import SGD

__all__ = [
    "SGD",
    "Adam",
    "AdamW",
    "Optimizer",
    "decay_groups",
]
