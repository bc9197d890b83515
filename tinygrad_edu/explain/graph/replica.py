"""A copy of a graph's nodes, which can be walked or opened up without touching the original."""

import copy
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from tinygrad_edu._tensor import Tensor
from tinygrad_edu.core.backward import source_of
from tinygrad_edu.core.base import wrap
from tinygrad_edu.core.engine import nodes_behind, walk
from tinygrad_edu.core.node import Node, Source
from tinygrad_edu.core.observers import events
from tinygrad_edu.core.observers.keeping import Dropped
from tinygrad_edu.core.observers.provenance import Call, Scope, current_scope, line_of
from tinygrad_edu.core.recording.grad_mode import enable_grad
from tinygrad_edu.explain.graph.snapshot import Graph, Vertex, found, operations_behind, value_in


class Replica:
    """With `expand`, each fused operation is run again as the arithmetic that it is made of."""

    def __init__(self, roots: Sequence[Source], expand: bool = False) -> None:
        self.twins: dict[Source, Source] = {}
        for node in operations_behind(roots):
            twin = copy.copy(node)
            twin.edges = [replace(edge, source=self.twin(edge.source)) for edge in node.edges]
            twin.values = [v if (array := found(v)) is None else array for v in node.values]
            twin.released = False
            self.twins[node] = _opened(twin) if expand else twin
        self.roots = [self.twin(root) for root in roots]

    def twin(self, source: Source) -> Source:
        return self.twins.get(source, source)

    def find(self, graph: Graph, tensor: Tensor) -> Vertex | None:
        """A tensor's vertex in the snapshot of this replica."""
        twin = self.twins.get(source_of(tensor))
        return graph.find(tensor) if twin is None else graph.by_source.get(twin)

    @np.errstate(all="ignore")
    def find_gradients(self, graph: Graph) -> None:
        """Fill in what backward would give for the sum of the roots, changing no `.grad`."""
        self.require_saved_values()
        totals = {
            source: np.ones(root.shape, getattr(root.value, "dtype", None))
            for source, root in zip(self.roots, graph.roots, strict=True)
        }
        reached: dict[Source, Any] = {node: grad for node, grad, _ in walk(totals)}
        for source, grad in (reached | totals).items():
            if source in graph.by_source:
                graph.by_source[source].set_grad(grad)

    def require_saved_values(self) -> None:
        """Raise unless every rule would get the values that the forward pass used."""
        for node in nodes_behind(self.roots):
            for slot in node.saved_slots(recording=False):
                version = node.versions[slot]
                if version is not None and version.changed_since(node.order):
                    raise _value_is_gone(
                        node, "has been changed since, as by an optimizer step", ""
                    )
                if isinstance(node.values[slot], Dropped):
                    advice = ", or pass `retain_graph=True` to backward()"
                    raise _value_is_gone(
                        node,
                        "was freed by backward(), as it is large or newer graphs needed the room",
                        advice,
                    )


def _value_is_gone(node: Node, how: str, advice: str) -> RuntimeError:
    return RuntimeError(
        f"A value that `{node.primitive.name}` needs for its derivative {how}.\n"
        f"  used at {line_of(node.place)}\n"
        f"Make the walk first, right after the forward pass{advice}."
    )


def _is_saturated(p: Any) -> bool:
    return bool((p * (1 - p) <= 1e-12).any())


def _opened(node: Node) -> Node:
    """The last of the nodes that a fused node opens into, or itself if it cannot be opened."""
    if not node.primitive.fused:
        return node
    args = node.values[:-2]
    for slot, value in enumerate(args):
        if isinstance(value, np.ndarray | Dropped):
            if value_in(node, slot) is None:
                return node
            args[slot] = wrap(value, node.versions[slot])  # type: ignore[arg-type]
    if node.primitive.name == "binary_cross_entropy" and _is_saturated(node.values[0]):
        return node  # its rule caps the gradient there, which its arithmetic would not
    outside: dict[Source, Source] = {}
    for edge in node.edges:
        args[edge.position]._requires_grad = True
        outside[args[edge.position]] = edge.source

    given = [version for version in node.versions[:-2] if version is not None]
    token = current_scope.set(Scope(node.scope, Call(node.primitive.name, given), node.place))
    try:
        with enable_grad(), events.muted():
            result = node.primitive.forward(*args)
    finally:
        current_scope.reset(token)
    last = (result[0] if node.primitive.keeps else result).grad_fn
    if last is None:
        return node
    parts = nodes_behind([last])
    if node.grad is not None and not isinstance(node.grad, Dropped):
        with np.errstate(all="ignore"):
            for part, grad, _ in walk({last: node.grad}):
                part.grad, part.walked_at = grad, node.walked_at
    last.grad, last.walked_at, last.hooks = node.grad, node.walked_at, node.hooks
    # The parts take the node's place in time, in the gap that follows the node before it.
    earlier = max(
        (edge.source.order for edge in node.edges if isinstance(edge.source, Node)), default=0
    )
    gap = min(node.order - earlier, getattr(node, "gap", 1)) / len(parts)
    for number, part in enumerate(parts, 1 - len(parts)):
        vars(part).update(order=node.order + number * gap, gap=gap)
        part.edges = [replace(e, source=outside.get(e.source, e.source)) for e in part.edges]
        outside[part] = _opened(part)
    return outside[last]  # type: ignore[return-value]
