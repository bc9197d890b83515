"""A snapshot of a computation graph: each value once, with what it was computed from."""

from collections.abc import Container, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from tinygrad_edu._tensor import Tensor
from tinygrad_edu.core.backward import source_of
from tinygrad_edu.core.base import Array, Shape, TensorBase, Version
from tinygrad_edu.core.engine import nodes_behind
from tinygrad_edu.core.messages import errors
from tinygrad_edu.core.node import Edge, Node, Source
from tinygrad_edu.core.observers.keeping import Dropped, rms_of
from tinygrad_edu.core.recording.custom_nodes import JointNode, ResultNode

MOST_OPERATIONS = 200_000


@dataclass(eq=False, slots=True)
class Vertex:
    """One value. `value` is the one that was used, or None if that is no longer there."""

    kind: Literal["operation", "parameter", "input", "constant"]
    shape: Shape
    node: Node | None = None
    version: Version | None = None
    value: Array | None = None
    changed: bool = False  # it has been overwritten since
    needs_grad: bool = True
    grad: Array | None = None
    grad_size: float | None = None  # the root mean square, known even of a gradient not kept
    used_at: float = 0  # the moment of its first use
    name: str = ""
    is_named: bool = False  # by the user, and not by us
    owned: bool = False  # by a module
    is_internal: bool = False  # a layer or function made it for its own use, as dropout its mask
    is_given: bool = False  # it is the example that a model was drawn with
    is_plumbing: bool = (
        False  # it only rearranges a value inside a layer, so it gets no box or step
    )
    symbol: str = ""  # what its layer calls it,
    marks: str = ""  # and the subscript and superscript that go with that
    module: str = ""  # in which it was computed,
    when: str = ""  # and at which time step or round
    axes: tuple[str, ...] = ()  # what its axes before the last two are called
    noise: Array | None = None  # up to this size, an element of its gradient is only rounding
    names_in_use: Container[str] = ()
    operands: dict[int, Vertex] = field(default_factory=dict)  # by position among the inputs

    @property
    def moved(self) -> Vertex:
        """The value that a piece of plumbing rearranges."""
        return next(iter(self.operands.values()))

    @property
    def origin(self) -> Vertex:
        """Itself, or what lies behind all the plumbing that leads to it."""
        vertex = self
        while vertex.is_plumbing:
            vertex = vertex.moved
        return vertex

    def without_rounding(self, grad: Array) -> Array:
        if self.noise is None or self.noise.shape != grad.shape:
            return grad
        return np.where(np.abs(grad) < self.noise, 0, grad)

    def set_grad(self, grad: Any) -> None:
        if isinstance(grad, Dropped):
            self.grad_size = grad.rms
        elif grad is not None:
            self.grad = np.asarray(grad)
            self.grad_size = size_of(self.grad)


def size_of(array: Array) -> float:
    with np.errstate(all="ignore"):
        return rms_of(array.astype(np.float64))


def sources_of(tensors: Sequence[Tensor], caller: str) -> list[Source]:
    for tensor in tensors:
        errors.require_tensor(tensor, caller)
        if not tensor.requires_grad:
            raise errors.no_graph(tensor)
    return [source_of(tensor) for tensor in tensors]


def operations_behind(roots: Sequence[Source]) -> list[Node]:
    """Also along the edges that only a trace has."""
    nodes = nodes_behind(roots, edges_of)
    if len(nodes) > MOST_OPERATIONS:
        raise ValueError(
            f"This graph has {len(nodes):,} nodes, and the limit is {MOST_OPERATIONS:,}. Show a "
            "part of it: run fewer steps, or `.detach()` the value where that part starts."
        )
    return nodes


def edges_of(node: Node) -> list[Edge]:
    return [*node.edges, *node.untracked]


def operation_of(node: Node) -> Node:
    """The node that did the work: for one of several results, that is the node behind it."""
    return node.edges[0].source if isinstance(node, ResultNode) else node  # type: ignore[return-value]


def found(value: Any) -> Any:
    """What a node holds. A large array is found only while something else holds it, or is None."""
    return value.find() if isinstance(value, Dropped) else value


def value_in(node: Node, slot: int) -> Array | None:
    """What a node had in a slot, if it is still there and has not been overwritten."""
    value, version = node.values[slot], node.versions[slot]
    if version is not None and version.changed_since(node.order):
        return None
    return value.find() if isinstance(value, Dropped) else np.asarray(value)


class Graph:
    """`operations` are in the order in which they ran."""

    def __init__(self, roots: Sequence[Source]) -> None:
        self.operations: list[Vertex] = []
        self.leaves: list[Vertex] = []
        self.by_source: dict[Source, Vertex] = {}
        self._inputs: dict[Any, Vertex] = {}
        for node in operations_behind(roots):
            if not (isinstance(node, JointNode) and node.result_count > 1):
                self._add_operation(node)
        for root in roots:
            if isinstance(root, TensorBase):
                self._parameter(root).value = root._array
        self.roots = [self.by_source[root] for root in roots]

    @property
    def vertices(self) -> list[Vertex]:
        return self.leaves + self.operations

    @property
    def steps(self) -> list[Vertex]:
        """The operations that a reader sees."""
        return [vertex for vertex in self.operations if not vertex.is_plumbing]

    def _add_operation(self, node: Node) -> None:
        vertex = self.by_source[node] = Vertex("operation", node.values[-1].shape, node)
        self.operations.append(vertex)
        vertex.needs_grad = bool(node.edges)
        _see(vertex, node, -1)
        worker = operation_of(node)
        sources = {edge.position: edge.source for edge in edges_of(worker)}
        for position, value in enumerate(worker.values[:-2]):
            if position in sources:
                source = sources[position]
                operand = self.by_source.get(source) or self._parameter(source)
            elif isinstance(value, np.ndarray | Dropped):
                operand = self._input(value, worker.versions[position], node.order)
            elif isinstance(value, int | float | np.number) and _is_an_operand(worker, position):
                operand = self._leaf(Vertex("constant", (), needs_grad=False))
            else:
                continue  # an option, such as an axis
            vertex.operands[position], operand.used_at = operand, operand.used_at or node.order
            if operand.kind != "operation" or operand.value is None:
                _see(operand, worker, position)
        _name_axes(vertex, worker)

    def _leaf(self, vertex: Vertex) -> Vertex:
        self.leaves.append(vertex)
        return vertex

    def _parameter(self, tensor: Any) -> Vertex:
        if tensor not in self.by_source:
            vertex = Vertex("parameter", tensor._array.shape, version=tensor._version)
            self.by_source[tensor] = self._leaf(vertex)
        return self.by_source[tensor]

    def _input(self, value: Array | Dropped, version: Version | None, moment: float) -> Vertex:
        """A node holds no tensor that needs no gradient, so such a one is known by its memory."""
        key = memory_key(value, version)
        if version is not None and version.changed_since(moment):  # type: ignore[arg-type]
            key = key, "as it was"
        if key not in self._inputs:
            vertex = Vertex("input", value.shape, version=version, needs_grad=False)
            self._inputs[key] = self._leaf(vertex)
        return self._inputs[key]

    def find(self, tensor: Tensor) -> Vertex | None:
        if tensor.requires_grad:
            return self.by_source.get(source_of(tensor))
        frozen = self.by_source.get(tensor)
        key = memory_key(tensor._array, tensor._version)
        return frozen or self._inputs.get(key) or self._inputs.get((key, "as it was"))

    def freeze(self) -> None:
        """Swap each array for a copy, so that later writes leave the snapshot as it is."""
        copies: dict[int, tuple[Array, Array]] = {}

        def frozen(value: Any) -> Any:
            if isinstance(value, np.ndarray) and id(value) not in copies:
                copies[id(value)] = value, value.copy()
            return copies[id(value)][1] if isinstance(value, np.ndarray) else value

        for vertex in self.vertices:
            vertex.value = frozen(vertex.value)
            if vertex.node is not None:
                vertex.node.values = [frozen(value) for value in vertex.node.values]

    def take_gradients_of_backward(self) -> bool:
        """Fill in what the last backward pass through the roots left. False if there was none."""
        moment = max((root.node.walked_at for root in self.roots if root.node), default=0)
        for source, vertex in self.by_source.items():
            if isinstance(source, Node):
                vertex.set_grad(source.grad if moment and source.walked_at == moment else None)
            elif source._received and (source._received.moment == moment or not self.operations):
                vertex.set_grad(_received_by(source))
        return bool(moment)


def _is_an_operand(node: Node, position: int) -> bool:
    """Any other number is an option, such as an axis."""
    primitive = node.primitive
    return position in primitive.rules or (primitive.elementwise and not primitive.rules)


def _name_axes(vertex: Vertex, node: Node) -> None:
    """Channels and heads are named by a primitive, and keep their names through what follows."""
    for at, operand in vertex.operands.items():
        name = node.primitive.inputs[min(at, len(node.primitive.inputs) - 1)]
        if len(operand.shape) == 4:
            operand.axes = operand.axes or node.primitive.axes.get(name, ())
    if len(vertex.shape) == 4 and not node.primitive.moves:
        alike = [
            v
            for v in vertex.operands.values()
            if len(v.shape) == 4 and v.shape[:2] == vertex.shape[:2]
        ]
        vertex.axes = node.primitive.axes.get("out") or next((v.axes for v in alike if v.axes), ())
        for operand in alike:
            operand.axes = operand.axes or vertex.axes


def _see(vertex: Vertex, node: Node, slot: int) -> None:
    """Take a vertex's value from one of the nodes that made or used it."""
    version = node.versions[slot]
    overwritten = version is not None and version.changed_since(node.order)
    if vertex.kind == "operation" or not vertex.changed:  # a leaf must be the same for all its uses
        vertex.value, vertex.changed = value_in(node, slot), overwritten


def memory_key(value: Array | Dropped, version: Version | None) -> Any:
    array = found(value)
    where = None if array is None else (array.__array_interface__["data"][0], array.strides)
    return version, value.shape, where


def _received_by(leaf: TensorBase) -> Any:
    assert leaf._received is not None
    moment, grad = leaf._received.moment, leaf._received.grad
    if isinstance(grad, Dropped) and grad.rms is None and leaf._grad is not None:
        # A large gradient is not copied: it became `.grad`, and is right until that is changed.
        return None if leaf._grad._version.changed_since(moment) else leaf._grad._array
    return grad
