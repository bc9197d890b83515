"""`draw`, and the picture that it returns."""

import copy
import functools
import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import graphviz

from tinygrad_edu import nn
from tinygrad_edu._tensor import Tensor
from tinygrad_edu.core.observers import events
from tinygrad_edu.core.recording.grad_mode import enable_grad
from tinygrad_edu.core.values.generator import Generator, current_generator, using_generator
from tinygrad_edu.explain.draw import flow as gradient_flow
from tinygrad_edu.explain.draw import layout
from tinygrad_edu.explain.draw.detail import Plan, best_picture
from tinygrad_edu.explain.draw.labels import Look
from tinygrad_edu.explain.graph.naming import Names, chosen_names, name_graph
from tinygrad_edu.explain.graph.replica import Replica
from tinygrad_edu.explain.graph.snapshot import Graph, sources_of
from tinygrad_edu.explain.graph.variables import Variables, variables_of_caller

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
    model: nn.Module | None = None,
    names: Names = None,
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
        model: the module whose paths name the parameters. It is usually found without this.
        names: names of your choice, as ``{tensor: "name"}`` or ``{"name": tensor}``.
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
    variables = variables_of_caller()
    data: list[Any] = []
    if isinstance(result, nn.Module):
        model, data, result = _run_a_copy(result, example_input)
        variables = _passed_on(variables, names, example_input, data) + variables
    elif example_input:
        raise TypeError("Only a model is followed by an input. For a loss, write `model=model`.")
    tensors = list(_tensors_in(result)) or [result]
    roots = sources_of(tensors, "draw")
    replica = Replica(roots, expand) if expand or flow else None
    graph = Graph(replica.roots if replica else roots)
    find = functools.partial(replica.find, graph) if replica else graph.find
    for tensor in _tensors_in(data):
        if vertex := find(tensor):
            vertex.kind, vertex.needs_grad = "input", False
    paths = name_graph(graph, find, variables, model, names)
    has_gradients = graph.take_gradients_of_backward()
    look = Look(gradients=has_gradients or not grads, shown=None if grads else {})
    if flow and replica:
        if not has_gradients:
            replica.find_gradients(graph)
        look.findings = gradient_flow.findings(graph)
    picture = best_picture(graph, Plan(paths, depth, expand, fold, fit), look)
    return Drawing(picture.digraph, picture.svg)


def _tensors_in(value: Any) -> Iterator[Tensor]:
    if isinstance(value, Tensor):
        yield value
    elif isinstance(value, tuple | list | Mapping):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from _tensors_in(item)


def _run_a_copy(model: nn.Module, inputs: tuple[Any, ...]) -> tuple[nn.Module, list[Any], Any]:
    """A copy has its own buffers and draws from its own stream, so the original stays as it is."""
    if not inputs:
        raise TypeError("To draw a model, give it an example: `tg.draw(model, example_input)`.")
    held = _tensors_in([list(vars(module).values()) for module in model.modules()])
    twin = copy.deepcopy(model, {id(t): t.detach().clone() for t in held if t.grad_fn is not None})
    # An input that requires grad has every operation on it recorded, even in a frozen model.
    data = [
        x.detach().clone().requires_grad_(x.is_floating_point()) if isinstance(x, Tensor) else x
        for x in inputs
    ]
    stream = Generator().set_state(current_generator().get_state())
    with using_generator(stream), enable_grad(), events.muted():
        outputs = list(_tensors_in(twin(*data)))
    return twin, data, [output for output in outputs if output.requires_grad] or outputs


def _passed_on(
    variables: Variables, names: Names, inputs: tuple[Any, ...], copies: list[Any]
) -> Variables:
    """The names of the example inputs, for their copies."""
    known = [*chosen_names(names), *variables, *(("x", x) for x in inputs)]
    pairs = list(zip(inputs, copies, strict=True))
    return [(name, twin) for name, value in known for x, twin in pairs if value is x]
