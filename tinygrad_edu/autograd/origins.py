"""Trace a NaN or an infinity back to the operation that made it."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from tinygrad_edu.core.base import raw
from tinygrad_edu.core.node import Node, Source
from tinygrad_edu.core.observers.keeping import Dropped
from tinygrad_edu.core.recording.custom_nodes import Bundle


def fault_in(value: Any) -> str:
    """ "NaN", "inf", or "" for a value that is finite or no longer there."""
    if isinstance(value, Bundle):
        return min(filter(None, map(fault_in, value.values())), default="")
    if isinstance(value, Dropped):
        value = value.find() if value.rms is None else value.rms
    value = raw(value)
    if not isinstance(value, np.ndarray | float | np.floating) or np.isfinite(value).all():
        return ""
    return "NaN" if np.isnan(value).any() else "inf"


def origin_of_value(node: Node) -> Node:
    """The operation at which the fault in a node's result began.

    An infinity that an operation made counts as the cause of a later NaN, as in 0 · log(0).
    One that was put there, as a mask is, does not.
    """
    maker_of_nan = node
    while True:
        if fault_in(node.values[-1]) == "NaN":
            maker_of_nan = node
        causes = [
            (fault, edge.source)
            for edge in node.edges
            if isinstance(edge.source, Node)
            and (fault := _fault_along(node, edge.position, edge.source))
        ]
        if not causes:
            break
        node = min(causes, key=lambda cause: cause[0])[1]  # "NaN" sorts before "inf"
    was_given_inf = any(fault_in(value) == "inf" for value in node.values[:-2])
    return maker_of_nan if was_given_inf and fault_in(maker_of_nan.values[-1]) == "NaN" else node


def _fault_along(node: Node, position: int, source: Node) -> str:
    value = node.values[position]
    is_gone = value is None or (isinstance(value, Dropped) and value.find() is None)
    if not is_gone:
        return fault_in(value)
    # It was too large to keep, so see whether anything that it came from is at fault.
    unvisited, seen = [source], {source}
    while unvisited and len(seen) < 20:
        earlier = unvisited.pop()
        if fault := min(filter(None, map(fault_in, earlier.values)), default=""):
            return fault
        behind = {edge.source for edge in earlier.edges if isinstance(edge.source, Node)} - seen
        unvisited += behind
        seen |= behind
    return ""


def origin_of_gradient(
    nodes: Sequence[Node], gradients: Mapping[Source, Any], fault: str = ""
) -> Node | None:
    """The first of `nodes`, going backward, whose rule gave a gradient with that (or any) fault."""

    def is_bad(grad: Any) -> bool:
        return fault_in(grad) == fault if fault else bool(fault_in(grad))

    for node in sorted(nodes, key=lambda node: -node.order):
        edges = [edge for edge in node.edges if is_bad(gradients.get(edge.source))]
        if edges and node in gradients:
            # Its input may have other users, so ask the rule again if its values are still there.
            if any(isinstance(value, Dropped) for value in (*node.values, gradients[node])):
                if node.primitive.rules and not node.saved_slots():
                    continue  # such a rule only passes the gradient on
                return node
            with np.errstate(all="ignore"):
                parts = node.backward(gradients[node], edges, node.values)
            if any(is_bad(part) for _, part in parts):
                return node
    return None


def gradients_left_on(nodes: Sequence[Node]) -> dict[Source, Any]:
    """What the latest backward pass brought to each node."""
    latest = max((node.walked_at for node in nodes), default=0)
    return {node: node.grad for node in nodes if latest and node.walked_at == latest}
