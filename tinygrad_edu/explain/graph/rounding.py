"""Find the gradients that are 0 but for rounding, as that of a bias in front of a batch norm.

Such a gradient is what is left when large terms cancel. So the backward pass is run again, with
every gradient shaken a little. That spoils the cancelling, and the result moves by far more than
its own size. A gradient that is truly tiny hardly moves.
"""

import copy
from dataclasses import replace
from typing import Any

import numpy as np

from tinygrad_edu.core.base import Array
from tinygrad_edu.core.engine import nodes_behind, walk
from tinygrad_edu.core.node import Node, Source
from tinygrad_edu.explain.graph.snapshot import Graph

MOST_OPERATIONS = 5000
_SHAKE, _ROUNDING = 1000, 8  # in units of the dtype's smallest step


@np.errstate(all="ignore")
def mark_rounding(graph: Graph, root: Source, start: Array) -> None:
    """Give each vertex the `noise` below which an element of its gradient is only rounding."""
    if not isinstance(root, Node) or len(graph.operations) > MOST_OPERATIONS:
        return
    twins: dict[Source, Source] = {}
    for node in nodes_behind([root]):  # copies with no hooks, which must not run again
        twin = twins[node] = copy.copy(node)
        twin.hooks, twin.edges = (
            None,
            [replace(e, source=twins.get(e.source, e.source)) for e in node.edges],
        )
    for source in graph.by_source:
        twins.setdefault(source, source)
    still, *shaken = (_gradients(twins[root], start, seed) for seed in (None, 0, 1))
    for source, vertex in graph.by_source.items():
        if isinstance(grad := still.get(twins[source]), np.ndarray | np.generic):
            moves = [np.abs(other[twins[source]] - grad) for other in shaken]
            vertex.noise = np.maximum(*moves) * (_ROUNDING / _SHAKE)


def _gradients(root: Source, start: Array, seed: int | None) -> dict[Source, Any]:
    chance = np.random.default_rng(seed)

    def shake(grad: Any) -> Any:
        if seed is None or not isinstance(grad, np.ndarray | np.generic):
            return grad
        grad = np.asarray(grad)
        size = min(_SHAKE * np.finfo(grad.dtype).eps, 0.01)
        return (grad * (1 + size * chance.standard_normal(grad.shape))).astype(grad.dtype)

    totals, found = {root: shake(start)}, {}
    steps = walk(totals)
    while any(isinstance(source, Node) for source in totals):  # the leaves' hooks come after that
        node, found[node], contributions = next(steps)
        for sent in contributions:
            totals[sent.edge.source] = shake(totals[sent.edge.source])
    return found | totals
