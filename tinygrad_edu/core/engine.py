"""Backpropagation: walk the graph from the loss to the leaves, applying the chain rule."""

from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import dataclass
from heapq import heapify, heappop, heappush
from operator import attrgetter
from typing import Any

from tinygrad_edu.core.base import TensorBase, Value
from tinygrad_edu.core.node import Edge, Node, Source
from tinygrad_edu.core.recording.hooks import run_gradient_hooks
from tinygrad_edu.core.values.broadcasting import fit_gradient

type Totals = dict[Source, Value]
"""The gradient that has reached each node and leaf so far."""


@dataclass(slots=True)
class Contribution:
    """What one edge adds to the gradient of an input."""

    edge: Edge
    given: Value  # by the rule
    part: Value  # the same, summed over the axes along which the input was broadcast
    total: Value  # the input's gradient so far


def walk(
    totals: Totals, only: Container[Source] | None = None, create_graph: bool = False
) -> Iterator[tuple[Node, Value, list[Contribution]]]:
    """Push the gradients in `totals` back through the graph, yielding after each node.

    The newest node goes first. Everything that used its result is newer still and has had its
    turn, so its gradient is complete. At the end `totals` holds the gradients of the leaves.
    """
    queue = [(-node.order, node) for node in totals if isinstance(node, Node)]
    heapify(queue)
    while queue:
        node = heappop(queue)[1]
        grad = totals.pop(node)
        if node.hooks:
            grad = run_gradient_hooks(node.hooks, grad)
        edges = node.edges if only is None else [edge for edge in node.edges if edge.source in only]
        values = node.saved_tensors(edges) if create_graph else node.saved_arrays(edges)

        contributions = []
        for edge, given in node.backward(grad, edges, values):
            if given is None:
                continue
            source, part = edge.source, given
            if part.shape != edge.shape or part.dtype is not edge.dtype:
                part = fit_gradient(part, edge.shape, edge.dtype)
            total = part
            if source in totals:
                total = totals[source] + part  # never +=: a rule may give one array to two inputs
            elif isinstance(source, Node):
                heappush(queue, (-source.order, source))
            totals[source] = total
            contributions.append(Contribution(edge, given, part, total))
        yield node, grad, contributions

    for leaf in totals:
        if isinstance(leaf, TensorBase) and leaf._hooks:
            totals[leaf] = run_gradient_hooks(leaf._hooks, totals[leaf])


def nodes_behind(
    roots: Sequence[Any], edges_of: Callable[[Node], list[Edge]] = attrgetter("edges")
) -> list[Node]:
    """Every node that the roots were computed from, themselves included, oldest first."""
    found = {root for root in roots if isinstance(root, Node)}
    unvisited = list(found)
    while unvisited:
        for edge in edges_of(unvisited.pop()):
            if isinstance(source := edge.source, Node) and source not in found:
                found.add(source)
                unvisited.append(source)
    return sorted(found, key=lambda node: node.order)


def paths_between(roots: Sequence[Source], targets: Sequence[Source]) -> set[Source]:
    """The targets, and the nodes through which a gradient passes on its way to them."""
    on_a_path = set(targets)
    for node in nodes_behind(roots):
        if any(edge.source in on_a_path for edge in node.edges):
            on_a_path.add(node)
    return on_a_path
