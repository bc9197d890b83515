"""The penalty ``l1 · Σ|w| + l2 · Σw²`` on a model's weights. Biases are spared."""

from typing import Any

from tinygrad_edu import nn, optim
from tinygrad_edu._tensor import Tensor
from tinygrad_edu.core.recording.grad_mode import no_grad
from tinygrad_edu.optim.decay import split_weights


class Penalty:
    """It is added to the loss, so every optimizer minimises the same thing.

    The gradient of |w| makes a weight hop around 0 and never rest there. So after a plain SGD
    step, the L1 part is applied as a proximal step instead, which does give exact zeros. That
    needs the step to be ``lr · grad``, which it is not under momentum or Adam.
    """

    def __init__(self, model: nn.Module, optimizer: optim.Optimizer, l1: float, l2: float) -> None:
        self.model, self.optimizer, self.l1, self.l2 = model, optimizer, l1, l2
        self.weights: list[tuple[Tensor, int, bool]] = []  # (weight, its group, is proximal)

    def find_weights(self) -> None:
        """Between epochs, a callback may freeze a layer or add one to the optimizer."""
        if not (self.l1 or self.l2):
            return
        penalised = {weight for weight in split_weights(self.model)[0] if weight.requires_grad}
        self.weights = [
            (weight, number, type(self.optimizer) is optim.SGD and not group["momentum"])
            for number, group in enumerate(self.optimizer.param_groups)
            for weight in group["params"]
            if weight in penalised
        ]

    def added_to(self, loss: Tensor) -> Tensor:
        for weight, _, proximal in self.weights:
            if self.l2:
                loss = loss + self.l2 * (weight * weight).sum()
            if self.l1 and not proximal:
                loss = loss + self.l1 * weight.abs().sum()
        return loss

    def shrink(self, groups: list[dict[str, Any]]) -> None:
        """The proximal step: move each weight towards 0 by ``lr · l1``, and stop there."""
        for weight, number, proximal in self.weights:
            if self.l1 and proximal:
                reach = groups[number]["lr"] * self.l1
                with no_grad():
                    weight -= weight.clamp(-reach, reach)
