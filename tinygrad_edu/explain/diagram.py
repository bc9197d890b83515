"""Join the boxes with arrows, add the leaves, and break a long picture into rows."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass

from tinygrad_edu.explain.boxes import Box, Frame, shared_frames
from tinygrad_edu.explain.graph import Graph, Vertex

_MOST_ARROWS_OUT = 6  # many long arrows from one box hide the picture, and can stall Graphviz


@dataclass(eq=False)
class Arrow:
    source: Box
    target: Box
    name: str  # of the value that it carries
    is_loop: bool = False  # it leads into the next round of a repeat


class Diagram:
    def __init__(self, graph: Graph, boxes: list[Box], stand_ins: dict[Box, Box]) -> None:
        self.graph, self.operations, self._stand_ins = graph, boxes, stand_ins
        self.leaves: list[Box] = []
        self.arrows: list[Arrow] = []
        self.rows: dict[Box, int] = {}
        self._homes = {vertex: box for box in (*boxes, *stand_ins) for vertex in box.members}
        for box in boxes:
            for vertex in box.inputs:
                self._connect(vertex, box, box)
        self._connect_hidden_rounds()
        for root in graph.roots:
            self._homes.get(root) or self._add_leaf(root, ())

    @property
    def boxes(self) -> list[Box]:
        return self.leaves + self.operations

    def box_of(self, vertex: Vertex) -> Box | None:
        """The box that shows a vertex, or that stands for it."""
        return self._shown(self._homes[vertex]) if vertex in self._homes else None

    def _shown(self, box: Box) -> Box:
        while box in self._stand_ins:
            box = self._stand_ins[box]
        return box

    def _add_leaf(self, vertex: Vertex, frames: tuple[Frame, ...]) -> Box:
        box = self._homes[vertex] = Box([vertex], frames)
        self.leaves.append(box)
        return box

    def _connect(self, vertex: Vertex, user: Box, target: Box) -> None:
        if vertex.kind != "operation":
            leaf = self._homes.get(vertex) or self._add_leaf(vertex, target.frames)
            leaf.frames = _frames_for_leaf(vertex, leaf.frames, target.frames)
        source = self._shown(self._homes[vertex])
        is_loop = source is target or (
            source.vertex.node is not None
            and target.vertex.node is not None
            and source.vertex.node.order > target.vertex.node.order
        )
        self.arrows.append(Arrow(source, target, vertex.name, is_loop))

    def _connect_hidden_rounds(self) -> None:
        """A hidden round adds only the arrows that the shown one lacks, such as the way in."""
        drawn = {(arrow.source, arrow.target) for arrow in self.arrows}
        for hidden in self._stand_ins:
            target = self._shown(hidden)
            for vertex, shown in zip(hidden.inputs, target.inputs, strict=True):
                if vertex.kind != "operation" and shown.kind != "operation":
                    continue  # each round has a leaf of its own here, and one is shown
                if (self.box_of(vertex), target) not in drawn:
                    self._connect(vertex, hidden, target)
                    source = self.arrows[-1].source
                    drawn.add((source, target))
                    if vertex.kind != "operation":  # it feeds the first round from outside
                        source.frames = _outside_repeats(source.frames)

    def columns(self) -> dict[Box, int]:
        """How far to the right each operation stands. Leaves stand just before their users."""
        column = dict.fromkeys(self.operations, 1)
        order = {box: i for i, box in enumerate(self.operations)}
        gates = self.gates()
        for arrow in sorted(self.arrows, key=lambda arrow: order[arrow.target]):
            if not arrow.is_loop and arrow.source in column:
                reach = column[arrow.source] + 1 + (arrow in gates)
                column[arrow.target] = max(column[arrow.target], reach)
        return column

    def gates(self) -> dict[Arrow, tuple[Frame, ...]]:
        """The arrows that enter a frame with leaves in it, each with that frame's path.

        Graphviz would take them around the frame and across its label, so they are led through
        an unseen point among the leaves.
        """
        forward = [arrow for arrow in self.arrows if not arrow.is_loop]
        leaves = set(self.leaves)
        depth: dict[Box, int] = {}  # how many frames a box shares with its nearest leaf
        for arrow in forward:
            if arrow.source in leaves:
                depth[arrow.target] = max(depth.get(arrow.target, 0), _depth_shared(arrow))
        entering = [a for a in forward if _depth_shared(a) < depth.get(a.target, 0)]
        return {arrow: arrow.target.frames[: depth[arrow.target]] for arrow in entering}

    def break_into_rows(self, count: int) -> None:
        """Cut into `count` rows of about equal length. An arrow between rows becomes an echo."""
        column = self.columns()
        length = (max(column.values(), default=1) - 1) // count + 1
        furthest = 0
        first_of_repeat: dict[Frame, int] = {}
        for box in self.operations:
            furthest = max(furthest, column[box] - 1)
            repeat = next((frame for frame in box.frames if frame.kind == "repeat"), None)
            row = furthest // length
            is_short = repeat is not None and len(repeat.rounds[0]) <= length
            self.rows[box] = first_of_repeat.setdefault(repeat, row) if is_short else row  # type: ignore[arg-type]
        self.rows.update((leaf, 0) for leaf in self.leaves if not self.operations)
        uses = Counter(source for source, _ in {(a.source, a.target) for a in self.arrows})
        has_arrow = set()
        echoes: dict[tuple[Box, Box], Box] = {}
        for arrow in self.arrows:
            source, target = arrow.source, arrow.target
            row = self.rows[target]
            is_far = self.rows.setdefault(source, row) != row
            if is_far or (uses[source] > _MOST_ARROWS_OUT and source in has_arrow):
                if (source, target) not in echoes:
                    echo = echoes[source, target] = Box(
                        [source.vertex], target.frames, is_echo=True
                    )
                    self.leaves.append(echo)
                    self.rows[echo] = row
                arrow.source, arrow.is_loop = echoes[source, target], False
            has_arrow.add(source)


def _depth_shared(arrow: Arrow) -> int:
    return shared_frames(arrow.source, arrow.target)


def _frames_for_leaf(
    vertex: Vertex, frames: tuple[Frame, ...], users: tuple[Frame, ...]
) -> tuple[Frame, ...]:
    """A leaf stands inside the frames that all its users share. Data stays out of modules."""
    is_data = not (vertex.owned or vertex.is_internal)
    shared = []
    for mine, theirs in zip(frames, users, strict=False):
        if mine is not theirs or (is_data and (mine.kind != "repeat" or vertex.needs_grad)):
            break
        shared.append(mine)
    return tuple(shared)


def _outside_repeats(frames: tuple[Frame, ...]) -> tuple[Frame, ...]:
    kinds = [frame.kind for frame in frames]
    return frames[: kinds.index("repeat")] if "repeat" in kinds else frames
