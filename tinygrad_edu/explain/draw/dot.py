"""Write a diagram in DOT, the language of Graphviz."""

from collections import Counter, defaultdict
from itertools import count, pairwise
from typing import Any

import graphviz

from tinygrad_edu.explain.draw import labels
from tinygrad_edu.explain.draw.boxes import Box, Frame
from tinygrad_edu.explain.draw.columns import Columns, Gate
from tinygrad_edu.explain.draw.diagram import Arrow, Diagram
from tinygrad_edu.explain.draw.labels import Look
from tinygrad_edu.explain.draw.markup import FAINT, FILLS, FONT, GRADIENT, INK, VALUE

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
        self.cluster_numbers, self.columns = count(), Columns(diagram)
        # To keep operands in order where they have other users too would tangle the arrows.
        uses = Counter(arrow.source for arrow in diagram.arrows)
        self.unordered = {arrow.target for arrow in diagram.arrows if uses[arrow.source] > 1}
        self.echoed = {box.vertex for box in diagram.leaves if box.is_echo}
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
        graph.graph_attr["newrank"] = "true"  # or each frame would choose its own columns
        for attributes in (graph.graph_attr, graph.node_attr, graph.edge_attr):
            attributes["fontname"] = FONT
        rows: dict[int, list[tuple[tuple[Frame, ...], Any]]] = defaultdict(list)
        for box in diagram.boxes:
            rows[diagram.rows[box]].append((box.frames, box))
        for arrow in diagram.arrows:
            for gate in self.columns.gates(arrow):
                rows[diagram.rows[arrow.target]].append((gate.frames, self._gate_id(arrow, gate)))
        for row in sorted(rows, reverse=True):  # Graphviz stacks them from the bottom up
            with graph.subgraph(name=f"cluster_row{row}") as part:
                part.attr(peripheries="0", margin="14" if len(rows) > 1 else "0")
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
                graph.node(thing, "", shape="point", width="0.02", color=FAINT)
        for frame, inside in framed.items():
            with graph.subgraph(name=f"cluster_{next(self.cluster_numbers)}") as part:
                label = f"<{labels.frame_label(frame, self.look)}>"
                style = {"penwidth": "1", "peripheries": "1", "margin": "10"} | _FRAMES[frame.kind]
                part.attr(label=label, labelloc="t", **style)  # centred, as arrows cut corners
                self._write(part, inside, depth + 1)

    def _write_box(self, graph: Any, box: Box) -> None:
        vertex = box.vertex
        is_root = box in self.diagram.roots and vertex.kind == "operation"
        is_lit = any(box is target for target, _ in self.lit)
        style = {"style": "filled", "fillcolor": "#ffffff", "color": FAINT}
        if vertex.kind == "constant":
            style = {"shape": "plain"}
        elif box.is_echo:
            style |= {"style": "dashed,filled", "fillcolor": FILLS[vertex.kind]}
            style["margin"] = "0.08,0.03"
        elif vertex.kind == "operation":
            style |= {"style": "rounded,filled", "margin": "0.06", "color": INK}
            style["penwidth"] = "3.5" if is_root or is_lit else "1.3"
        elif vertex.kind == "parameter":
            style |= {"color": "#1d7a4d", "penwidth": "2.5"}
        if self.look.shows_layers and not box.is_echo:
            style = {"color": INK, "margin": "0", "penwidth": "1.5"}
        if box not in self.unordered or any(vertex.owned for vertex in box.inputs):
            style["ordering"] = "in"
        label = labels.box_label(
            box, self.look, is_root and not box.is_echo, is_lit, vertex in self.echoed
        )
        graph.node(self.ids[box], f"<{label}>", id=self.ids[box], **style)

    def _gate_id(self, arrow: Arrow, gate: Gate) -> str:
        return f"{self.ids[arrow]}_{len(gate.frames)}"

    def _write_arrows(self, graph: Any) -> None:
        lit = {(target, self.diagram.box_of(operand)) for target, operand in self.lit}
        # Graphviz stacks the arrows into a box from the bottom up.
        for arrow in sorted(self.diagram.arrows, key=_height_at_target)[::-1]:
            # A heavy arrow stays straight, so the main path is a line.
            is_main = arrow.source.vertex.kind in ("operation", "input")
            style = {"weight": "8" if is_main else "1", "class": self.ids[arrow]}
            if (arrow.target, self.diagram.box_of(arrow.source.vertex)) in lit:
                style["penwidth"] = "3.5"
                style |= (
                    {"color": VALUE} if self.look.is_forward else {"color": GRADIENT, "dir": "back"}
                )
            self._write_arrow(graph, arrow, style)

    def _write_arrow(self, graph: Any, arrow: Arrow, style: dict[str, str]) -> None:
        """One edge for each stretch between its gates."""
        stops = [
            (self.ids[arrow.source], self.columns.of[arrow.source]),
            *((self._gate_id(arrow, gate), gate.column) for gate in self.columns.gates(arrow)),
            (self.ids[arrow.target], self.columns.of[arrow.target]),
        ]
        for (tail, left), (head, right) in pairwise(stops):
            stretch = style | {"minlen": str(max(right - left, 0))}
            if tail != stops[0][0]:
                stretch |= {"arrowtail": "none", "tailclip": "false"}
                stretch["class"] += " from-gate"
            if arrow.seen_as and tail == stops[0][0]:
                stretch["label"] = f"<{labels.arrow_label(arrow.seen_as)}>"
            if head != stops[-1][0]:
                stretch |= {"arrowhead": "none", "headclip": "false"}
            graph.edge(tail, head, **stretch)


def _height_at_target(arrow: Arrow) -> int:
    """At a layer the weight comes in from above. The rest come in the formula's order."""
    weight = next((vertex for vertex in arrow.target.inputs if vertex.owned), None)
    return 0 if arrow.source.vertex is weight else 1
