"""Sort a graph's operations into the boxes of a picture: one each, or one for a closed module."""

from dataclasses import dataclass, field
from typing import Any, Literal

from tinygrad_edu.core.observers.provenance import Call, Scope
from tinygrad_edu.explain.formulas import notation
from tinygrad_edu.explain.graph.snapshot import Graph, Vertex


@dataclass(eq=False)
class Frame:
    """An outline around some boxes."""

    kind: Literal["module", "function", "repeat"]
    label: str
    rounds: list[list[Box]] = field(default_factory=list)  # of a repeat: the boxes of each


@dataclass(eq=False, slots=True)
class Box:
    """It shows the value of its last member."""

    members: list[Vertex]
    frames: tuple[Frame, ...] = ()
    closed: Any = None  # the module or call that it stands for
    path: str = ""  # of that module
    inputs: list[Vertex] = field(default_factory=list)
    results: list[Vertex] = field(default_factory=list)  # the members that are used outside
    is_echo: bool = False  # it repeats a box that stands elsewhere, to spare a long arrow
    is_carried: bool = False  # it echoes what the round before handed on

    @property
    def vertex(self) -> Vertex:
        return self.members[-1]

    @property
    def is_leaf(self) -> bool:
        return self.is_echo or self.vertex.kind != "operation"

    @property
    def operation(self) -> str:
        if self.closed is None:
            return notation.operation_name(self.vertex)
        return self.closed.name if isinstance(self.closed, Call) else type(self.closed).__name__

    def equation(self) -> str:
        if self.closed is None:
            return f"{self.vertex.name} = {notation.expression(self.vertex)}"
        names = [vertex.name for vertex in self.results]
        results = ", ".join(names if len(names) < 4 else [names[0], "…", names[-1]])
        return f"{results} = {notation.call(self.operation, [v.name for v in self.inputs])}"


def shared_frames(first: Box, second: Box) -> int:
    return sum(a is b for a, b in zip(first.frames, second.frames, strict=False))


class Boxer:
    """Modules are open down to `depth`. Composed functions are open only with `expand`."""

    def __init__(self, paths: dict[Any, str], depth: int | None, expand: bool) -> None:
        self.paths, self.depth, self.expand = paths, depth, expand
        self._known: dict[int, tuple[tuple[Frame, ...], Scope | None]] = {}

    def boxes(self, graph: Graph) -> list[Box]:
        boxes: dict[int, Box] = {}
        for vertex in graph.operations:
            assert vertex.node is not None
            frames, closed = self._surroundings(vertex.node.scope)
            if closed is None:
                boxes[id(vertex)] = Box([vertex], frames, inputs=list(vertex.operands.values()))
            else:
                path = "" if isinstance(closed.owner, Call) else self.paths.get(closed.owner, "")
                box = boxes.setdefault(id(closed), Box([], frames, closed.owner, path))
                box.members.append(vertex)
        closed_boxes = [box for box in boxes.values() if box.closed is not None]
        for box in closed_boxes:
            box.inputs = _inputs_of(box)
        used = {vertex for box in boxes.values() for vertex in box.inputs}.union(graph.roots)
        for box in closed_boxes:
            box.results = [vertex for vertex in box.members if vertex in used]
        return list(boxes.values())

    def _surroundings(self, scope: Scope | None) -> tuple[tuple[Frame, ...], Scope | None]:
        """The open frames around a scope, and the outermost closed scope that it is in."""
        if scope is None:
            return (), None
        if id(scope) not in self._known:
            frames, closed = self._surroundings(scope.outer)
            if closed is None:
                frame = self._frame_for(scope.owner, sum(f.kind == "module" for f in frames))
                frames, closed = (frames, scope) if frame is None else ((*frames, frame), None)
            self._known[id(scope)] = frames, closed
        return self._known[id(scope)]

    def _frame_for(self, owner: Any, depth: int) -> Frame | None:
        if isinstance(owner, Call):
            return Frame("function", owner.name) if self.expand else None
        if self.depth is not None and depth >= self.depth:
            return None
        path, kind = self.paths.get(owner), type(owner).__name__
        return Frame("module", f"{path}: {kind}" if path else kind)


def _inputs_of(box: Box) -> list[Vertex]:
    """What comes into a closed box. Its own constants, and a module's parameters, stay inside."""
    members = set(box.members)
    outside = dict.fromkeys(v for m in box.members for v in m.operands.values() if v not in members)
    if isinstance(box.closed, Call):
        given = box.closed.given
        return [v for v in outside if v.needs_grad or v.is_named or v.version in given]
    return [v for v in outside if not (v.owned or v.is_internal)]
