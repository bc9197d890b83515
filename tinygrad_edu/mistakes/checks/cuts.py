"""A graph that is cut between some parameters and the loss."""

from typing import Any

from tinygrad_edu import nn, optim
from tinygrad_edu._tensor import Tensor
from tinygrad_edu.core.base import TensorBase
from tinygrad_edu.core.node import Node
from tinygrad_edu.core.observers.provenance import Cut, current_scope, owners, user_place
from tinygrad_edu.mistakes.records import FIRST_STEPS, Recent, Record
from tinygrad_edu.mistakes.searching import latest_nodes, leaves_behind
from tinygrad_edu.mistakes.warning import warn
from tinygrad_edu.primitives.reductions import shift_for_exp

_MOST_CUTS = 20


def note_cut(recent: Recent, tensor: Tensor, how: str) -> None:
    place = user_place()
    if tensor._node and place not in recent.cut_places and len(recent.cut_places) < _MOST_CUTS:
        recent.cut_places.add(place)
        if any(isinstance(owner, nn.Module) for owner in owners(current_scope.get())):
            recent.cuts_in_forward.add(place)
        if not tensor._node.walked_at:
            for leaf in leaves_behind(tensor._node):
                recent.cuts.setdefault(id(leaf), Cut(how, place))


def note_use(recent: Recent, root: Node | None) -> None:
    """See where values that were cut come back into the graph: before a layer, or after all."""
    recent.cut_feeds_a_layer = recent.cut_is_a_target = False
    if recent.cuts.keys() <= {id(ref()) for ref in recent.reached}:
        return
    before_a_layer: set[Any] = set()
    for node in latest_nodes(root):
        sources = [edge.source for edge in node.edges]
        has_weights = any(isinstance(source, TensorBase) for source in sources)
        if has_weights or node in before_a_layer:
            before_a_layer.update([node, *sources])
        if _takes_a_cut_value(node):
            recent.cut_feeds_a_layer |= node in before_a_layer
            recent.cut_is_a_target |= node not in before_a_layer


def _takes_a_cut_value(node: Node) -> bool:
    in_graph = {edge.position for edge in node.edges}
    return any(
        version.hides_from or version.cut_by not in (None, "no_grad", shift_for_exp.name)
        for position, version in enumerate(node.versions[:-2])
        if version is not None and position not in in_graph
    )


def check_cuts(recent: Recent, optimizer: optim.Optimizer, record: Record) -> None:
    """One step could be one turn of a schedule, so it takes all the first steps to be sure."""
    params = optimizer._all_params()
    starved = [p for p in params if id(p) in recent.cuts and p._received is None]
    if recent.backward_at > record.stepped_at:
        record.times_cut.update(id(param) for param in starved if param._grad is None)
    starved = [param for param in starved if record.times_cut[id(param)] == FIRST_STEPS]
    if not starved:
        return
    how, place = recent.cuts[id(starved[0])]
    # A target network's output is cut on purpose, and so is an output that is only logged.
    is_inside_model = place in recent.cuts_in_forward and not recent.cut_is_a_target
    if recent.cut_feeds_a_layer or is_inside_model or all(p._received is None for p in params):
        warn(
            "graph cut",
            f"`{how}` cuts the graph here, so no gradient reaches {recent.name_of(starved)}, "
            "although the optimizer is meant to train them. Keep to tensor operations that have a "
            "derivative from there to the loss. To freeze a layer, call `requires_grad_(False)`.",
            place,
        )
