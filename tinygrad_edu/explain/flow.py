"""The gradient-flow view: how large each gradient is, and what is wrong where."""

from __future__ import annotations

import math

import numpy as np

from tinygrad_edu.explain import notation
from tinygrad_edu.explain.graph import Graph, Vertex

# One shade for each power of ten. They darken steadily, so they survive printing in grey.
SHADES = ["#ffffff", "#fff3d6", "#fee0a3", "#fec46a", "#fb9a3c", "#e36f17", "#b84a08", "#7a2e05"]
LOWEST_POWER = -6
BLOCKED, BROKEN = "#c6dbef", "#f5b5e0"


def shade(size: float | None) -> str:
    if size is None or size == 0:
        return BLOCKED
    if not math.isfinite(size):
        return BROKEN
    return SHADES[min(max(round(math.log10(size)) - LOWEST_POWER, 0), len(SHADES) - 1)]


def findings(graph: Graph) -> dict[Vertex, str]:
    """A few words for each value at which the gradient stops or breaks."""
    found = {vertex: note for vertex in graph.vertices if (note := _blockage(vertex))}
    # A mask of -inf does no harm, so look only if a NaN or an infinity got to the end.
    if any(_fault(root.value) for root in graph.roots):
        first = _origin(graph, next(root for root in graph.roots if _fault(root.value)))
        found[first] = f"first {_fault(first.value)}"
        return found
    for vertex in reversed(graph.operations):
        if any(_fault(operand.grad) for operand in vertex.operands.values()):
            kinds = [_fault(operand.grad) for operand in vertex.operands.values()]
            broken = [v for v in vertex.operands.values() if _fault(v.grad)]
            if _fault(vertex.grad) or _is_sole_user(graph, vertex, broken):
                found[vertex] = f"first {max(kinds)} gradient"
                break
    return found


def _is_sole_user(graph: Graph, vertex: Vertex, broken: list[Vertex]) -> bool:
    """Whether the fault must be this vertex's, and not that of another user of its operands."""
    assert vertex.node is not None
    with np.errstate(all="ignore"):
        try:
            parts = vertex.node.backward(vertex.grad, vertex.node.edges, vertex.node.values)
        except (TypeError, AttributeError, RuntimeError):  # its values are gone
            return True
    return any(_fault(np.asarray(part)) for _, part in parts if part is not None)


def _origin(graph: Graph, vertex: Vertex) -> Vertex:
    while causes := [v for v in vertex.operands.values() if _fault(v.value)]:
        nans = [v for v in causes if _fault(v.value) == "NaN"]
        vertex = (nans or causes)[0]
    return vertex


def _fault(array: np.ndarray | None) -> str:
    if array is None or array.dtype.kind != "f" or np.isfinite(array).all():
        return ""
    return "NaN" if np.isnan(array).any() else "inf"


def _blockage(vertex: Vertex) -> str | None:
    if not vertex.needs_grad:
        if vertex.kind == "parameter":
            return "frozen"
        version = vertex.version
        is_cut = version and (version.hides_from or version.cut_by not in (None, "shift_for_exp"))
        return "detached" if is_cut else None
    if vertex.node and notation.operation_name(vertex) == "relu" and vertex.value is not None:
        dead, units = dead_units(vertex.value)
        if dead == units or (2 * dead > units and len(vertex.value) >= 8 and vertex.value.ndim > 1):
            return "dead" if units == 1 else f"{dead} of {units} units dead"
    return None


def dead_units(output: np.ndarray) -> tuple[int, int]:
    """(how many units give 0 for the whole batch, how many there are)."""
    axis = 1 if output.ndim == 4 else output.ndim - 1
    alive = (output != 0).any(tuple(other for other in range(output.ndim) if other != axis))
    return alive.size - int(np.count_nonzero(alive)), alive.size
