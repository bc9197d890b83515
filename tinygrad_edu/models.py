"""The three models of a first course. Each returns raw scores, and the loss does the rest."""

import copy
from collections.abc import Callable, Iterable
from numbers import Integral

from tinygrad_edu import nn

__all__ = ["MLP", "LinearRegression", "LogisticRegression"]

_ACTIVATIONS = {"relu": "ReLU", "tanh": "Tanh", "sigmoid": "Sigmoid", "gelu": "GELU"}


class LinearRegression(nn.Linear):
    """``y = x @ weight.T + bias``. Train it with `nn.MSELoss`.

    >>> tg.models.LinearRegression(3).weight.shape
    torch.Size([1, 3])
    """

    def __init__(self, n_in: int, n_out: int = 1) -> None:
        _require_sizes(n_in, n_out)
        super().__init__(n_in, n_out)


class LogisticRegression(nn.Linear):
    """One logit, for two classes under `nn.BCEWithLogitsLoss`.

    With `n_classes`, one logit for each class, under `nn.CrossEntropyLoss`.
    """

    def __init__(self, n_in: int, n_classes: int | None = None) -> None:
        n_out = 1 if n_classes is None else n_classes
        _require_sizes(n_in, n_out)
        super().__init__(n_in, n_out)


class MLP(nn.Sequential):
    """Linear layers, with an activation and then dropout after each hidden one.

    `activation` is a class such as `nn.Tanh`, a module, or "relu", "tanh", "sigmoid" or "gelu".

    >>> tg.models.MLP(4, [16], 3, dropout=0.1)
    MLP(
      (fc1): Linear(in_features=4, out_features=16, bias=True)
      (act1): ReLU()
      (drop1): Dropout(p=0.1, inplace=False)
      (fc2): Linear(in_features=16, out_features=3, bias=True)
    )
    """

    def __init__(
        self,
        n_in: int,
        hidden: Iterable[int] | int,
        n_out: int,
        *,
        activation: Callable[[], nn.Module] | nn.Module | str = nn.ReLU,
        dropout: float = 0.0,
    ) -> None:
        widths = list(hidden) if isinstance(hidden, Iterable) else [hidden]
        _require_sizes(n_in, *widths, n_out)
        super().__init__()
        for number, width in enumerate(widths, 1):
            self.add_module(f"fc{number}", nn.Linear(n_in, width))
            self.add_module(f"act{number}", _make_activation(activation))
            if dropout:
                self.add_module(f"drop{number}", nn.Dropout(dropout))
            n_in = width
        self.add_module(f"fc{len(widths) + 1}", nn.Linear(n_in, n_out))


def _make_activation(activation: Callable[[], nn.Module] | nn.Module | str) -> nn.Module:
    if isinstance(activation, nn.Module):
        return copy.deepcopy(activation)
    if isinstance(activation, str):
        if activation.lower() not in _ACTIVATIONS:
            raise ValueError(f"activation is one of {list(_ACTIVATIONS)}, not {activation!r}.")
        return getattr(nn, _ACTIVATIONS[activation.lower()])()  # type: ignore[no-any-return]
    try:
        return activation()
    except TypeError:
        raise TypeError("activation takes a class such as nn.Tanh, not a function.") from None


def _require_sizes(*sizes: int) -> None:
    if not all(isinstance(size, Integral) and size > 0 for size in sizes):
        raise ValueError(f"Layer sizes must be whole numbers above 0, but they are {list(sizes)}.")
