"""A network together with the scaling that it was trained under."""

import numpy as np

from tinygrad_edu import nn
from tinygrad_edu._tensor import Tensor
from tinygrad_edu.core.base import Array, wrap
from tinygrad_edu.datasets.preparing import mean_and_spread


class Scale(nn.Module):
    """``(x − mean) / spread``, with each column's mean and spread taken from `rows`."""

    mean: Tensor
    spread: Tensor

    def __init__(self, rows: Array) -> None:
        super().__init__()
        for name, values in zip(("mean", "spread"), mean_and_spread(rows), strict=True):
            self.register_buffer(name, wrap(np.asarray(values)))

    def forward(self, x: Tensor) -> Tensor:
        return (x - self.mean) / self.spread

    def undo(self, x: Tensor) -> Tensor:
        return x * self.spread + self.mean


class ScaledNetwork(nn.Module):
    """It takes features and gives values in the user's units. `network` sees standardised ones."""

    def __init__(self, network: nn.Module, features: Scale | None, targets: Scale | None) -> None:
        super().__init__()
        self.features, self.network, self.targets = features, network, targets

    def forward(self, x: Tensor) -> Tensor:
        x = x if self.features is None else self.features(x)
        output: Tensor = self.network(x.to(next(self.network.parameters()).dtype))
        if output.ndim == 1:
            output = output.unsqueeze(1)
        return output if self.targets is None else self.targets.undo(output)

    def line(self) -> tuple[Array, Array]:
        """The weights and biases of a linear network, in the user's units."""
        if not isinstance(self.network, nn.Linear):
            raise AttributeError("Only a linear model, with hidden=(), has coef_ and intercept_.")
        weight = self.network.weight.detach().numpy().astype(np.float64)
        bias = np.zeros(len(weight))
        if self.network.bias is not None:
            bias += self.network.bias.detach().numpy()
        if self.features is not None:
            weight = weight / self.features.spread.numpy()
            bias = bias - weight @ self.features.mean.numpy()
        if self.targets is not None:
            mean, spread = self.targets.mean.numpy(), self.targets.spread.numpy()
            weight, bias = weight * spread[:, None], bias * spread + mean
        return weight, bias
