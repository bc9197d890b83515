"""What an optimizer's next step would do, found on a copy of it."""

import copy
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from tinygrad_edu import optim
from tinygrad_edu._tensor import Tensor
from tinygrad_edu.core.base import Array, wrap
from tinygrad_edu.core.observers import events
from tinygrad_edu.explain.graph.snapshot import Vertex


class Update(NamedTuple):
    vertex: Vertex
    old: Array
    new: Array
    optimizer: str
    rate: float | None  # set if the update is just ``old - rate * grad``


def updates_of(optimizer: optim.Optimizer, find: Callable[[Tensor], Vertex | None]) -> list[Update]:
    if not isinstance(optimizer, optim.Optimizer):
        raise TypeError(f"optimizer must come from `optim`, not be {type(optimizer).__name__}.")
    twin = copy.deepcopy(optimizer)
    pairs = []
    for group, copied in zip(optimizer.param_groups, twin.param_groups, strict=True):
        extras = ("momentum", "weight_decay", "maximize")
        is_plain = type(optimizer) is optim.SGD and not any(group[name] for name in extras)
        for param, its_copy in zip(group["params"], copied["params"], strict=True):
            vertex, its_copy._grad = find(param), None
            if vertex is not None and vertex.grad is not None:
                if param._version.changed_since(vertex.used_at):
                    raise RuntimeError(
                        f"{vertex.name} has changed since the forward pass. To see an update, "
                        "pass the optimizer before its step()."
                    )
                its_copy._grad = wrap(np.array(vertex.grad))
                pairs.append((vertex, param, its_copy, float(group["lr"]) if is_plain else None))
    with events.muted():
        twin.step()
    name = type(optimizer).__name__
    return [Update(v, old._array.copy(), new._array, name, rate) for v, old, new, rate in pairs]
