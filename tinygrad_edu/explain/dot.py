"""Write a diagram in DOT, the language of Graphviz."""

from __future__ import annotations

from collections import defaultdict
from itertools import count
from typing import Any

import graphviz

from tinygrad_edu.explain import labels
from tinygrad_edu.explain.boxes import Box, Frame
from tinygrad_edu.explain.diagram import Arrow, Diagram
from tinygrad_edu.explain.labels import FAINT, FONT, GRADIENT, INK, Look

_FRAMES = {
    "module": {"style": "rounded,filled", "color": "#aab3bd", "fillcolor": "#6080a00d"},
    "function": {"style": "rounded,dotted", "color": FAINT},
    "repeat": {"style": "rounded,dashed", "color": INK, "penwidth": "2"},
}


def ids_of(diagram: Diagram) -> dict[Box | Arrow, str]:
    ids: dict[Box | Arrow, str] = {box: f"n{i}" for i, box in enumerate(diagram.boxes)}
    return ids | {arrow: f"e{i}" for i, arrow in enumerate(diagram.arrows)}


class DotWriter:
    def __init__(self, diagram: Diagram, look: Look) -> None:
        self.diagram, self.look, self.ids = diagram, look, ids_of(diagram)
        self.cluster_numbers, self.gates = count(), diagram.gates()
        self.lit = {(diagram.box_of(result), operand) for result, operand in look.lit}

    def digraph(self) -> graphviz.Digraph:
        diagram = self.diagram
        kinds = {box.vertex.kind for box in diagram.boxes} | {"loss"}
        graph = graphviz.Digraph(
            "computation",
            graph_attr={"rankdir": "LR", "nodesep": "0.25", "ranksep": "0.45", "pad": "0.15"},
            node_attr={"shape": "box", "margin": "0.03", "width": "0", "height": "0"},
            edge_attr={"color": FAINT, "penwidth": "1.4", "arrowsize": "0.8"},
        )
        for attributes in (graph.graph_attr, graph.node_attr, graph.edge_attr):
            attributes["fontname"] = FONT
        rows: dict[int, list[tuple[tuple[Frame, ...], Any]]] = defaultdict(list)
        for box in diagram.leaves[::-1] + diagram.operations:  # so that a stands above b in a · b
            rows[diagram.rows[box]].append((box.frames, box))
        for arrow, frames in self.gates.items():
            rows[diagram.rows[arrow.target]].append((frames, arrow))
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

    def _write(self, graph: Any, things: list[tuple[tuple[Frame, ...], Any]], depth: int) -> None:
        framed = defaultdict(list)
        for frames, thing in things:
            if len(frames) > depth:
                framed[frames[depth]].append((frames, thing))
            elif isinstance(thing, Box):
                self._write_box(graph, thing)
            else:
                graph.node(self.ids[thing], "", shape="point", width="0.02", color=FAINT)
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
        if any(vertex.owned for vertex in box.inputs):
            style["ordering"] = "in"
        label = labels.box_label(box, self.look, is_root and not box.is_echo, is_lit)
        graph.node(self.ids[box], f"<{label}>", id=self.ids[box], **style)

    def _write_arrows(self, graph: Any) -> None:
        lit = {(target, self.diagram.box_of(operand)) for target, operand in self.lit}
        for arrow in sorted(self.diagram.arrows, key=self._height_at_target, reverse=True):
            source, target, name = self.ids[arrow.source], self.ids[arrow.target], self.ids[arrow]
            # A heavy arrow stays straight, so the main path is a line.
            is_main = arrow.source.vertex.kind in ("operation", "input")
            style = {"weight": "8" if is_main else "1", "class": name}
            if arrow.is_loop:
                style |= {"style": "dashed", "constraint": "false"}
                style["xlabel"] = f"<{labels.arrow_label(arrow.name)}>"
            is_lit = (arrow.target, self.diagram.box_of(arrow.source.vertex)) in lit
            if is_lit:
                style |= {"color": GRADIENT, "penwidth": "3.5", "dir": "back"}
            if arrow in self.gates:
                graph.edge(source, name, **style | {"arrowhead": "none", "headclip": "false"})
                source, style = name, style | {"arrowtail": "none", "tailclip": "false"}
            graph.edge(source, target, **style)

    def _height_at_target(self, arrow: Arrow) -> int:
        """At a layer, the weight comes in from above, the data level, and the bias from below."""
        if arrow in self.gates or arrow.source.is_echo:
            return 1
        first = next((v for v in arrow.target.inputs if v.owned), None)
        return 0 if first in (None, arrow.source.vertex) else 2
