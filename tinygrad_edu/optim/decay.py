"""Which parameters a penalty should shrink."""

from __future__ import annotations  # so that `inspect.signature` needs no late import

import re
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tinygrad_edu.nn import Module, Parameter

_BIAS = re.compile(r"bias|intercept|^b(\d*|_.*)$")
_SCALING_LAYER = re.compile(r"Norm(\dd)?$|^PReLU$")


def split_weights(model: Module) -> tuple[list[Parameter], list[Parameter]]:
    """(the weights, the rest). The rest are biases, and the scales of norm layers.

    A bias only shifts the output, so a large one does not make the model more flexible.
    """
    weights: list[Parameter] = []
    spared: list[Parameter] = []
    layers = {path: type(module).__name__ for path, module in model.named_modules()}
    for path, parameter in model.named_parameters():
        owner, _, name = path.rpartition(".")
        is_spared = _BIAS.search(name) or _SCALING_LAYER.search(layers[owner])
        (spared if is_spared else weights).append(parameter)
    return weights, spared


def decay_groups(model: Module, weight_decay: float) -> list[dict[str, Any]]:
    """Parameter groups that decay the weights, and spare biases and the scales of norm layers.

    A bias is a parameter with ``bias`` or ``intercept`` in its name, or named like ``b`` or ``b1``.

    >>> sgd = optim.SGD(optim.decay_groups(nn.Linear(4, 3), 1e-4), lr=0.1)
    >>> [group["weight_decay"] for group in sgd.param_groups]
    [0.0001, 0.0]
    """
    if not weight_decay >= 0:
        raise ValueError(f"weight_decay cannot be negative, but is {weight_decay}.")
    weights, spared = split_weights(model)
    return [
        {"params": weights, "weight_decay": weight_decay},
        {"params": spared, "weight_decay": 0.0},
    ]
