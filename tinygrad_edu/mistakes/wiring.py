"""Parameters that take part in the model, and yet cannot learn."""

from __future__ import annotations

import weakref
from collections.abc import Iterator
from typing import Any

import numpy as np

from tinygrad_edu import nn, optim
from tinygrad_edu._tensor import Tensor
from tinygrad_edu.core.base import TensorBase
from tinygrad_edu.core.node import Node
from tinygrad_edu.core.provenance import user_place
from tinygrad_edu.mistakes.memory import FIRST_STEPS, Recent, Record, optimizers
from tinygrad_edu.mistakes.searching import latest_nodes, leaves_behind, source_at
from tinygrad_edu.mistakes.warning import warn

_MOST_CUTS = 20
_UNIT_AXIS = {"linear": 0, "conv2d": 0, "matmul": -1}  # of the weight, which is the second input


def note_leaves(recent: Recent, leaves: list[Tensor]) -> None:
    recent.reached = [weakref.ref(leaf) for leaf in leaves]
    places = [(id(p), p._version.written_from) for p in leaves if isinstance(p, nn.Parameter)]
    recent.made_in_forward = [(n, at) for n, at in places if at and at[0].co_name == "forward"]


def check_optimizer_holds_model(recent: Recent, optimizer: optim.Optimizer, record: Record) -> None:
    reached = [leaf for ref in recent.reached if (leaf := ref()) is not None]
    held = {param for other, _ in optimizers() for param in other._all_params()}
    strays = [leaf for leaf in reached if leaf not in held]
    if recent.backward_at < record.stepped_at:
        return
    for number, place in recent.made_in_forward:
        if number not in map(id, held) and record.is_news("made in forward"):
            warn(
                "made in forward",
                "This layer is made inside `forward`, so it starts afresh at each call and the "
                "optimizer never sees it. Make it in `__init__`, as an attribute of `self`.",
                place,
            )
    if not strays:
        return
    params, models = optimizer._all_params(), recent.live_models()
    for model in models:
        for where, kind, hidden in _plain_containers(model):
            if not hidden.isdisjoint(strays) and record.is_news("plain container"):
                warn(
                    "plain container",
                    f"`{where}` is a plain Python container, so `parameters()` leaves out what is "
                    f"in it, and the optimizer never trains that. Make it an `nn.{kind}`.",
                )
    in_models = {param for model in models for param in model.parameters()}
    set_by_hand = {p for p in params if p._grad is not None and p._received is None}
    busy = in_models.union(reached, set_by_hand)
    idle = [param for param in params if param.requires_grad and param not in busy]
    missed = [stray for stray in strays if stray in in_models]
    was_replaced = any(stray._version.written_at > record.made_at for stray in missed)
    is_unrelated = len(idle) == len(params) and not any(id(p) in recent.cuts for p in params)
    if idle and missed and (was_replaced or is_unrelated) and record.is_news("other parameters"):
        warn(
            "other parameters",
            f"The optimizer does not hold {recent.name_of(missed)}, which the loss depends on. It "
            "holds parameters of another model, or ones that have since been replaced. Make the "
            "optimizer after the model is final, from `model.parameters()`.",
        )


def _plain_containers(model: nn.Module) -> Iterator[tuple[str, str, set[Any]]]:
    """(the attribute, the container that it should be, the parameters hidden in it)."""
    registered = set(model.parameters())
    for module in model.modules():
        for name, value in vars(module).items():
            if isinstance(value, list | tuple | dict | set):
                found = list(_contents(value))
                layers = [item for item in found if isinstance(item, nn.Module)]
                params = {item for item in found if isinstance(item, nn.Parameter)}
                params.update(param for layer in layers for param in layer.parameters())
                kind = "Module" if layers else "Parameter"
                kind += "Dict" if isinstance(value, dict) else "List"
                yield f"{type(module).__name__}.{name}", kind, params - registered


def _contents(container: Any, depth: int = 2) -> Iterator[Any]:
    for item in container.values() if isinstance(container, dict) else container:
        is_nested = depth and isinstance(item, list | tuple | dict)
        yield from _contents(item, depth - 1) if is_nested else [item]


def note_cut(recent: Recent, tensor: Tensor, how: str) -> None:
    place = user_place()
    if tensor._node and place not in recent.cut_places and len(recent.cut_places) < _MOST_CUTS:
        recent.cut_places.add(place)
        if not tensor._node.walked_at:
            for leaf in leaves_behind(tensor._node):
                recent.cuts.setdefault(id(leaf), (how, place))


def check_cuts(recent: Recent, optimizer: optim.Optimizer, record: Record) -> None:
    """One step could be one turn of a schedule, so it takes all the first steps to be sure."""
    starved = [p for p in optimizer._all_params() if id(p) in recent.cuts and p._received is None]
    if recent.backward_at > record.stepped_at:
        record.times_cut.update(id(param) for param in starved if param._grad is None)
    starved = [param for param in starved if record.times_cut[id(param)] == FIRST_STEPS]
    if starved:
        how, place = recent.cuts[id(starved[0])]
        warn(
            "graph cut",
            f"`{how}` cuts the graph here, so no gradient reaches {recent.name_of(starved)}, "
            "although the optimizer is meant to train them. Keep to tensor operations that have a "
            "derivative from there to the loss. To freeze a layer, call `requires_grad_(False)`.",
            place,
        )


def find_twin_units(recent: Recent, root: Node) -> None:
    """Note the hidden layers whose units all have the same weights."""
    feeds_a_layer: set[Any] = set()
    for node in latest_nodes(root):
        axis = _UNIT_AXIS.get(node.primitive.name)
        weight = None if axis is None else source_at(node, 1)
        is_layer = isinstance(weight, TensorBase) and weight._array.ndim > 1
        if is_layer and node in feeds_a_layer and _are_twins(weight._array, axis):  # type: ignore[union-attr]
            recent.twin_units.append((weakref.ref(weight), axis, node.place))  # type: ignore[arg-type]
        if is_layer or node in feeds_a_layer:
            feeds_a_layer.update(edge[1] for edge in node.edges)


def check_twin_units(recent: Recent, optimizer: optim.Optimizer) -> None:
    """Equal units are fine if anything can tell them apart, so see whether the first steps did."""
    params = set(optimizer._all_params())
    for ref, axis, place in recent.twin_units:
        weight = ref()
        if weight is None or weight not in params or weight._grad is None:
            continue
        if _are_twins(weight._array, axis) and _are_twins(weight._grad._array, axis):
            warn(
                "equal weights",
                f"All {weight.shape[axis]} units of {recent.name_of([weight])} started with the "
                "same weights. They get the same gradients, so they can never differ, and the "
                "layer acts as one unit. Start the weights at random, as layers do by default.",
                place,
            )
            return


def _are_twins(weight: Any, axis: Any) -> bool:
    units = np.moveaxis(weight, axis, 0)
    if len(units) < 2:
        return False
    slack = 1e-5 * np.abs(units[0]).max(initial=0)
    return all(np.abs(unit - units[0]).max(initial=0) <= slack for unit in units[1:])
