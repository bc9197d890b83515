"""Everything that the page shows, worked out here so that its script only has to place it."""

from typing import TYPE_CHECKING, Any

import numpy as np

from tinygrad_edu.core.base import Array
from tinygrad_edu.core.observers.provenance import Call, owners
from tinygrad_edu.explain.draw import labels
from tinygrad_edu.explain.draw.detail import Picture
from tinygrad_edu.explain.draw.dot import ids_of
from tinygrad_edu.explain.formulas import notation
from tinygrad_edu.explain.graph.snapshot import Vertex
from tinygrad_edu.explain.page.arrays import Arrays, question
from tinygrad_edu.explain.page.source import Source
from tinygrad_edu.explain.step import whiteboard, working
from tinygrad_edu.explain.step.working import Numbers, Row

if TYPE_CHECKING:
    from tinygrad_edu.explain.step.steps import Step, StepEdge
    from tinygrad_edu.explain.step.updates import Update


class Script:
    """The scenes of a page: the start, the forward pass, the backward pass and the updates."""

    def __init__(self, picture: Picture, steps: list[Step], updates: list[Update]) -> None:
        self.diagram, self.look, self.ids = picture.diagram, picture.look, ids_of(picture.diagram)
        self.arrays, self.source = Arrays(), Source()
        self.arrow_ids: dict[tuple[Any, Any], list[str]] = {}
        for arrow in self.diagram.arrows:
            ends = self.diagram.box_of(arrow.source.vertex), arrow.target
            self.arrow_ids.setdefault(ends, []).append(self.ids[arrow])
        graph = self.diagram.graph
        self.scenes = [
            self._start(graph.roots[0]),
            *map(self._forward, graph.operations),
            *map(self._backward, steps),
            *map(self._update, updates),
        ]

    def as_data(self) -> dict[str, Any]:
        return {
            "scenes": self.scenes,
            "arrays": self.arrays.described,
            "files": self.source.files(),
            "colours": {"value": labels.VALUE, "gradient": labels.GRADIENT},
        }

    def _start(self, root: Vertex) -> dict[str, Any]:
        leaves = [v for v in self.diagram.graph.leaves if not v.is_internal][:24]
        rows = [Row(v.kind, [f"{v.name} = ", working.value_of(v)]) for v in leaves]
        title = f"What {root.name} is computed from"
        return {"phase": "start", "title": title, "cards": [{"rows": self._rows(rows)}]}

    def _forward(self, vertex: Vertex) -> dict[str, Any]:
        terms = [*working.forward_terms(vertex), " = ", working.value_of(vertex)]
        return self._about(vertex, list(vertex.operands.values())) | {
            "phase": "forward",
            "title": f"{vertex.name} = {notation.expression(vertex)}",
            "cards": [{"rows": self._rows([Row("numbers", terms)])}],
            "reveals": self._id_if_shown(vertex),
        }

    def _backward(self, step: Step) -> dict[str, Any]:
        result = step.results[0]
        given = [Row("forward", [*working.forward_terms(result), " = ", working.value_of(result)])]
        return self._about(result, [edge.operand for edge in step.edges]) | {
            "phase": "backward",
            "title": step.equation,
            "given": self._rows([working.upstream_row(step), *given]),
            "cards": [self._card(edge) for edge in step.edges],
            "arrives": self._gradient_texts(result, step.gradients[0]),
        }

    def _card(self, edge: StepEdge) -> dict[str, Any]:
        scale = np.abs(edge.given[np.isfinite(edge.given)]).max(initial=0)
        asked = notation.derivative(edge.step.loss, edge.name)
        is_shared = edge.before is not None or not np.array_equal(edge.after, edge.operand.grad)  # type: ignore[arg-type]
        return {
            "heading": f"to {edge.name}",
            "name": edge.name,
            "rows": self._rows(working.rows_of(edge)),
            "asked": f"this edge's part of {asked}" if is_shared else asked,
            "question": question(edge.part, float(scale)),
            "arrives": self._gradient_texts(edge.operand, edge.after),
        }

    def _update(self, update: Update) -> dict[str, Any]:
        vertex, grad = update.vertex, update.vertex.grad
        assert grad is not None
        old, new = Numbers(update.old, False), Numbers(update.new, False)
        name = notation.derivative(self.diagram.graph.roots[0].name, vertex.name)
        if update.rate is not None:
            rate = notation.number(update.rate)
            rule = Row("rule", [f"{vertex.name} − {rate} · {name}"])
            rows = [rule, Row("new value", [old, f" − {rate} · ", Numbers(grad, True), " = ", new])]
        else:
            change = Numbers(np.asarray(update.new - update.old), False)
            rows = [
                Row("gradient", [f"{name} = ", Numbers(grad, True)]),
                Row(f"{update.optimizer}'s step", [change]),
                Row("new value", [old, " + ", change, " = ", new]),
            ]
        box = self.diagram.box_of(vertex)
        return {
            "phase": "update",
            "title": f"{update.optimizer} would update {vertex.name}",
            "cards": [{"rows": self._rows(rows)}],
            "box": box and self.ids[box],
        }

    def _about(self, vertex: Vertex, operands: list[Vertex]) -> dict[str, Any]:
        """Where an operation stands in the picture and in the source."""
        assert vertex.node is not None
        box = self.diagram.box_of(vertex)
        assert box is not None
        sources = dict.fromkeys(map(self.diagram.box_of, operands))
        calls = [owner.name for owner in owners(vertex.node.scope) if isinstance(owner, Call)]
        return {
            "box": self.ids[box],
            "operands": [self.ids[source] for source in sources if source and source is not box],
            "arrows": [id for source in sources for id in self.arrow_ids.get((source, box), [])],
            "source": self.source.mark(vertex.node.place),
            "inside": calls[0] if calls else None,
        }

    def _id_if_shown(self, vertex: Vertex) -> str | None:
        box = self.diagram.box_of(vertex)
        return self.ids[box] if box is not None and box.vertex is vertex else None

    def _gradient_texts(self, vertex: Vertex, grad: Array) -> dict[str, list[str]]:
        """What the gradient cells of a vertex's box read once `grad` has arrived."""
        id = self._id_if_shown(vertex)
        rows = labels.cell_texts(grad, self.look.grid) if id else []
        return {id: [text for row in rows for text in row]} if id else {}

    def _rows(self, rows: list[Row]) -> list[dict[str, Any]]:
        return [
            {"label": row.label, "terms": [self._term(row, i) for i in range(len(row.terms))]}
            for row in rows
        ]

    def _term(self, row: Row, position: int) -> Any:
        term = row.terms[position]
        if isinstance(term, str):
            return term
        kind = "gradient" if term.is_gradient else "value"
        if term.array.ndim == 0:
            return {"kind": kind, "number": whiteboard.scalar_text(row.terms, position)}
        return {"kind": kind, "array": self.arrays.number_of(term.array)}
