"""Give each value the name that the user has for it, or else a short new one."""

import bisect
import dis
import functools
import inspect
import math
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from itertools import count, islice
from types import CodeType
from typing import Any

import numpy as np

from tinygrad_edu import nn
from tinygrad_edu._tensor import Tensor
from tinygrad_edu.core.observers.provenance import Call, Place, owners, user_place
from tinygrad_edu.explain.formulas.numbers import number, subscripted
from tinygrad_edu.explain.formulas.operations import Equations
from tinygrad_edu.explain.formulas.text import as_text
from tinygrad_edu.explain.graph import layers
from tinygrad_edu.explain.graph.snapshot import Graph, Vertex, operation_of
from tinygrad_edu.explain.graph.variables import Variables, own_variables

type Names = Mapping[Any, Any] | None

_TELLING_INPUTS = ("labels", "target", "weight", "bias", "mask", "condition", "indices", "values")


def name_graph(
    graph: Graph,
    find: Callable[[Tensor], Vertex | None],
    variables: Variables,
    model: nn.Module | None,
    names: Names,
    expand: bool,
) -> dict[nn.Module, str]:
    """Name every vertex. Returns the path of each module.

    The user's names come first, then those that layers have for their values, then made-up ones.
    """
    if model is not None and not isinstance(model, nn.Module):
        raise TypeError(f"model must be an nn.Module, not {type(model).__name__}.")
    modules, scopes = _module_paths(graph, variables, model), layers.Scopes()
    if not expand:
        layers.mark_plumbing(graph, scopes)
    layers.mark_rounds(graph, scopes, modules)
    tensors = [(name, value) for name, value in variables if isinstance(value, Tensor)]
    owned = [
        (f"{path}.{name}".lstrip("."), tensor)
        for module, path in modules.items()
        for name, tensor in (*module.named_parameters("", False), *module.named_buffers("", False))
    ]
    memories = {tensor._version: isinstance(tensor, nn.Parameter) for _, tensor in owned}
    for leaf in graph.leaves:  # also a view of a buffer, or of a frozen weight
        if leaf.version in memories:
            leaf.owned, leaf.kind = True, "parameter" if memories[leaf.version] else leaf.kind
    taken: set[str] = set()
    known = [*chosen_names(names), *owned, *tensors]
    for name, tensor in known:
        if (vertex := find(tensor)) and not vertex.name and name not in taken:
            vertex.name, vertex.is_named = name, True
            taken.add(name)
    declared = layers.declared_names(graph, scopes)
    views = {v: name for v, name in _names_of_views(graph, known).items() if v not in declared}
    assigned = _names_assigned(graph)
    users_own = {*own_variables(), *assigned.values(), *_assigned_anywhere(graph)}
    _give(assigned | views, taken, is_named=True)
    taken |= users_own
    for vertex, name in declared.items():
        while not vertex.name and name in taken:
            name += "′"
        vertex.name = vertex.name or name
        taken.add(vertex.name)
    _name_behind_plumbing(graph)
    _make_up_names(graph, taken)
    for vertex in graph.vertices:
        vertex.names_in_use = taken
    _name_plumbing(graph)
    return modules


def _name_behind_plumbing(graph: Graph) -> None:
    """A layer's result keeps the user's name for it, whatever shape it had inside the layer."""
    for vertex in reversed(graph.operations):
        if vertex.is_plumbing and vertex.is_named and _is_whole(vertex):
            moved = vertex.moved
            if not moved.name and moved.kind == "operation":
                moved.name, moved.is_named = vertex.name, True


def _name_plumbing(graph: Graph) -> None:
    for vertex in graph.operations:
        if not vertex.name:
            is_part = math.prod(vertex.shape) < math.prod(vertex.moved.shape)
            vertex.name = as_text(Equations(vertex).short()) if is_part else vertex.moved.name


def _is_whole(plumbing: Vertex) -> bool:
    return math.prod(plumbing.shape) == math.prod(plumbing.moved.shape)


def _assigned_anywhere(graph: Graph) -> Iterator[str]:
    """The variables of the functions that built the graph, such as a finished `forward`."""
    for code in {vertex.node.place.code for vertex in graph.operations if vertex.node}:
        if code.co_flags & inspect.CO_OPTIMIZED:
            yield from set(_assignments(code)[1].values()) - set(
                code.co_varnames[: code.co_argcount]
            )


def chosen_names(names: Names) -> Iterator[tuple[str, Tensor]]:
    """The pairs of the `names` option, whichever way round they were given."""
    for key, value in (names or {}).items():
        name, tensor = (value, key) if isinstance(key, Tensor) else (key, value)
        if not isinstance(tensor, Tensor) or not isinstance(name, str):
            raise TypeError(
                'names pairs tensors with text, as {w: "weight"} or {"weight": w} does.'
            )
        yield name, tensor


def _module_paths(graph: Graph, variables: Variables, model: nn.Module | None) -> dict[Any, str]:
    """Paths start at the model. If there are several, they start with each one's variable."""
    scopes = {id(v.node.scope): v.node.scope for v in graph.operations if v.node and v.node.scope}
    called = dict.fromkeys(
        owner for scope in scopes.values() for owner in owners(scope) if not isinstance(owner, Call)
    )
    named = {value: name for name, value in variables[::-1] if isinstance(value, nn.Module)}
    used = [m for m in named if any(graph.find(p) for p in m.parameters())]
    candidates = dict.fromkeys([*([] if model is None else [model]), *called, *used])
    inner = {child for module in candidates for child in islice(module.modules(), 1, None)}
    tops = [module for module in candidates if module is model or module not in inner]
    several = sum(next(top.parameters(), None) is not None for top in tops) > 1
    paths: dict[Any, str] = {}
    titles = [named.get(top, type(top).__name__) for top in tops]
    for position, (top, title) in enumerate(zip(tops, titles, strict=True), 1):
        if titles.count(title) > 1:  # two of one class, whose variables are gone
            title = subscripted(title, titles[:position].count(title))
        prefix = title if several and top is not model else ""
        for path, module in top.named_modules(prefix=prefix):
            paths.setdefault(module, path)
    return paths


def _names_of_views(graph: Graph, tensors: Variables) -> dict[Vertex, str]:
    """An input that is a part, a converted copy or a detached form of a variable."""
    by_memory = {tensor._version: (name, tensor) for name, tensor in tensors[::-1]}
    guesses = {}
    for vertex in graph.leaves:
        version = vertex.version and (vertex.version.hides_from or vertex.version)
        if not vertex.name and not vertex.needs_grad and version in by_memory:
            name, tensor = by_memory[version]
            if tensor.requires_grad:
                guesses[vertex] = f"{name}.detach()"
            else:
                value, whole = vertex.value, tensor._array
                is_whole = value is not None and np.array_equal(value.ravel(), whole.ravel(), True)
                guesses[vertex] = name if is_whole else _name_of_part(name, tensor, vertex)
    return guesses


def _name_of_part(name: str, tensor: Tensor, part: Vertex) -> str:
    whole = tensor._array
    is_row_shaped = whole.ndim > 0 and part.shape == whole.shape[1:]
    if part.value is not None and is_row_shaped and whole.strides[0]:
        start, first = (array.__array_interface__["data"][0] for array in (part.value, whole))
        row, rest = divmod(start - first, whole.strides[0])
        if not rest and 0 <= row < len(whole) and part.value.strides == whole.strides[1:]:
            return f"{name}[{row}]"
    return f"{name}[…]"


def _names_assigned(graph: Graph) -> dict[Vertex, str]:
    """The variable that a result went into, even if that is gone, as after a `forward`."""
    last_of_call = {id(v.node.place): v for v in graph.operations if v.node}
    guesses, here = {}, user_place()
    for vertex in last_of_call.values():
        assert vertex.node is not None
        is_run_by_draw = vertex.node.place == here  # what is assigned there is the drawing
        if not vertex.name and not is_run_by_draw and (name := _assigned_at(vertex.node.place)):
            guesses[vertex] = name
    # In a loop, what stands in the first round where h stands later is h₀.
    sizes = Counter(id(v.node.place) for v in graph.operations if v.node)
    uses = [
        ((vertex.node.place, vertex.node.primitive.name, position), operand)
        for vertex in graph.operations
        for position, operand in vertex.operands.items()
        # Within a layer of several operations, one line has several such places.
        if (node := vertex.node)
        and (sizes[id(node.place)] == 1 or not (node.scope and node.scope.place))
    ]
    carried = {use: guesses[operand] for use, operand in uses if operand in guesses}
    for use, operand in uses:
        if use in carried and operand.kind in ("input", "parameter") and not operand.name:
            guesses[operand] = f"{carried[use]}₀"
    return guesses


def _assigned_at(place: Place) -> str | None:
    offsets, targets = _assignments(place.code)
    return targets.get(bisect.bisect_right(offsets, place.offset))


@functools.lru_cache(64)
def _assignments(code: CodeType) -> tuple[list[int], dict[int, str]]:
    """Where each instruction starts, and the variable of those that store one."""
    instructions = [i for i in dis.get_instructions(code) if i.opname != "EXTENDED_ARG"]
    targets = {}
    for position, instruction in enumerate(instructions):
        if instruction.opname.startswith(
            ("STORE_FAST", "STORE_NAME", "STORE_GLOBAL", "STORE_DEREF")
        ):
            name = instruction.argval
            targets[position] = name if isinstance(name, str) else name[0]
    return [i.offset for i in instructions], {at: n for at, n in targets.items() if n != "_"}


def _give(wanted: dict[Vertex, str], taken: set[str], is_named: bool, numbered: str = "") -> None:
    """Hand out names. One that several values want is numbered: h₁, h₂."""
    demand, counters = Counter(wanted.values()), dict[str, Iterator[int]]()
    for vertex, stem in wanted.items():
        name = stem
        while name in taken or (name == stem and (demand[stem] > 1 or stem == numbered)):
            name = subscripted(stem, next(counters.setdefault(stem, count(1))))
        vertex.name, vertex.is_named = name, is_named
        taken.add(name)


def _make_up_names(graph: Graph, taken: set[str]) -> None:
    wanted: dict[Vertex, str] = {}
    for root in graph.roots:
        if not root.name and not root.origin.name:
            wanted[root.origin] = "L" if root.shape == () else "out"
    for vertex in graph.operations:
        for position, operand in vertex.operands.items():
            if operand.kind == "constant":
                operand.name, operand.is_internal = number(operand.value), True
            elif operand.kind != "operation":
                operand.is_internal = operand.is_internal or _is_internal(operand, vertex)
                if not operand.name and _is_a_fixed_number(operand):
                    operand.kind, operand.name = "constant", number(operand.value)
                if not operand.name:
                    role = _role_of(operand, vertex, position)
                    # With x taken, x₁ would read as the first step of a sequence.
                    wanted.setdefault(operand, "input" if role == "x" and role in taken else role)
    # Values inside a composed function come last, so that those in a drawing count 1, 2, 3.
    steps = graph.steps
    last_of_call = {id(call): v for v in steps for call in _calls_around(v)}
    inside = {v for v in steps if any(last_of_call[id(c)] is not v for c in _calls_around(v))}
    stem = next(stem for stem in ("v", "y", "z", "t", "value", "v′") if stem not in taken)
    for vertex in sorted(steps, key=inside.__contains__):
        if not vertex.name:
            wanted.setdefault(vertex, stem)
    _give(wanted, taken, is_named=False, numbered=stem)


def _is_a_fixed_number(leaf: Vertex) -> bool:
    is_cut = leaf.version is not None and leaf.version.cut_by
    return leaf.is_internal and leaf.shape == () and leaf.value is not None and not is_cut


def _calls_around(vertex: Vertex) -> list[Call]:
    scope = vertex.node and vertex.node.scope
    return [owner for owner in owners(scope) if isinstance(owner, Call)] if scope else []


def _role_of(leaf: Vertex, user: Vertex, position: int) -> str:
    assert user.node is not None
    inputs = operation_of(user.node).primitive.inputs
    role = inputs[min(position, len(inputs) - 1)]
    if role in _TELLING_INPUTS:
        return role
    if leaf.is_internal:
        return (leaf.version and leaf.version.cut_by) or "c"
    return "w" if leaf.needs_grad else "x"


def _is_internal(leaf: Vertex, user: Vertex) -> bool:
    """Whether a layer or a function made it for its own use, as a recurrent layer its zeros."""
    if leaf.needs_grad or leaf.is_named or leaf.owned or leaf.is_given:
        return False
    calls = [call for call in _calls_around(user) if call.given]
    return bool(leaf.symbol) or (bool(calls) and leaf.version not in calls[0].given)
