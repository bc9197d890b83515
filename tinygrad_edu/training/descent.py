"""One epoch of gradient descent: the loop that you would write by hand."""

import math
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from tinygrad_edu import nn
from tinygrad_edu._tensor import Tensor
from tinygrad_edu.optim import LBFGS
from tinygrad_edu.training.data.batches import Batch
from tinygrad_edu.training.penalty import Penalty
from tinygrad_edu.training.scoring import batch_output, is_summed, weight_of

if TYPE_CHECKING:
    from tinygrad_edu.training.options import Options


class Descent:
    def __init__(self, options: Options) -> None:
        self.model, self.loss, self.optimizer = options.model, options.loss, options.optimizer
        self.penalty = Penalty(self.model, self.optimizer, options.l1, options.l2)
        self.scheduler = options.scheduler if steps_each_batch(options.scheduler) else None
        self.needs_closure = isinstance(self.optimizer, LBFGS)

    def modules(self) -> list[nn.Module]:
        """The model's, and the loss's if it is a module."""
        return [*self.model.modules(), *getattr(self.loss, "modules", list)()]

    def is_all_ours(self) -> bool:
        """Whether a step runs no code of the user's: no class of theirs, and no hook."""
        modules = self.modules()
        makers = [*map(type, modules), type(self.optimizer), getattr(self.loss, "func", self.loss)]
        return (
            all(maker.__module__.startswith("tinygrad_edu.") for maker in makers)
            and not any("forward" in vars(module) for module in modules)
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
            if not weight_of(self.loss, targets._array):
                continue  # no label counts, so the mean loss would be 0 / 0
            size = len(targets._array)
            total += self.step(inputs, targets) * (1 if summed else size)
            rows += size
            if not math.isfinite(total):
                break
        return total, rows

    def step(self, inputs: tuple[Any, ...], targets: Tensor) -> float:
        losses = []

        def objective() -> Tensor:
            self.optimizer.zero_grad()
            loss = self.loss(batch_output(self.model, inputs, targets), targets)
            losses.append(loss.item())
            penalised = self.penalty.added_to(loss)
            penalised.backward()
            return penalised

        if self.needs_closure:  # L-BFGS tries several points in one step
            self.optimizer.step(objective)
        else:
            objective()
            self.optimizer.step()
        self.penalty.shrink(self.optimizer.param_groups)
        if self.scheduler is not None:
            self.scheduler.step()
        return float(losses[0])


def steps_each_batch(scheduler: Any) -> bool:
    return any(cls.__name__ in ("OneCycleLR", "CyclicLR") for cls in type(scheduler).__mro__)
