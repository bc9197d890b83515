"""Read what layers declare: their plumbing, the names of their values, and their time steps."""

from collections import Counter, defaultdict
from typing import Any, NamedTuple

from tinygrad_edu.core.observers.provenance import Call, Scope
from tinygrad_edu.explain.formulas.numbers import subscripted, superscripted
from tinygrad_edu.explain.graph.snapshot import Graph, Vertex, found, operation_of


class Surroundings(NamedTuple):
    modules: tuple[Any, ...] = ()
    unit: Scope | None = None  # the call of one of our layers or functions that the user made
    outermost: Scope | None = None  # of those, under the user's own line
    time: int | None = None
    layer: int | None = None
    is_reversed: bool = False

    def in_words(self) -> list[str]:
        notes = [f"t = {self.time}"] * (self.time is not None)
        return notes + [f"layer {self.layer}{' reversed' * self.is_reversed}"] * (
            self.layer is not None
        )


class Scopes:
    """What lies around each scope, worked out once."""

    def __init__(self) -> None:
        self._known: dict[Scope | None, Surroundings] = {None: Surroundings()}

    def around(self, scope: Scope | None) -> Surroundings:
        if scope is not None and scope not in self._known:
            outer, owner = self.around(scope.outer), scope.owner
            outermost = None if scope.place is None else outer.outermost or scope
            if isinstance(owner, Call):
                here = outer._replace(unit=outer.unit or scope, time=owner.time or outer.time)
                if owner.layer is not None:
                    here = here._replace(layer=owner.layer, is_reversed=owner.is_reversed)
            else:
                here = Surroundings((*outer.modules, owner), scope if outermost else None)
            self._known[scope] = here._replace(outermost=outermost)
        return self._known[scope]

    def of(self, vertex: Vertex) -> Surroundings:
        return self.around(vertex.node.scope if vertex.node else None)


def mark_plumbing(graph: Graph, scopes: Scopes) -> None:
    """A reshape is plumbing if it serves a layer that does other work. `nn.Flatten` does none."""
    moving = set(filter(_only_moves, graph.operations))
    working = {scopes.of(v).unit for v in graph.operations if v not in moving} - {None}
    for vertex in moving:
        vertex.is_plumbing = scopes.of(vertex).unit in working


def mark_users_plumbing(graph: Graph) -> None:
    """In a picture of layers, a reshape in the user's own code is no block either."""
    for vertex in filter(_only_moves, graph.operations):
        scope = vertex.node and vertex.node.scope
        vertex.is_plumbing |= not (scope and scope.place)


def _only_moves(vertex: Vertex) -> bool:
    return bool(vertex.node and vertex.node.primitive.moves and len(vertex.operands) == 1)


def mark_rounds(graph: Graph, scopes: Scopes, paths: dict[Any, str]) -> None:
    """Say in which module each operation ran, and when: at which time step, or in which round."""
    calls: dict[Any, dict[Any, int]] = defaultdict(dict)
    rounds = {}
    for vertex in graph.operations:
        assert vertex.node is not None
        around, node = scopes.of(vertex), operation_of(vertex.node)
        # Outside our layers, one instruction of the user's may make several different nodes.
        line = calls[node.place, around.modules, None if around.outermost else node.primitive.name]
        rounds[vertex] = line, line.setdefault(around.outermost or node, len(line) + 1)
    for vertex, (line, number) in rounds.items():
        around = scopes.of(vertex)
        vertex.when = ", ".join(around.in_words() + [f"round {number}"] * (len(line) > 1))
        if around.modules:
            path, kind = paths.get(around.modules[-1]), type(around.modules[-1]).__name__
            vertex.module = f"{path} ({kind})" if path else kind


def declared_names(graph: Graph, scopes: Scopes) -> dict[Vertex, str]:
    """The name that its layer has for each value, made distinct by marks, as in h₂⁽¹⁾."""
    wanted: dict[Vertex, tuple[str, Surroundings]] = {}
    for vertex in graph.operations:
        assert vertex.node is not None
        node, worker = vertex.node, operation_of(vertex.node)
        uses = [
            (operand, worker, at) for at, operand in vertex.operands.items() if not operand.node
        ]
        for value, user, slot in (*uses, (vertex, node, -1)):
            symbol, scope = (
                (node.symbol, node.scope)
                if value is vertex and node.symbol
                else _in_scope(user, slot)
            )
            if symbol and value not in wanted:
                value.symbol, _, time = symbol.partition("@")
                around = scopes.around(scope)
                wanted[value] = value.symbol, around._replace(time=int(time)) if time else around
    names = {}
    for vertex, (symbol, around) in wanted.items():
        vertex.marks = "" if around.time is None else subscripted("", around.time)
        if around.layer is not None:
            vertex.marks = superscripted(vertex.marks, f"{around.layer}{'r' * around.is_reversed}")
        names[vertex] = symbol + vertex.marks
    demand, seen = Counter(names.values()), Counter[str]()
    owners = defaultdict(set)
    for vertex, name in names.items():
        owners[name].add(wanted[vertex][1].modules)
    for vertex, name in names.items():
        seen[name] += 1
        if demand[name] > 1:  # one cell in a loop counts time, and several layers count layers
            counts_time = len(owners[name]) == 1 and not vertex.marks and name.islower()
            vertex.marks = (subscripted if counts_time else superscripted)(vertex.marks, seen[name])
    return {vertex: vertex.symbol + vertex.marks for vertex in names}


def _in_scope(node: Any, slot: int) -> tuple[str, Scope | None]:
    """The name of a value that had no node of its own when its layer named it."""
    array, scope = found(node.values[slot]), node.scope
    while scope is not None:
        for symbol, version, identity in scope.symbols:
            if version is node.versions[slot] and (array is None or id(array) == identity):
                return symbol, scope
        scope = scope.outer
    return "", None
