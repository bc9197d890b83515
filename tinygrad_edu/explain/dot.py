"""Write a diagram in DOT, the language of Graphviz."""

from __future__ import annotations

from collections import defaultdict
from itertools import count
from typing import Any

import graphviz

from tinygrad_edu.explain import labels
from tinygrad_edu.explain.boxes import Box
from tinygrad_edu.explain.diagram import Diagram
from tinygrad_edu.explain.labels import FAINT, FONT, GRADIENT, INK, Look

_FRAMES = {
    "module": {"style": "rounded,filled", "color": "#aab3bd", "fillcolor": "#6080a00d"},
    "function": {"style": "rounded,dotted", "color": FAINT},
    "repeat": {"style": "rounded,dashed", "color": INK, "penwidth": "2"},
}


def ids_of(diagram: Diagram) -> dict[Box, str]:
    return {box: f"n{number}" for number, box in enumerate(diagram.boxes)}


class DotWriter:
    def __init__(self, diagram: Diagram, look: Look) -> None:
        self.diagram, self.look, self.ids = diagram, look, ids_of(diagram)
        self.cluster_numbers = count()
        self.lit = {(diagram.box_of(result), operand) for result, operand in look.lit}

    def digraph(self) -> graphviz.Digraph:
        diagram = self.diagram
        kinds = {box.vertex.kind for box in diagram.boxes} | {"loss"}
        graph = graphviz.Digraph(
            "computation",
            graph_attr={"rankdir": "LR", "nodesep": "0.25", "ranksep": "0.4", "pad": "0.15"},
            node_attr={"shape": "box", "margin": "0.03", "width": "0", "height": "0"},
            edge_attr={"color": FAINT, "penwidth": "1.4", "arrowsize": "0.8"},
        )
        for attributes in (graph.graph_attr, graph.node_attr, graph.edge_attr):
            attributes["fontname"] = FONT
        rows = defaultdict(list)
        for box in diagram.boxes:
            rows[diagram.rows.get(box, 0)].append(box)
        for row in sorted(rows, reverse=True):  # Graphviz stacks them from the bottom up
            if len(rows) == 1:
                self._write(graph, rows[row], 0)
            else:
                with graph.subgraph(name=f"cluster_row{row}") as part:
                    part.attr(peripheries="0", margin="14")
                    self._write(part, rows[row], 0)
        self._write_arrows(graph)
        graph.attr(label=f"<{labels.legend(self.look, kinds, diagram.graph.roots[0])}>")
        return graph

    def _write(self, graph: Any, boxes: list[Box], depth: int) -> None:
        framed = defaultdict(list)
        for box in boxes:
            if len(box.frames) > depth:
                framed[box.frames[depth]].append(box)
            else:
                self._write_box(graph, box)
        for frame, inside in framed.items():
            with graph.subgraph(name=f"cluster_{next(self.cluster_numbers)}") as part:
                label = f"<{labels.frame_label(frame, self.look)}>"
                style = {"penwidth": "1", "peripheries": "1", "margin": "10"} | _FRAMES[frame.kind]
                part.attr(label=label, labeljust="l", labelloc="t", **style)
                self._write(part, inside, depth + 1)

    def _write_box(self, graph: Any, box: Box) -> None:
        vertex = box.vertex
        is_root = vertex in self.diagram.graph.roots and vertex.kind == "operation"
        is_lit = any(box is target for target, _ in self.lit)
        style = {"style": "filled", "fillcolor": "#ffffff", "color": FAINT}
        if vertex.kind == "constant":
            style = {"shape": "plain"}
        elif box.is_echo:
            style |= {"style": "dashed,filled", "fillcolor": labels.FILLS[vertex.kind]}
        elif vertex.kind == "operation":
            style |= {"style": "rounded,filled", "margin": "0.06", "color": INK}
            style["penwidth"] = "3.5" if is_root or is_lit else "1.3"
        elif vertex.kind == "parameter":
            style |= {"color": "#1d7a4d", "penwidth": "2.5"}
        label = labels.box_label(box, self.look, is_root and not box.is_echo, is_lit)
        graph.node(self.ids[box], f"<{label}>", id=self.ids[box], **style)

    def _write_arrows(self, graph: Any) -> None:
        lit = {(target, self.diagram.box_of(operand)) for target, operand in self.lit}
        spans = self.diagram.spans()
        for number, arrow in enumerate(self.diagram.arrows):
            source = arrow.source
            style = {"style": "dashed", "constraint": "false"}
            if not arrow.is_loop:  # a heavy arrow stays straight, so the main path is a line
                is_main = source.vertex.kind in ("operation", "input")
                style = {"minlen": str(spans[arrow]), "weight": "8" if is_main else "1"}
            if (arrow.target, self.diagram.box_of(source.vertex)) in lit:
                style |= {"color": GRADIENT, "penwidth": "3.5", "dir": "back"}
            graph.edge(self.ids[source], self.ids[arrow.target], id=f"e{number}", **style)
