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
from tinygrad_edu.core.values.broadcasting import fit_gradient
from tinygrad_edu.explain.graph.snapshot import (
    Graph,
    Vertex,
    edges_of,
    found,
    operations_behind,
    value_in,
)


class Replica:
    """With `expand`, each fused operation is run again as the arithmetic that it is made of."""

    def __init__(self, roots: Sequence[Source], expand: bool = False) -> None:
        self.twins: dict[Source, Source] = {}
        for node in operations_behind(roots):
            twin = copy.copy(node)
            twin.edges = [replace(edge, source=self.twin(edge.source)) for edge in node.edges]
            twin.untracked = [replace(e, source=self.twin(e.source)) for e in node.untracked]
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
            if root.needs_grad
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


def _has_the_same_gradients(node: Node, last: Node, outside: dict[Source, Source]) -> bool:
    """A rule may cap a gradient or avoid a 0 · ∞, where its plain arithmetic does not."""
    needed = [node.values[slot] for slot in node.saved_slots(recording=False)]
    if not node.edges or any(isinstance(value, Dropped) for value in needed):
        return True
    out = node.values[-1]
    start = np.random.default_rng(0).uniform(1, 2, out.shape).astype(out.dtype)
    totals: dict[Source, Any] = {last: start}
    with np.errstate(all="ignore"):
        for _ in walk(totals):
            pass
        by_rule = node.backward(start, node.edges, node.values)
    return all(
        np.allclose(
            totals.get(leaf, 0),
            part := fit_gradient(given, edge.shape, edge.dtype),
            0.1,
            1e-2 * (1 + np.abs(part).max(initial=0, where=np.isfinite(part))),
            True,
        )
        for leaf, (edge, given) in zip(outside, by_rule, strict=False)
    )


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
    outside: dict[Source, Source] = {}
    for edge in edges_of(node):
        args[edge.position]._requires_grad = args[edge.position].is_floating_point()
        outside[args[edge.position]] = edge.source

    given = [version for version in node.versions[:-2] if version is not None]
    token = current_scope.set(Scope(node.scope, Call(node.primitive.name, given), node.place))
    try:
        with enable_grad(), events.muted():
            result = node.primitive.forward(*args)
    finally:
        current_scope.reset(token)
    last = (result[0] if node.primitive.keeps else result).grad_fn
    if last is None or not _has_the_same_gradients(node, last, outside):
        return node
    parts = nodes_behind([last])
    if node.grad is not None and not isinstance(node.grad, Dropped):
        with np.errstate(all="ignore"):
            for part, grad, _ in walk({last: node.grad}):
                part.grad, part.walked_at = grad, node.walked_at
    last.grad, last.walked_at, last.hooks = node.grad, node.walked_at, node.hooks
    last.symbol = node.symbol
    # The parts take the node's place in time, in the gap that follows the node before it.
    earlier = max(
        (edge.source.order for edge in edges_of(node) if isinstance(edge.source, Node)), default=0
    )
    gap = min(node.order - earlier, getattr(node, "gap", 1)) / len(parts)
    for number, part in enumerate(parts, 1 - len(parts)):
        vars(part).update(order=node.order + number * gap, gap=gap)
        part.edges = [replace(e, source=outside.get(e.source, e.source)) for e in part.edges]
        if node.untracked:  # no gradient goes to those inputs
            others = [edge.source for edge in node.untracked]
            part.untracked = [edge for edge in part.edges if edge.source in others]
            part.edges = [edge for edge in part.edges if edge.source not in others]
        outside[part] = _opened(part)
    return outside[last]  # type: ignore[return-value]
