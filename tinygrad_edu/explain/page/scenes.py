"""Everything that the page shows, worked out here so that its script only has to place it."""

from typing import TYPE_CHECKING, Any

import numpy as np

from tinygrad_edu.core.base import Array
from tinygrad_edu.core.observers.provenance import Call, owners
from tinygrad_edu.explain.draw import labels, markup
from tinygrad_edu.explain.draw.detail import Picture
from tinygrad_edu.explain.draw.dot import ids_of
from tinygrad_edu.explain.formulas.mathml import as_mathml
from tinygrad_edu.explain.formulas.numbers import derivative, number
from tinygrad_edu.explain.formulas.operations import Equations, symbol_of
from tinygrad_edu.explain.formulas.text import as_text, terms_of
from tinygrad_edu.explain.formulas.tree import Formula, Numbers, parts_of, with_numbers
from tinygrad_edu.explain.graph.snapshot import Vertex
from tinygrad_edu.explain.page.arrays import Arrays, question
from tinygrad_edu.explain.page.source import Source
from tinygrad_edu.explain.step import working
from tinygrad_edu.explain.step.working import Row, equals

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
            *map(self._forward, graph.steps),
            *map(self._backward, steps),
            *map(self._update, updates),
        ]

    def as_data(self) -> dict[str, Any]:
        return {
            "scenes": self.scenes,
            "arrays": self.arrays.described,
            "files": self.source.files(),
            "colours": {"value": markup.VALUE, "gradient": markup.GRADIENT},
        }

    def _start(self, root: Vertex) -> dict[str, Any]:
        leaves = [v for v in self.diagram.graph.leaves if not v.is_internal][:24]
        rows = [Row(v.kind, equals(symbol_of(v), with_numbers(symbol_of(v)))) for v in leaves]
        title = f"What {root.name} is computed from"
        return {"phase": "start", "title": title, "cards": [{"rows": self._rows(rows)}]}

    def _forward(self, vertex: Vertex) -> dict[str, Any]:
        equations = Equations(vertex)
        return self._about(vertex, list(vertex.operands.values())) | {
            "phase": "forward",
            "title": f"{vertex.name} = {as_text(equations.short())}",
            "cards": [{"rows": self._rows(working.forward_rows(equations, set()))}],
            "reveals": self._id_if_shown(vertex),
        }

    def _backward(self, step: Step) -> dict[str, Any]:
        result, equations = step.results[0], step.equations
        numbers = equals(with_numbers(equations.short()), with_numbers(equations.symbols[result]))
        cards = list(map(self._card, step.edges, step.working.edges, strict=True))
        for vertex, total in step.passed_on.items():
            cards[-1]["arrives"] |= self._gradient_texts(vertex, total)
        if cards:
            cards[-1]["rows"] += self._rows(step.working.passed_on)
        return self._about(result, [edge.operand for edge in step.edges]) | {
            "phase": "backward",
            "title": step.equation,
            "given": self._rows([*step.working.given, Row("computed", numbers)]),
            "cards": cards,
            "arrives": self._gradient_texts(result, step.gradients[0]),
        }

    def _card(self, edge: StepEdge, rows: list[Row]) -> dict[str, Any]:
        scale = np.abs(edge.given[np.isfinite(edge.given)]).max(initial=0)
        asked = derivative(edge.step.loss, edge.name)
        is_shared = edge.before is not None or not np.array_equal(edge.after, edge.operand.grad)  # type: ignore[arg-type]
        return {
            "heading": f"to {edge.name}",
            "name": edge.name,
            "rows": self._rows(rows),
            "asked": f"this edge's part of {asked}" if is_shared else asked,
            "question": question(edge.operand.without_rounding(edge.part), float(scale)),
            "arrives": self._gradient_texts(edge.operand, edge.after),
        }

    def _update(self, update: Update) -> dict[str, Any]:
        box = self.diagram.box_of(update.vertex)
        return {
            "phase": "update",
            "title": update.title,
            "cards": [{"rows": self._rows(update.rows)}],
            "box": box and self.ids[box],
        }

    def _about(self, vertex: Vertex, operands: list[Vertex]) -> dict[str, Any]:
        """Where an operation stands in the picture and in the source."""
        assert vertex.node is not None
        box = self.diagram.box_of(vertex)
        assert box is not None
        sources = dict.fromkeys(map(self.diagram.box_of, operands))
        calls = [o.name for o in owners(vertex.node.scope) if isinstance(o, Call) and o.given]
        return {
            "box": self.ids[box],
            "operands": [self.ids[source] for source in sources if source and source is not box],
            "arrows": [id for source in sources for id in self.arrow_ids.get((source, box), [])],
            "source": self.source.mark(vertex.node.place),
            "inside": calls[0] if calls else None,
            "when": vertex.when,
        }

    def _id_if_shown(self, vertex: Vertex) -> str | None:
        box = self.diagram.box_of(vertex)
        return self.ids[box] if box is not None and box.vertex is vertex else None

    def _gradient_texts(self, vertex: Vertex, grad: Array) -> dict[str, list[str]]:
        """What the gradient cells of a vertex's box read once `grad` has arrived."""
        id = self._id_if_shown(vertex)
        planes = labels.gradient_texts(vertex, grad, self.look) if id else []
        return {id: [text for _, rows in planes for row in rows for text in row]} if id else {}

    def _rows(self, rows: list[Row]) -> list[dict[str, Any]]:
        """A row of symbols is set as mathematics. One with numbers has its arrays as tables."""
        described: list[dict[str, Any]] = []
        for label, formula in rows:
            if not label and described:  # it goes on from the row before
                described[-1].setdefault("more", []).append(self._terms(formula))
            else:
                described.append({"label": label, "terms": self._terms(formula)})
        return described

    def _terms(self, formula: Formula) -> list[Any]:
        if isinstance(formula, str) or any(isinstance(part, Numbers) for part in parts_of(formula)):
            return [
                term if isinstance(term, str) else self._numbers(term) for term in terms_of(formula)
            ]
        return [{"math": as_mathml(formula)}]

    def _numbers(self, numbers: Numbers) -> dict[str, Any]:
        kind = "gradient" if numbers.is_gradient else "value"
        if numbers.array.ndim == 0:
            return {"kind": kind, "number": number(numbers.array)}
        return {"kind": kind, "array": self.arrays.number_of(numbers.array, numbers.axes)}
