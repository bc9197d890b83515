"""Join the boxes with arrows, add the leaves, and break a long picture into rows."""

from collections import Counter
from dataclasses import dataclass, field, replace
from itertools import takewhile

from tinygrad_edu.explain.draw.boxes import Box, Frame, shared_frames
from tinygrad_edu.explain.graph.snapshot import Graph, Vertex

_MOST_ARROWS_OUT = 6  # many long arrows from one box hide the picture, and can stall Graphviz
_MOST_ARROWS_OUT_OF_DATA = 2  # no gradients meet there, so its arrows have less to tell
_MOST_ARROWS_ALIKE = 2  # between one pair of boxes


@dataclass(eq=False)
class Arrow:
    source: Box
    target: Box
    seen_as: list[Vertex] = field(default_factory=list)  # the forms in which the target uses it


class Diagram:
    def __init__(self, graph: Graph, boxes: list[Box], stand_ins: dict[Box, Box]) -> None:
        self.graph, self.operations, self._stand_ins = graph, boxes, stand_ins
        self.leaves: list[Box] = []
        self.arrows: list[Arrow] = []
        self.rows: dict[Box, int] = {}
        self._homes = {vertex: box for box in (*boxes, *stand_ins) for vertex in box.members}
        self._carried: dict[Vertex, Box] = {}
        self._order = {box: i for i, box in enumerate(boxes)}
        for box in boxes:
            self._connect(box)
        self._connect_hidden_rounds()
        for root in graph.roots:
            if self.box_of(root) is None:
                self._add_leaf(root.origin, ())
        self.roots = [self.box_of(root) for root in graph.roots]

    @property
    def boxes(self) -> list[Box]:
        return self.leaves + self.operations

    def box_of(self, vertex: Vertex) -> Box | None:
        """The box that shows a vertex, or that stands for it."""
        while vertex.is_plumbing and vertex not in self._homes:
            vertex = vertex.moved
        return self._shown(self._homes[vertex]) if vertex in self._homes else None

    def _shown(self, box: Box) -> Box:
        while box in self._stand_ins:
            box = self._stand_ins[box]
        return box

    def _add_leaf(self, vertex: Vertex, frames: tuple[Frame, ...]) -> Box:
        box = self._homes[vertex] = Box([vertex], frames)
        self.leaves.append(box)
        return box

    def _connect(self, box: Box) -> None:
        sources = [self._source(vertex, box) for vertex in box.inputs]
        if len(sources) > _MOST_ARROWS_ALIKE:  # as when the results of 30 folded rounds are joined
            sources = [
                source
                for source, count in Counter(sources).items()
                for _ in range(count if count <= _MOST_ARROWS_ALIKE else 1)
            ]
        for position, source in enumerate(sources):
            seen_as = [v for v in box.seen_as if self.box_of(v) is self.box_of(source.vertex)]
            if len(seen_as) > 1 and len(seen_as) == sources.count(source):  # an arrow for each
                seen_as = [seen_as[sources[:position].count(source)]]
            self.arrows.append(Arrow(source, box, seen_as))

    def _source(self, vertex: Vertex, user: Box) -> Box:
        """The box from which an arrow brings a value to its user."""
        if vertex.kind != "operation":
            leaf = self._homes.get(vertex) or self._add_leaf(vertex, user.frames)
            if vertex.owned and _repeats(leaf) != _repeats(user):
                self.leaves.append(Box([vertex], user.frames, is_echo=True))
                return self.leaves[-1]
            leaf.frames = _frames_for_leaf(vertex, leaf.frames, user.frames)
            return leaf
        source = self._shown(self._homes[vertex])
        if self._order[source] < self._order[user]:
            return source
        if vertex not in self._carried:  # an arrow back from `source` would cross all between
            shared = user.frames[: shared_frames(source, user)]
            depth = max(i for i, frame in enumerate(shared, 1) if frame.kind == "repeat")
            self._carried[vertex] = Box([vertex], shared[:depth], is_echo=True, is_carried=True)
            self.leaves.append(self._carried[vertex])
        return self._carried[vertex]

    def _connect_hidden_rounds(self) -> None:
        """A hidden round adds only the arrows that the shown one lacks, such as the way in."""
        drawn = {(arrow.source, arrow.target) for arrow in self.arrows}
        for hidden in reversed(self._stand_ins):  # inner repeats first
            user = self._shown(hidden)
            is_alike = len(hidden.inputs) == len(user.inputs)
            for position, vertex in enumerate(hidden.inputs):
                carried = self._carried.get(user.inputs[position]) if is_alike else None
                target = carried or user
                if vertex.kind == "operation":
                    source = self._shown(self._homes[vertex])
                    if _repeats(source) >= _repeats(target):
                        continue  # it stays within the repeat
                elif carried:  # what the first round starts from
                    modules = takewhile(lambda frame: frame.kind != "repeat", carried.frames)
                    frames = tuple(modules) if vertex.is_internal else ()
                    frames = carried.frames if vertex.kind == "constant" else frames
                    source = self._homes.get(vertex) or self._add_leaf(vertex, frames)
                else:
                    continue  # each round has a leaf of its own here, and one is shown
                if (source, target) not in drawn:
                    drawn.add((source, target))
                    start = source if source.is_leaf else self._source(vertex, user)
                    self.arrows.append(Arrow(start, target))

    def break_into_rows(self, count: int, column: dict[Box, int]) -> None:
        """Cut into `count` rows of about equal length. An arrow between rows becomes an echo."""
        first = min((column[box] for box in self.operations), default=0)
        length = abs(first) // count + 1
        furthest = 0
        first_of_repeat: dict[Frame, int] = {}
        for box in self.operations:
            furthest = max(furthest, column[box] - first)
            repeat = next((frame for frame in box.frames if frame.kind == "repeat"), None)
            row = furthest // length
            is_short = repeat is not None and len(repeat.rounds[0]) <= length
            self.rows[box] = first_of_repeat.setdefault(repeat, row) if is_short else row  # type: ignore[arg-type]
        last_of_layer = {_layer_of(box): self.rows[box] for box in self.operations}
        self.rows.update((b, last_of_layer[_layer_of(b)]) for b in self.operations if _layer_of(b))
        self.rows.update((leaf, 0) for leaf in self.leaves if not self.operations)
        for arrow in self.arrows:
            if arrow.source.is_carried:
                self.rows.setdefault(arrow.source, self.rows[arrow.target])
        uses = Counter(source for source, _ in {(a.source, a.target) for a in self.arrows})
        has_arrow = set()
        echoes: dict[tuple[Box, Box], Box] = {}
        for arrow in self.arrows:
            source, target = arrow.source, arrow.target
            row = self.rows[target]
            is_far = self.rows.setdefault(source, row) != row
            most = _MOST_ARROWS_OUT if source.vertex.needs_grad else _MOST_ARROWS_OUT_OF_DATA
            if is_far or (uses[source] > most and source in has_arrow):
                if (source, target) not in echoes:
                    echo = replace(source, frames=target.frames, is_echo=True, inputs=[])
                    echoes[source, target], self.rows[echo] = echo, row
                    self.leaves.append(echo)
                arrow.source = echoes[source, target]
            has_arrow.add(source)


def _layer_of(box: Box) -> Frame | None:
    """One layer of a recurrent stack, which stays in one row if each time step is one box."""
    layers = [frame for frame in box.frames if frame.is_by_step]
    return layers[0] if layers else None


def _repeats(box: Box) -> set[Frame]:
    return {frame for frame in box.frames if frame.kind == "repeat"}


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
