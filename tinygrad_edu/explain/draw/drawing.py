"""`draw`, and the picture that it returns."""

import contextlib
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

import graphviz
import numpy as np

from tinygrad_edu import nn
from tinygrad_edu._tensor import Tensor
from tinygrad_edu.core.node import Node
from tinygrad_edu.explain.draw import attention, layout, markup
from tinygrad_edu.explain.draw import flow as gradient_flow
from tinygrad_edu.explain.draw.detail import Plan, best_picture
from tinygrad_edu.explain.draw.labels import Look
from tinygrad_edu.explain.draw.neurons import NeuronDiagram
from tinygrad_edu.explain.graph import layers
from tinygrad_edu.explain.graph.naming import Names, chosen_names, name_graph
from tinygrad_edu.explain.graph.replica import Replica
from tinygrad_edu.explain.graph.rounding import MOST_OPERATIONS, mark_rounding
from tinygrad_edu.explain.graph.snapshot import Graph, Vertex, operations_behind, sources_of
from tinygrad_edu.explain.graph.tracing import Trace, tensors_in
from tinygrad_edu.explain.graph.variables import own_variables, variables_of_caller

_WIDEST_PNG = 4000  # pixels


class Drawing:
    """A picture of a graph. It shows itself in a notebook.

    `digraph` is a `graphviz.Digraph`. Change it, and `save` follows.
    """

    def __init__(self, digraph: graphviz.Digraph, svg: str | None = None) -> None:
        self.digraph = digraph
        self._rendered = {} if svg is None else {digraph.source: svg}

    @property
    def svg(self) -> str:
        source = self.digraph.source
        if source not in self._rendered:
            self._rendered = {source: layout.render(source, "svg").decode()}
        return self._rendered[source]

    def save(self, path: str | os.PathLike[str]) -> Path:
        """Write a .svg, .png, .pdf or .dot file."""
        path = Path(path)
        kind = path.suffix.lower()[1:]
        if kind in ("svg", "dot"):
            data = (self.svg if kind == "svg" else self.digraph.source).encode()
        elif kind in ("png", "pdf"):
            dpi = 72 * min(2, _WIDEST_PNG / max(layout.size_of(self.svg))) if kind == "png" else 72
            data = layout.render(self.digraph.source, kind, dpi, seconds=5 * layout.TIME_LIMIT)
        else:
            raise ValueError(
                f"A drawing is saved as .svg, .png, .pdf or .dot, not as {path.name!r}."
            )
        path.write_bytes(data)
        return path

    def _repr_svg_(self) -> str:
        return self.svg

    def __repr__(self) -> str:
        return '<Drawing: write it to a file with .save("graph.svg")>'


def draw(
    result: Any,
    *example_input: Any,
    view: Literal["graph", "neurons", "layers"] = "graph",
    model: nn.Module | None = None,
    names: Names = None,
    labels: Sequence[object] | None = None,
    values: bool = True,
    grads: bool = True,
    flow: bool = False,
    depth: int | None = None,
    expand: bool = False,
    fold: bool | None = None,
    fit: bool = True,
) -> Drawing:
    """Draw how a tensor was computed, with the values and, after `backward`, the gradients.

    Args:
        result: a tensor, or several. Or a model, followed by an input to run a copy of it on.
        view: "neurons" is the circles and lines of dense layers. "layers" is a block for each
            layer, with shapes and parameter counts.
        model: the module whose paths name the parameters. It is usually found without this.
        names: names of your choice, as ``{tensor: "name"}`` or ``{"name": tensor}``.
        labels: the tokens, for the maps of attention weights.
        values: False leaves a blank for each value that is computed, for a worksheet.
        grads: False leaves a blank for each gradient, for a worksheet.
        flow: colour the boxes by the size of their gradients, and mark where those stop or break.
        depth: how many levels of modules are open. By default, as many as fit.
        expand: open composed functions, layers and losses into their arithmetic.
        fold: show a repeated block once. By default, only if the picture needs it.
        fit: False lets the picture grow past the size of a slide.

    >>> w = tg.tensor(3.0, requires_grad=True)
    >>> loss = w * w
    >>> "loss = w · w" in tg.draw(loss).digraph.source
    True
    """
    if depth is not None and (not isinstance(depth, int) or depth < 0):
        raise ValueError(f"depth must be a whole number from 0 up, or None, not {depth!r}.")
    if view not in ("graph", "neurons", "layers"):
        raise ValueError(f'view must be "graph", "neurons" or "layers", not {view!r}.')
    variables, trace = variables_of_caller(), None
    if isinstance(result, nn.Module):
        trace = Trace(result, example_input, wants_gradients=flow)
        model, roots = trace.model, trace.roots
        known = [*chosen_names(names), *variables, *own_variables().items()]
        variables = trace.names_of_inputs(known) + trace.earlier_buffers + variables
    elif example_input:
        raise TypeError("Only a model is followed by an input. For a loss, write `model=model`.")
    else:
        roots = sources_of([tensor for _, tensor in tensors_in(result)] or [result], "draw")
    is_copied = expand or flow or len(operations_behind(roots)) <= MOST_OPERATIONS
    replica = Replica(roots, expand) if is_copied else None
    graph = Graph(replica.roots if replica else roots)

    def find(tensor: Tensor) -> Vertex | None:
        return replica.find(graph, tensor) if replica else graph.find(tensor)

    if trace is not None:
        trace.mark_leaves(graph)
    paths = name_graph(graph, find, variables, model, names, expand)
    has_gradients = graph.take_gradients_of_backward()
    is_a_loss = trace is None and graph.roots[0].shape == ()
    if replica and not has_gradients and (flow or (view == "neurons" and is_a_loss and grads)):
        replica.find_gradients(graph)
        has_gradients = True
    if replica and has_gradients:
        _mark_rounding(graph, replica)
    if view == "neurons":
        return Drawing(NeuronDiagram(graph, has_gradients and grads, values).digraph)

    look = Look(gradients=has_gradients or not grads, shown=None if grads else {})
    look.blank = () if values else frozenset(graph.operations)
    look.findings = gradient_flow.findings(graph) if flow else None
    if view == "layers":
        layers.mark_users_plumbing(graph)
        total = sum(
            p.numel() for p in {p for module in paths for p in module.parameters(recurse=False)}
        )
        look = Look(
            shows_layers=True, below=markup.font(f"{total:,} parameters in all", markup.FAINT)
        )
    elif values:
        look.below = attention.maps(graph, labels)
    picture = best_picture(graph, Plan(paths, depth, expand, fold, fit, view == "layers"), look)
    return Drawing(picture.digraph, picture.svg)


def _mark_rounding(graph: Graph, replica: Replica) -> None:
    """That needs the values of the forward pass, which an optimizer's step may have replaced."""
    (root, *others), start = replica.roots, graph.roots[0].grad
    if isinstance(root, Node) and not others and isinstance(start, np.ndarray):
        with contextlib.suppress(RuntimeError):
            replica.require_saved_values()
            mark_rounding(graph, root, start)
