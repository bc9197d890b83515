"""The Trainer: the usual training loop, with validation and early stopping."""

from tinygrad_edu.training.divergence import DivergenceError
from tinygrad_edu.training.history import History
from tinygrad_edu.training.trainer import Trainer

__all__ = ["DivergenceError", "History", "Trainer"]
