"""The formulas of one operation in a graph: its equation, and the rule for each input."""

import inspect
from typing import Any

from tinygrad_edu.core.recording.custom_nodes import JointNode, ResultNode
from tinygrad_edu.explain.formulas.binding import Binder, option
from tinygrad_edu.explain.formulas.tree import Apply, Constant, Formula, Symbol, apply, constant
from tinygrad_edu.explain.graph.snapshot import Vertex, operation_of
from tinygrad_edu.primitives.indexing import INDEX

_MOST_OPERANDS = 4


def symbol_of(vertex: Vertex) -> Formula:
    if vertex.kind == "constant" and vertex.value is not None:
        return constant(vertex.value)
    return Symbol(vertex.name, vertex.value, vertex.shape, axes=vertex.axes)


def call(function: str, arguments: list[Formula]) -> Apply:
    if len(arguments) > _MOST_OPERANDS + 1:
        arguments = [*arguments[:2], "…", *arguments[-2:]]
    return Apply(f"{function}()", tuple(arguments))


class Equations:
    def __init__(self, result: Vertex) -> None:
        assert result.node is not None
        self.result, self.node = result, operation_of(result.node)
        self.primitive: Any = self.node.primitive
        self.inputs = dict(zip(self.primitive.inputs, self.node.values[:-2], strict=False))
        self.symbols = {vertex: symbol_of(vertex) for vertex in (*result.operands.values(), result)}
        self.binder = Binder(self._look_up, self._rename, {v.name for v in self.symbols})

    def short(self) -> Formula:
        """The right side of its equation, such as ``w · x`` or ``tanh(z)``."""
        if self.primitive.notation is not None:
            return self._bound(self.primitive.notation)
        operands = [self.symbols[vertex] for vertex in self.result.operands.values()]
        formula = call(self.primitive.name, operands + self._axes())
        if isinstance(node := self.result.node, ResultNode):
            return apply("index", formula, constant(node.position))
        return formula

    def in_full(self) -> Formula:
        """The same, or the definition of an operation that is written by its name."""
        definition = self.primitive.definition
        return self.short() if definition is None else self._bound(definition)

    def rule(self, position: int, upstream: Formula) -> Formula:
        is_joint = isinstance(self.node, JointNode)
        declared = self.primitive.formula if is_joint else self.primitive.rule_for(position).formula
        given = {"grad": upstream}
        if self.primitive.variadic and position >= len(self.inputs) - 1:
            given[self.primitive.inputs[-1]] = self.symbols[self.result.operands[position]]
        return self._bound(declared, given, position - len(self.inputs) + 1)

    def _bound(
        self, declared: Any, given: dict[str, Formula] | None = None, position: int = 0
    ) -> Formula:
        """A declaration may be a function, whose parameters say what it needs, as a rule's do."""
        given = dict(given or {})
        if callable(declared):
            wanted = inspect.signature(declared).parameters
            declared = declared(
                *(position if n == "position" else self._argument(n) for n in wanted)
            )
        if isinstance(declared, tuple):
            declared, more = declared
            given |= {name: self._extra(name, value) for name, value in more.items()}
        return self.binder.bind(declared, given)

    def _extra(self, name: str, value: Any) -> Formula:
        """One more option, or an array that only words can define, as {the words: the array}."""
        if not isinstance(value, dict):
            return option(value, is_a_shape=name.endswith("shape"))
        ((meaning, array),) = value.items()
        axes = self.result.axes if array.shape == self.result.shape else ()
        return Symbol(self._rename(name), array, array.shape, None, axes, meaning)

    def _argument(self, name: str) -> Any:
        values = self.node.values
        found = self.inputs | {"out": values[-1], self.primitive.keeps: values[-2]}
        found["operands"] = values[:-2]
        if self.primitive.variadic:
            found[self.primitive.inputs[-1]] = values[len(self.primitive.inputs) - 1 : -2]
        return (
            found[name]
            if name in found
            else getattr(found[name.removesuffix("_shape")], "shape", ())
        )

    def _look_up(self, name: str) -> Formula:
        names = self.primitive.inputs
        if name == "out":
            return self.symbols[self.result]
        if name in names and names.index(name) in self.result.operands:
            return self.symbols[self.result.operands[names.index(name)]]
        if name == "key" and name in self.inputs:
            return self._key(names.index(name))
        if name in self.inputs:
            return option(self.inputs[name], is_a_shape=name == "shape")
        if name.removesuffix("_shape") in (*self.inputs, "out"):
            return option(self._argument(name), is_a_shape=True)
        return Constant(f"{{{name}}}")

    def _key(self, position: int) -> Formula:
        arrays = (self.symbols[v] for at, v in self.result.operands.items() if at > position)
        items = self.inputs["key"]
        items = items[:-1] if len(items) > 1 and items[-1] is ... else items
        return Apply(
            "key", tuple(next(arrays) if item is INDEX else option(item) for item in items)
        )

    def _rename(self, name: str) -> str:
        """A gate takes the time step of its layer, and no symbol takes a name of the user's."""
        name += self.result.marks
        while name in self.result.names_in_use:
            name += "′"
        return name

    def _axes(self) -> list[Formula]:
        """``dim=1``, for an operation that runs along some of its input's axes."""
        axes, operand = (
            self.inputs.get("axes", self.inputs.get("axis")),
            self.result.operands.get(0),
        )
        is_all = (
            isinstance(axes, tuple)
            and operand
            and len(axes) == len(operand.shape) > len(self.result.shape)
        )
        is_named = isinstance(axes, int | tuple) and axes != () and not is_all
        return [apply("keyword", "dim", option(axes))] if is_named else []
