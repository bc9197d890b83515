"""`Backprop`: the engine's own walk, run once and recorded."""

import bisect
import os
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from tinygrad_edu import nn, optim
from tinygrad_edu._tensor import Tensor
from tinygrad_edu.core.backward import seed
from tinygrad_edu.core.base import Array
from tinygrad_edu.core.engine import Contribution, walk
from tinygrad_edu.core.node import Node
from tinygrad_edu.core.recording.custom_nodes import Bundle, JointNode, ResultNode
from tinygrad_edu.explain import page
from tinygrad_edu.explain.draw.detail import Picture, Plan, best_picture
from tinygrad_edu.explain.draw.drawing import Drawing
from tinygrad_edu.explain.draw.labels import Look
from tinygrad_edu.explain.graph.naming import Names, name_graph
from tinygrad_edu.explain.graph.replica import Replica
from tinygrad_edu.explain.graph.rounding import mark_rounding
from tinygrad_edu.explain.graph.snapshot import Graph, Vertex, operation_of, sources_of
from tinygrad_edu.explain.graph.variables import variables_of_caller
from tinygrad_edu.explain.step import handouts, whiteboard
from tinygrad_edu.explain.step.steps import Step, StepEdge, as_tensor
from tinygrad_edu.explain.step.updates import Update, updates_of


class Backprop:
    """Step through the backward pass of `loss`. It changes no `.grad`, and frees nothing.

    Args:
        loss: a tensor of one number, or any tensor together with its upstream `gradient`.
        model: the module whose paths name the parameters. It is usually found without this.
        optimizer: its update of each parameter is shown on the page, and not applied.
        names: names of your choice, as ``{tensor: "name"}`` or ``{"name": tensor}``.
        expand: step through the arithmetic inside layers and losses.

    >>> w = tg.tensor(3.0, requires_grad=True)
    >>> loss = w * w
    >>> walk = tg.Backprop(loss)
    >>> [(edge.formula, edge.total.item()) for edge in walk.next().edges]
    [('∂loss/∂loss · w', 3.0), ('∂loss/∂loss · w', 6.0)]
    >>> walk.grad(w), w.grad
    (tensor(6.), None)
    """

    def __init__(
        self,
        loss: Tensor,
        model: nn.Module | None = None,
        *,
        optimizer: optim.Optimizer | None = None,
        names: Names = None,
        gradient: Tensor | None = None,
        expand: bool = False,
    ) -> None:
        self._replica = Replica(sources_of([loss], "Backprop"), expand)
        self._replica.require_saved_values()
        self._graph = Graph(self._replica.roots)
        paths = name_graph(self._graph, self._find, variables_of_caller(), model, names, expand)
        self._plan = Plan(paths, expand=expand)
        self.steps: list[Step] = []
        self.position = 0
        """How many steps have been taken."""
        self._arrivals: dict[Vertex, list[tuple[int, Array]]] = defaultdict(list)
        (start,) = seed([loss], [gradient]).values()
        self._record(start)
        mark_rounding(self._graph, self._replica.roots[0], start)
        self.updates = self._updates_of(optimizer) if optimizer is not None else []
        """Given an optimizer: what it would do to each parameter, with its rule. Print them."""
        for step in self.steps:  # the user's backward may not be able to run later
            if isinstance(step.node, JointNode) and not step.node.primitive.moves:
                step.working  # noqa: B018
        self._graph.freeze()

    @np.errstate(all="ignore")
    def _record(self, start: Any) -> None:
        vertices, root = self._graph.by_source, self._graph.roots[0]
        totals = {self._replica.roots[0]: start}
        self._arrive(root, start)
        waiting: dict[Node, list[Vertex]] = defaultdict(list)  # the results of a joint operation
        for node, grad, contributions in walk(totals):
            if not isinstance(grad, Bundle):
                waiting[operation_of(node)].insert(0, vertices[node])
                self._arrive(vertices[node], grad, only_if_new=True)
            if isinstance(node, ResultNode):
                continue
            results = waiting.pop(node)
            if not results[0].is_plumbing:
                self._add_step(node, results, contributions)
                continue
            for sent in contributions:
                total = self._arrive(operand := vertices[sent.edge.source], sent.total)
                if self.steps and operand.kind != "operation":
                    self.steps[-1].passed_on[operand] = total
        for leaf, total in totals.items():
            self._arrive(vertices[leaf], total, only_if_new=True)  # a hook may have changed it
        for step in self.steps:
            step.count = len(self.steps)
        for vertex, arrivals in self._arrivals.items():
            vertex.set_grad(arrivals[-1][1] if arrivals else None)

    def _add_step(self, node: Node, results: list[Vertex], sent: list[Contribution]) -> None:
        gradients = [self._arrivals[result][-1][1] for result in results]
        loss = self._graph.roots[0].name
        self.steps.append(
            step := Step(len(self.steps) + 1, loss, node, results, gradients, self._draw)
        )
        for contribution in sent:
            operand = self._graph.by_source[contribution.edge.source]
            before = self._so_far(operand, len(self.steps))
            after = self._arrive(operand, contribution.total)
            parts = np.asarray(contribution.given), np.asarray(contribution.part)
            step.edges.append(StepEdge(step, contribution.edge, operand, *parts, before, after))

    def _updates_of(self, optimizer: optim.Optimizer, is_real: bool = False) -> list[Update]:
        return updates_of(optimizer, self._find, self._graph.roots[0].name, is_real)

    def _arrive(self, vertex: Vertex, total: Any, only_if_new: bool = False) -> Array:
        arrivals, array = self._arrivals[vertex], np.asarray(total)
        if not (only_if_new and np.array_equal(arrivals[-1][1], array, equal_nan=True)):
            arrivals.append((len(self.steps), array))
        return array

    def _so_far(self, vertex: Vertex, position: int) -> Array | None:
        arrivals = self._arrivals.get(vertex, [])
        count = bisect.bisect_right(arrivals, position, key=lambda arrival: arrival[0])
        return arrivals[count - 1][1] if count else None

    def _find(self, tensor: Tensor) -> Vertex | None:
        return self._replica.find(self._graph, tensor)

    def _vertex(self, wanted: Tensor | str) -> Vertex | None:
        if isinstance(wanted, Tensor):
            return self._find(wanted)
        named = {v.name: v for v in reversed(self._graph.vertices) if v.needs_grad}
        if wanted not in named:
            raise ValueError(
                f"Pass a tensor or one of the names {list(named)[:30]}, not {wanted!r}."
            )
        return named[wanted]

    # Moving

    @property
    def current(self) -> Step | None:
        """The step last taken, or None at the start."""
        return self.steps[self.position - 1] if self.position else None

    def next(self) -> Step | None:
        """Take a step and return it. At the end there is none, so this gives None."""
        if self.position == len(self.steps):
            return None
        return self._go_to(self.position + 1)

    def back(self) -> Step | None:
        """Undo a step, and return the one before it."""
        return self._go_to(max(self.position - 1, 0))

    def run_to(self, tensor: Tensor | str) -> Step | None:
        """Go to the step of the operation that made `tensor`, or to a leaf's last contribution."""
        vertex = self._vertex(tensor)
        if vertex is None or vertex.grad is None:
            raise ValueError("No gradient reaches this tensor: the loss was not computed from it.")
        if (vertex := vertex.origin).kind == "operation":
            return self._go_to(next(step.number for step in self.steps if vertex in step.results))
        return self._go_to(self._arrivals[vertex][-1][0])

    def finish(self) -> Step | None:
        """Take all the remaining steps, and return the last."""
        return self._go_to(len(self.steps))

    def _go_to(self, position: int) -> Step | None:
        self.position = position
        return self.current

    def __iter__(self) -> Iterator[Step]:
        """Every step, from the start."""
        self.position = 0
        return iter(self.next, None)

    def __len__(self) -> int:
        return len(self.steps)

    def grad(self, tensor: Tensor | str) -> Tensor | None:
        """What has reached a tensor, given by itself or by its name, so far."""
        vertex = self._vertex(tensor)
        total = None if vertex is None else self._so_far(vertex, self.position)
        return None if total is None else as_tensor(total)

    # Showing

    @cached_property
    def _slide(self) -> Picture:
        return self._picture_with_room_for([])

    def _picture_with_room_for(self, captions: list[list[str]]) -> Picture:
        captions = [*captions, *map(whiteboard.caption, self.steps[: page.MOST_STEPS]), [""]]
        room = max(map(len, captions)), max(len(line) for lines in captions for line in lines)
        return best_picture(self._graph, self._plan, Look(shown={}, caption_room=room))

    def _look_at(self, step: Step, look: Look) -> Look:
        totals = {vertex: self._so_far(vertex, step.number) for vertex in self._arrivals}
        return replace(
            look,
            shown={vertex: total for vertex, total in totals.items() if total is not None},
            lit=[(result, edge.operand) for result in step.results for edge in step.edges],
            caption=whiteboard.caption(step),
        )

    def _draw(self, step: Step) -> Drawing:
        return Drawing(self._slide.with_look(self._look_at(step, self._slide.look)))

    def html(self, optimizer: optim.Optimizer | None = None) -> str:
        """The page that `save` writes."""
        updates = self.updates if optimizer is None else self._updates_of(optimizer)
        return page.write(self._graph, replace(self._plan, fit=False), self.steps, updates)

    def save(self, path: str | os.PathLike[str], optimizer: optim.Optimizer | None = None) -> Path:
        """Write a .html page to step through offline, .pdf slides or a .tex handout."""
        path, kind = Path(path), Path(path).suffix.lower()
        updates = self.updates if optimizer is None else self._updates_of(optimizer)
        if kind in (".html", ".htm"):
            data = self.html(optimizer).encode()
        elif kind == ".pdf":
            data = handouts.slides(self, updates)
        elif kind == ".tex":
            data = handouts.derivation(self, updates).encode()
        else:
            raise ValueError("A walk is saved as .html, .pdf or .tex. For a picture, save a step.")
        path.write_bytes(data)
        return path

    def _repr_html_(self) -> str:
        return page.in_a_frame(self.html())

    def __repr__(self) -> str:
        text = (
            f"<Backprop of {self._graph.roots[0].name}: {self.position} of {len(self)} steps taken>"
        )
        return whiteboard.for_console(text)
