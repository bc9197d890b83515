"""Follow a model's forward pass, also where no gradient is needed and autograd records nothing."""

import copy
import dataclasses
import inspect
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np

from tinygrad_edu import nn
from tinygrad_edu._tensor import Tensor
from tinygrad_edu.core.base import Array, Version, raw, wrap
from tinygrad_edu.core.node import Edge, Node, Source
from tinygrad_edu.core.observers import events
from tinygrad_edu.core.observers.keeping import SMALL
from tinygrad_edu.core.primitive import Primitive
from tinygrad_edu.core.recording.grad_mode import enable_grad
from tinygrad_edu.core.values.generator import Generator, current_generator, using_generator
from tinygrad_edu.explain.graph.snapshot import Graph
from tinygrad_edu.explain.graph.variables import Variables
from tinygrad_edu.operations.making.creation import tensor as make_tensor
from tinygrad_edu.primitives.indexing import assign, index_put


class Trace:
    """A run of a copy of the model, so that the original and the random stream stay as they are.

    `inputs` and `earlier_buffers` are pairs of a name and a tensor.
    """

    def __init__(self, model: nn.Module, example: tuple[Any, ...], wants_gradients: bool) -> None:
        if not example:
            raise TypeError("To draw a model, give it an example: `tg.draw(model, example_input)`.")
        held = tensors_in([list(vars(module).values()) for module in model.modules()])
        memo = {id(t): t.detach().clone() for _, t in held if t.grad_fn is not None}
        self.model = copy.deepcopy(model, memo)
        self.copies: list[tuple[Any, Any]] = []  # (what the user gave, what the model got)
        self._dtype = next((p.dtype for p in model.parameters() if p.is_floating_point()), None)
        self._wants_gradients = wants_gradients
        arguments = [self._copied(value) for value in example]
        self.inputs = [tensor for _, tensor in tensors_in(arguments)]
        self._buffers = {buffer._version: name for name, buffer in self.model.named_buffers()}
        self._uses: list[tuple[Node, int, Array]] = []
        # By the id of each array that depends on the inputs or the model: it, and what made it.
        known = *self.inputs, *self.model.parameters(), *self.model.buffers()
        self._makers: dict[int, tuple[Array, Node | None]] = {
            id(t._array): (t._array, None) for t in known
        }
        output = self._run(arguments)
        self.roots = list(
            self._sources_of(dict(enumerate(t for _, t in tensors_in(output)))).values()
        )
        if not self.roots:
            raise ValueError(
                f"The model returned no tensor that it computed: it gave {output!r:.200}."
            )
        self.earlier_buffers = list(self._keep_earlier_values())

    def _copied(self, value: Any) -> Any:
        if same := [twin for old, twin in self.copies if old is value]:  # as in attention(x, x, x)
            return same[0]
        if isinstance(value, list) and value and not any(tensors_in(value, np.ndarray)):
            twin = (
                self._copied(np.asarray(value)) if np.asarray(value).dtype.kind in "biuf" else value
            )
        elif isinstance(value, np.ndarray) or hasattr(value, "iloc"):
            twin = make_tensor(np.asarray(value))
            twin = self._copied(
                twin.to(self._dtype) if self._dtype and twin.is_floating_point() else twin
            )
        elif isinstance(value, Tensor):
            twin = (
                value.detach()
                .clone()
                .requires_grad_(self._wants_gradients and value.is_floating_point())
            )
        else:
            twin = _rebuilt(value, self._copied)
        self.copies.append((value, twin))
        return twin

    def _run(self, arguments: list[Any]) -> Any:
        stream = Generator().set_state(current_generator().get_state())
        token = events.current_tracer.set(self)
        try:
            with using_generator(stream), enable_grad(), events.muted():
                if len(arguments) == 1 and _are_keywords(self.model, arguments[0]):
                    return self.model(**arguments[0])
                return self.model(*arguments)
        finally:
            events.current_tracer.reset(token)

    def _sources_of(self, tensors: dict[int, Tensor]) -> dict[int, Source]:
        """Of those that depend on the inputs or the model."""
        return {
            at: tensor.grad_fn or self._makers.get(id(tensor._array), (None, None))[1] or tensor
            for at, tensor in tensors.items()
            if tensor.requires_grad or id(tensor._array) in self._makers
        }

    def computed(self, primitive: Primitive, args: tuple[Any, ...], result: Tensor) -> None:
        tensors = {at: arg for at, arg in enumerate(args) if isinstance(arg, Tensor)}
        sources = self._sources_of(tensors)
        node = result._node if primitive is not assign else None
        if primitive is assign and args[2] == (...,) and isinstance(sources.get(1), Node):
            node = sources[1]  # type: ignore[assignment]  # the target now holds that value
        elif sources and not (primitive is assign and result._requires_grad):
            node = node or _node_for(index_put if primitive is assign else primitive, args, result)
            tracked = {edge.position for edge in node.edges}
            node.untracked = [
                Edge(at, source, args[at].shape, args[at]._array.dtype)
                for at, source in sources.items()
                if at not in tracked and isinstance(source, Node)
            ]
            for at, arg in tensors.items():
                if (
                    arg._version in self._buffers
                    and sources.get(at) is arg
                    and arg.numel() <= SMALL
                ):
                    self._uses.append((node, at, arg._array.copy()))
        if node is not None:
            self._makers[id(result._array)] = result._array, node

    def read(self, tensor: Any) -> None:
        pass

    def _keep_earlier_values(self) -> Iterator[tuple[str, Tensor]]:
        """A buffer that `forward` has changed since a use is shown as it was at that use."""
        earlier: dict[Version | None, Tensor] = {}
        for node, position, value in self._uses:
            version = node.versions[position]
            if version is not None and version.changed_since(node.order):
                if version not in earlier:
                    earlier[version] = wrap(value)
                    yield f"{self._buffers[version]} (before)", earlier[version]
                node.values[position] = earlier[version]._array
                node.versions[position] = earlier[version]._version

    def names_of_inputs(self, variables: Variables) -> Variables:
        """The names that the user has for the example, given to its copies."""
        named = [
            (name, twin) for name, value in variables for old, twin in self.copies if value is old
        ]
        named += [
            pair for _, twin in self.copies if isinstance(twin, Mapping) for pair in twin.items()
        ]
        return [pair for name, twin in named for pair in tensors_in(twin, name=str(name))]

    def mark_leaves(self, graph: Graph) -> None:
        """Whatever is neither an input nor a parameter, the model holds or made for itself."""
        given = {tensor._version for tensor in self.inputs}
        earlier = {tensor._version for _, tensor in self.earlier_buffers}
        for leaf in graph.leaves:
            if leaf.version in given:
                leaf.kind, leaf.needs_grad, leaf.is_given = "input", False, True
            elif leaf.kind == "input":
                leaf.owned, leaf.is_internal = leaf.version in earlier, True


def _node_for(primitive: Primitive, args: tuple[Any, ...], result: Tensor) -> Node:
    versions = [getattr(arg, "_version", None) for arg in (*args, None, result)]
    return Node(primitive, [*map(raw, args), None, result._array], versions, [])


def _are_keywords(model: nn.Module, value: Any) -> bool:
    try:
        return isinstance(value, Mapping) and bool(inspect.signature(model.forward).bind(**value))
    except TypeError:
        return False


def _members(value: Any) -> dict[Any, Any]:
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if isinstance(value, Mapping):
        return dict(value)
    return dict(enumerate(value)) if isinstance(value, tuple | list) else {}


def _rebuilt(value: Any, change: Callable[[Any], Any]) -> Any:
    members = {key: change(member) for key, member in _members(value).items()}
    if not members:
        return value
    if isinstance(value, tuple | list):
        return (
            value._make(members.values())
            if hasattr(value, "_make")
            else type(value)(members.values())
        )
    if isinstance(value, Mapping):
        return members
    twin = copy.copy(value)
    for field, member in members.items():
        object.__setattr__(twin, field, member)  # a dataclass may be frozen, or have slots
    return twin


def tensors_in(value: Any, *kinds: type, name: str = "") -> Iterator[tuple[str, Any]]:
    """The tensors in nested lists, dicts and dataclasses, each with the way to it from `name`."""
    if isinstance(value, (Tensor, *kinds)):
        yield name, value
    for key, member in _members(value).items():
        step = f".{key}" if dataclasses.is_dataclass(value) else f"[{key!r}]"
        yield from tensors_in(member, *kinds, name=name + step)
