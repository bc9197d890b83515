"""Hidden units that start equal, and so can never differ."""

import weakref
from typing import Any

import numpy as np

from tinygrad_edu import optim
from tinygrad_edu.core.base import TensorBase
from tinygrad_edu.core.node import Node
from tinygrad_edu.mistakes.records import Recent
from tinygrad_edu.mistakes.searching import latest_nodes, source_at
from tinygrad_edu.mistakes.warning import warn

_UNIT_AXIS = {"linear": 0, "conv2d": 0, "matmul": -1}  # of the weight, which is the second input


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
            feeds_a_layer.update(edge.source for edge in node.edges)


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
