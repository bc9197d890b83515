"""The rules that turn gradients into changes of the weights."""

from typing import TYPE_CHECKING

from tinygrad_edu.core.messages.missing import no_such_name
from tinygrad_edu.optim import lr_scheduler
from tinygrad_edu.optim.adam import Adam, AdamW
from tinygrad_edu.optim.adam_variants import Adamax, NAdam, RAdam
from tinygrad_edu.optim.adaptive import Adadelta, Adagrad, RMSprop
from tinygrad_edu.optim.decay import decay_groups
from tinygrad_edu.optim.lbfgs import LBFGS
from tinygrad_edu.optim.optimizer import Optimizer
from tinygrad_edu.optim.sgd import SGD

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

if not TYPE_CHECKING:

    def __getattr__(name):
        raise no_such_name(__name__, name, __all__)
