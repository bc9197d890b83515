"""From an estimator's parameters to a network and an optimizer."""

import copy
import inspect
from collections.abc import Callable
from typing import Any

from tinygrad_edu import models, nn, optim
from tinygrad_edu.core.base import Array, wrap
from tinygrad_edu.training.modes import evaluating

_OPTIMIZERS = {
    name.lower(): kind
    for name, kind in vars(optim).items()
    if isinstance(kind, type) and issubclass(kind, optim.Optimizer) and kind is not optim.Optimizer
}


def layers(n_in: int, hidden: Any, n_out: int, activation: Any, dropout: float) -> nn.Module:
    """An MLP, or one linear layer. In float32, a row's prediction would vary with its batch."""
    if callable(hidden):
        raise TypeError(
            "hidden takes layer widths. Pass a function that builds a Module as module=."
        )
    mlp = models.MLP(n_in, hidden, n_out, activation=activation, dropout=dropout).double()
    if len(mlp) > 1:
        return mlp
    if dropout:
        raise ValueError("dropout acts on hidden layers, and with hidden=() there are none.")
    for parameter in mlp.parameters():  # a linear model has no symmetry for chance to break
        nn.init.zeros_(parameter)
    return next(mlp.children())


def own_module(build: Callable[[int, int], nn.Module], rows: Array, n_out: int) -> nn.Module:
    """What `build` makes, in float64 if it can run in that."""
    if isinstance(build, nn.Module) or not callable(build):
        raise TypeError(
            "module is a function of (n_in, n_out) that builds a Module, since each fit needs a "
            "new one. Write `module=lambda n_in, n_out: ...`."
        )
    built = build(rows.shape[1], n_out)
    if not isinstance(built, nn.Module) or not list(built.parameters()):
        raise TypeError(f"module must return an nn.Module with parameters, but gave {built!r}.")
    try:
        return _tried(copy.deepcopy(built).double(), rows, n_out)
    except RuntimeError:  # its forward makes float32 tensors, such as a first hidden state
        return _tried(copy.deepcopy(built), rows, n_out)


def _tried(network: nn.Module, rows: Array, n_out: int) -> nn.Module:
    two_rows = wrap(rows[[0, -1]]).to(next(network.parameters()).dtype)
    with evaluating(network):
        shape = getattr(network(two_rows), "shape", None)
    if shape != (2, n_out) and (shape, n_out) != ((2,), 1):
        found = "no tensor" if shape is None else f"shape {list(shape)}"
        raise ValueError(f"For 2 rows the module must give shape [2, {n_out}], but gave {found}.")
    return network


def is_lbfgs(kind: Any) -> bool:
    make = _by_name(kind)
    return getattr(make, "func", make) is optim.LBFGS  # it may be in a `functools.partial`


def _by_name(kind: Any) -> Any:
    return _OPTIMIZERS.get(kind.lower()) if isinstance(kind, str) else kind


def optimizer_for(
    network: nn.Module, kind: Any, lr: float | None, momentum: float, weight_decay: float
) -> optim.Optimizer:
    make = _by_name(kind)
    if not callable(make):
        raise ValueError(
            f"optimizer is one of {sorted(_OPTIMIZERS)}, or a class or function that makes one "
            f"from the parameters, not {kind!r}."
        )
    given = {"lr": lr, "momentum": momentum or None, "weight_decay": weight_decay or None}
    given = {name: value for name, value in given.items() if value is not None}
    try:
        inspect.signature(make).bind_partial(**given)
    except TypeError as error:
        raise ValueError(f"optimizer={kind!r} does not take these settings: it {error}.") from None
    parameters = optim.decay_groups(network, weight_decay) if weight_decay else network.parameters()
    return make(parameters, **_defaults(make, network) | given)  # type: ignore[no-any-return]


def _defaults(kind: Any, network: nn.Module) -> dict[str, Any]:
    """PyTorch's rates suit long runs on large data. These suit a standardised table."""
    if kind in (optim.Adam, optim.AdamW):  # a linear model's few weights each have far to go
        return {"lr": 0.03 if isinstance(network, nn.Linear) else 0.003}
    if kind is optim.SGD:
        return {"lr": 0.01}
    if kind is optim.LBFGS:
        return {"line_search_fn": "strong_wolfe", "tolerance_change": 1e-13, "history_size": 20}
    return {}
