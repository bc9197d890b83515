"""Sort a graph's operations into the boxes of a picture: one each, or one for a closed module."""

from dataclasses import dataclass, field
from typing import Any, Literal

from tinygrad_edu.core.observers.provenance import Call, Scope
from tinygrad_edu.explain.formulas.operations import Equations, call, symbol_of
from tinygrad_edu.explain.formulas.text import as_text
from tinygrad_edu.explain.graph.snapshot import Graph, Vertex, operation_of


@dataclass(eq=False)
class Frame:
    """An outline around some boxes."""

    kind: Literal["module", "function", "repeat"]
    label: str
    rounds: list[list[Box]] = field(default_factory=list)  # of a repeat: the boxes of each
    states: list[Vertex] = field(default_factory=list)  # of a recurrent layer: one for each step
    is_by_step: bool = False  # each of those steps is one box


@dataclass(eq=False, slots=True)
class Box:
    """It shows the value of its last member."""

    members: list[Vertex]
    frames: tuple[Frame, ...] = ()
    closed: Any = None  # the module or call that it stands for
    path: str = ""  # of that module
    inputs: list[Vertex] = field(default_factory=list)
    seen_as: list[Vertex] = field(default_factory=list)  # its inputs after a layer's plumbing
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
            return self.vertex.node.primitive.name  # type: ignore[union-attr]
        if _is_a_step(self.closed):
            return "cell"
        return self.closed.name if isinstance(self.closed, Call) else type(self.closed).__name__

    def equation(self) -> str:
        if self.closed is None:
            return f"{self.vertex.name} = {as_text(Equations(self.vertex).short())}"
        names = list(dict.fromkeys(vertex.name for vertex in self.results))
        results = ", ".join(names if len(names) < 4 else [names[0], "…", names[-1]])
        return f"{results} = {as_text(call(self.operation, [*map(symbol_of, self.inputs)]))}"


def _is_a_step(owner: Any) -> bool:
    return isinstance(owner, Call) and owner.time is not None


def shared_frames(first: Box, second: Box) -> int:
    return sum(a is b for a, b in zip(first.frames, second.frames, strict=False))


class Boxer:
    """Modules are open down to `depth`. A composed function is open if it names its values."""

    def __init__(
        self, paths: dict[Any, str], depth: int | None, expand: bool, by_layer: bool, by_step: bool
    ) -> None:
        self.paths, self.depth, self.expand, self.by_layer = paths, depth, expand, by_layer
        self.by_step = by_step  # one box for each time step, with the weights left out
        self._known: dict[Scope | None, tuple[tuple[Frame, ...], Scope | None]] = {None: ((), None)}
        self._telling: set[Scope] = set()

    def boxes(self, graph: Graph) -> list[Box]:
        for vertex in graph.operations:
            scope = vertex.node and vertex.node.scope
            if scope and any(
                v.symbol for v in (vertex, *vertex.operands.values()) if v is vertex or not v.node
            ):
                while scope is not None and scope not in self._telling:
                    self._telling.add(scope)
                    scope = scope.outer
        boxes: dict[Any, Box] = {}
        for vertex in graph.operations:
            assert vertex.node is not None
            frames, closed = self._surroundings(vertex.node.scope)
            if closed is not None:
                path = "" if isinstance(closed.owner, Call) else self.paths.get(closed.owner, "")
                boxes.setdefault(closed, Box([], frames, closed.owner, path)).members.append(vertex)
                if self.by_step and _is_a_step(closed.owner):
                    _note_state(vertex, frames)
            elif not vertex.is_plumbing:
                boxes[vertex] = Box([vertex], frames)
                _note_state(vertex, frames)
        shown = {vertex for box in boxes.values() for vertex in box.members}

        def behind(vertex: Vertex) -> Vertex:
            while vertex.is_plumbing and vertex not in shown:
                vertex = vertex.moved
            return vertex

        of_weights: set[Vertex] = set()  # computed from a recurrent layer's weights alone
        for key, box in list(boxes.items()):
            used = list(box.vertex.operands.values()) if box.closed is None else _inputs_of(box)
            if self.by_step and any(frame.states for frame in box.frames):
                used = [v for v in used if not (v.origin.owned or v.origin in of_weights)]
                if not used:
                    of_weights.update(boxes.pop(key).members)
            if self.by_layer:
                used = [v for v in used if v.kind != "constant" and not v.is_internal]
            box.inputs = [behind(vertex) for vertex in used]
            box.seen_as = [
                v for v in used if (v.shape, v.name) != (behind(v).shape, behind(v).name)
            ]
        needed = {vertex for box in boxes.values() for vertex in box.inputs}.union(
            map(behind, graph.roots)
        )
        for box in boxes.values():
            box.results = [vertex for vertex in box.members if vertex in needed]
        # A closed call is listed where its first member ran, but may use what came after that.
        return sorted(boxes.values(), key=lambda box: box.vertex.node.order)  # type: ignore[union-attr]

    def _surroundings(self, scope: Scope | None) -> tuple[tuple[Frame, ...], Scope | None]:
        """The open frames around a scope, and the outermost closed scope that it is in."""
        if scope is not None and scope not in self._known:
            frames, closed = self._surroundings(scope.outer)
            if closed is None:
                opened = self._frames_for(scope, sum(frame.kind == "module" for frame in frames))
                frames, closed = (frames, scope) if opened is None else (frames + opened, None)
            self._known[scope] = frames, closed
        return self._known[scope]

    def _frames_for(self, scope: Scope, depth: int) -> tuple[Frame, ...] | None:
        """None closes the scope."""
        owner = scope.owner
        if isinstance(owner, Call):
            if self.by_step and _is_a_step(owner):
                return None
            if owner.layer is not None:
                label = f"layer {owner.layer}{' reversed' * owner.is_reversed}"
                return (Frame("function", label, is_by_step=self.by_step),)
            if self.expand and owner.given:
                return (Frame("function", owner.name),)
            return () if self.expand or (scope in self._telling and not self.by_layer) else None
        has_weights = (
            scope.place is not None and next(owner.parameters(recurse=False), None) is not None
        )
        is_a_layer = has_weights or next(owner.children(), None) is None
        if (self.depth is not None and depth >= self.depth) or (self.by_layer and is_a_layer):
            return None
        path, kind = self.paths.get(owner), type(owner).__name__
        return (Frame("module", f"{path}: {kind}" if path else kind),)


def _note_state(vertex: Vertex, frames: tuple[Frame, ...]) -> None:
    """The last value that a time step names is the state that it hands on."""
    scope = vertex.node and vertex.node.scope
    if vertex.symbol and frames and scope and _is_a_step(scope.owner):
        states = frames[-1].states
        is_same_step = bool(states) and states[-1].node.scope is scope  # type: ignore[union-attr]
        states[len(states) - is_same_step :] = [vertex]


def _inputs_of(box: Box) -> list[Vertex]:
    """What comes into a closed box. Its own constants, and a module's parameters, stay inside."""
    members = set(box.members)
    outside = {
        v: operation_of(m.node).versions[at]  # type: ignore[arg-type]
        for m in box.members
        for at, v in m.operands.items()
        if v not in members
    }
    if isinstance(box.closed, Call) and not _is_a_step(box.closed):
        given: dict[Any, int] = {
            version: position for position, version in enumerate(box.closed.given)
        }
        kept = [v for v in outside if v.needs_grad or v.node or v.is_named or v.version in given]
        return sorted(kept, key=lambda v: given.get(outside[v], len(given)))  # as in the call
    is_a_step = _is_a_step(box.closed)  # the state that it starts from is no secret of its own
    return [v for v in outside if not (v.owned or (v.is_internal and not is_a_step))]
