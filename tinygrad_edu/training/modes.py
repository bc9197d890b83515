"""Switch a model's mode for a while, and put back that of every layer."""

from collections.abc import Iterator
from contextlib import contextmanager

from tinygrad_edu import nn
from tinygrad_edu.core.observers.interrupts import held
from tinygrad_edu.core.recording.grad_mode import no_grad


@contextmanager
def modes_restored(model: nn.Module) -> Iterator[None]:
    before = [(module, module.training) for module in model.modules()]
    try:
        yield
    finally:
        with held:
            for module, training in before:
                vars(module)["training"] = training


@contextmanager
def evaluating(model: nn.Module) -> Iterator[None]:
    """Eval mode, with no graph."""
    with modes_restored(model), no_grad():
        model.eval()
        yield
