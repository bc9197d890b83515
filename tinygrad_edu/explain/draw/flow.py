"""The gradient-flow view: how large each gradient is, and what is wrong where."""

import math

import numpy as np

from tinygrad_edu.autograd import origins
from tinygrad_edu.explain.graph.snapshot import Graph, Vertex

# One shade for each power of ten. They darken steadily, so they survive printing in grey.
SHADES = ["#ffffff", "#fff3d6", "#fee0a3", "#fec46a", "#fb9a3c", "#e36f17", "#b84a08", "#7a2e05"]
LOWEST_POWER = -6
BLOCKED, BROKEN = "#c6dbef", "#f5b5e0"


def size_of(vertex: Vertex) -> float | None:
    """The root mean square of its gradient, which is 0 if that is only rounding."""
    is_rounding = vertex.grad is not None and not vertex.without_rounding(vertex.grad).any()
    return 0.0 if is_rounding else vertex.grad_size


def shade(size: float | None) -> str:
    if size is None or size == 0:
        return BLOCKED
    if not math.isfinite(size):
        return BROKEN
    return SHADES[min(max(round(math.log10(size)) - LOWEST_POWER, 0), len(SHADES) - 1)]


def findings(graph: Graph) -> dict[Vertex, str]:
    """A few words for each value at which the gradient stops or breaks."""
    found = {vertex: note for vertex in graph.vertices if (note := _blockage(vertex))}
    roots = [root.node for root in graph.roots if root.node and origins.fault_in(root.value)]
    gradients = {
        source: vertex.grad for source, vertex in graph.by_source.items() if vertex.grad is not None
    }
    nodes = [vertex.node for vertex in graph.operations if vertex.node]
    if roots:  # a mask of -inf does no harm, so only a fault that got to the end is traced
        first = graph.by_source.get(origins.origin_of_value(roots[0]), graph.roots[0])
        leaves = [
            v for v in first.operands.values() if not v.node and origins.fault_in(v.value) == "NaN"
        ]
        first = leaves[0] if leaves else first
        found[first] = f"first {origins.fault_in(first.value) or 'NaN'}"
    elif node := origins.origin_of_gradient(nodes, gradients):
        vertex = graph.by_source[node]
        fault = min(
            filter(None, (origins.fault_in(v.grad) for v in vertex.operands.values())),
            default="NaN",
        )
        found[vertex] = f"first {fault} gradient"
    return found


def _blockage(vertex: Vertex) -> str | None:
    if not vertex.needs_grad:
        if vertex.kind == "parameter":
            return "frozen"
        version = vertex.version
        is_cut = version and (version.hides_from or version.cut_by) and not vertex.is_internal
        return "detached" if is_cut else None
    if vertex.node and vertex.node.primitive.rectifies and vertex.value is not None:
        dead, units = dead_units(vertex.value)
        if dead == units or (2 * dead > units and len(vertex.value) >= 8 and vertex.value.ndim > 1):
            return "dead" if units == 1 else f"{dead} of {units} units dead"
    return None


def dead_units(output: np.ndarray) -> tuple[int, int]:
    """(how many units give 0 for the whole batch, how many there are)."""
    axis = 1 if output.ndim == 4 else output.ndim - 1
    alive = (output != 0).any(tuple(other for other in range(output.ndim) if other != axis))
    return alive.size - int(np.count_nonzero(alive)), alive.size
