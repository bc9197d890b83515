"""The rules that turn gradients into changes of the weights."""

from typing import TYPE_CHECKING

from tinygrad_edu.core.messages.missing import explain_missing_names
from tinygrad_edu.optim.adam import Adam, AdamW
from tinygrad_edu.optim.adam_variants import Adamax, NAdam, RAdam
from tinygrad_edu.optim.adaptive import Adadelta, Adagrad, RMSprop
from tinygrad_edu.optim.decay import decay_groups
from tinygrad_edu.optim.lbfgs import LBFGS
from tinygrad_edu.optim.optimizer import Optimizer
from tinygrad_edu.optim.sgd import SGD

if TYPE_CHECKING:
    from tinygrad_edu.optim import lr_scheduler

__all__ = [
    "LBFGS",
    "SGD",
    "Adadelta",
    "Adagrad",
    "Adam",
    "AdamW",
    "Adamax",
    "NAdam",
    "Optimizer",
    "RAdam",
    "RMSprop",
    "decay_groups",
    "lr_scheduler",
]

explain_missing_names(__name__)
