"""One epoch of gradient descent: the loop that you would write by hand."""

import math
from collections.abc import Iterable
from types import FunctionType
from typing import Any

from tinygrad_edu import nn
from tinygrad_edu._tensor import Tensor
from tinygrad_edu.core.observers.interrupts import held
from tinygrad_edu.core.observers.provenance import is_ours
from tinygrad_edu.optim import LBFGS, lr_scheduler
from tinygrad_edu.training.data.batches import Batch
from tinygrad_edu.training.data.losses import is_summed
from tinygrad_edu.training.data.parts import Parts, first
from tinygrad_edu.training.options import Options
from tinygrad_edu.training.penalty import Penalty
from tinygrad_edu.training.scoring import batch_output, weight_of


class Descent:
    def __init__(self, options: Options, tasks: Parts) -> None:
        self.model, self.loss, self.optimizer = options.model, options.loss, options.optimizer
        self.tasks, self.clip_grad_norm = tasks, options.clip_grad_norm
        self.penalty = Penalty(self.model, self.optimizer, options.l1, options.l2)
        self.scheduler = options.scheduler if steps_each_batch(options.scheduler) else None
        self.needs_closure = isinstance(self.optimizer, LBFGS)

    def modules(self) -> list[nn.Module]:
        """The model's, and the loss's if it is a module."""
        return [*self.model.modules(), *getattr(self.loss, "modules", list)()]

    def is_all_ours(self) -> bool:
        """Whether a step runs no code of the user's: no class, wrapper or hook of theirs."""
        modules = self.modules()
        functions = [getattr(self.optimizer, name) for name in ("step", "update", "zero_grad")]
        functions += [m.forward for m in modules if type(m).forward is not nn.Module.forward]
        attributes = [value for module in modules for value in vars(module).values()]
        functions += [v for v in attributes if callable(v) and not isinstance(v, nn.Module)]
        if not isinstance(self.loss, nn.Module):
            functions.append(getattr(self.loss, "func", self.loss))
        functions += [self.scheduler.step] if self.scheduler else []
        homes = {type(part).__module__ for part in (*modules, self.optimizer)}
        return (
            all(map(is_our_function, functions))
            and all(home.startswith("tinygrad_edu.") for home in homes)
            and not any(any((m._hooks or {}).values()) for m in modules)
            and not any(parameter._hooks for parameter in self.model.parameters())
        )

    def epoch(self, batches: Iterable[Batch]) -> float:
        """Take a step on each batch, and return the mean loss of a row."""
        total, rows = self.total_loss(batches)
        return total / max(rows, 1)

    def total_loss(self, batches: Iterable[Batch]) -> tuple[float, int]:
        """Take the steps, and return the loss summed over the rows, and how many those were."""
        total, rows, summed = 0.0, 0, is_summed(self.loss)
        for inputs, targets in batches:
            if not weight_of(self.loss, self.tasks, targets):
                continue  # no label counts, so the mean loss would be 0 / 0
            size = len((targets if type(targets) is Tensor else first(targets))._array)
            total += self.step(inputs, targets) * (1 if summed else size)
            rows += size
            if not math.isfinite(total):
                break
        return total, rows

    def step(self, inputs: Parts, targets: Parts) -> float:
        losses = []

        def objective() -> Tensor:
            self.optimizer.zero_grad()
            loss = self.loss(batch_output(self.model, inputs, targets), targets)
            losses.append(loss.item())
            penalised = self.penalty.added_to(loss)
            penalised.backward()
            if self.clip_grad_norm is not None:
                nn.utils.clip_grad_norm_(self.optimizer._all_params(), self.clip_grad_norm)
            return penalised

        if not self.needs_closure:
            objective()
        with held:  # Ctrl-C waits, so that the weights and the scheduler stay in step
            if self.needs_closure:  # L-BFGS tries several points in one step
                self.optimizer.step(objective)
            else:
                self.optimizer.step()
            self.penalty.shrink(self.optimizer.param_groups)
            if self.scheduler is not None:
                self.scheduler.step()
        return float(losses[0])


def is_our_function(function: Any) -> bool:
    """By its code, since a wrapper takes the name and the module of what it wraps."""
    function = getattr(function, "__func__", function)
    return isinstance(function, FunctionType) and is_ours(function.__code__)


def steps_each_batch(scheduler: Any) -> bool:
    return isinstance(scheduler, lr_scheduler.OneCycleLR | lr_scheduler.CyclicLR)
