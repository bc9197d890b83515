"""A primitive is an operation that knows its own derivative."""

import copy
import inspect
from collections.abc import Callable, Sequence
from operator import itemgetter
from typing import Any

from tinygrad_edu.core.apply import apply
from tinygrad_edu.core.base import TensorBase, Value

type Function = Callable[..., Any]
type Declared = str | Function
"""A formula as a short string, or a function that picks one by the options and the shapes."""

PRIMITIVES: list[Primitive] = []


class Primitive:
    """A forward function on arrays, with one derivative rule for each input.

    Args:
        forward: computes the result. Its parameters name the inputs.
        name: what drawings call it, if not the function's name.
        notation: how a whiteboard writes it, such as ``"{a} · {b}"``.
        definition: what it computes, in full, if its notation or its name does not say that.
        axes: what the leading axes of its inputs and of "out" are called, such as channels.
        moves: it only moves elements about, so inside a layer it is no step of its own.
        rectifies: it gives 0 for every negative input, so a unit behind it can die.
        promote: brings the inputs to a common dtype before `forward` runs.
        elementwise: each element of the result depends only on the same element of the inputs.
        view: the result may share the memory of the first input.
        fused: `forward` is written in other primitives, so it can be opened into them.
        keeps: the name of an intermediate that `forward` returns after the result, for the rules.
    """

    def __init__(
        self,
        forward: Function,
        *,
        name: str | None = None,
        notation: Declared | None = None,
        definition: Declared | None = None,
        axes: dict[str, tuple[str, ...]] | None = None,
        moves: bool = False,
        rectifies: bool = False,
        promote: Callable[[list[Any]], list[Any]] | None = None,
        elementwise: bool = False,
        view: bool = False,
        fused: bool = False,
        keeps: str | None = None,
    ) -> None:
        self.forward, self.name, self.notation = forward, name or forward.__name__, notation
        self.promote, self.elementwise, self.view = promote, elementwise, view
        self.fused, self.keeps, self.definition, self.axes = fused, keeps, definition, axes or {}
        self.moves, self.rectifies = moves or view, rectifies
        self.inputs = _parameter_names(forward)
        self.variadic = bool(forward.__code__.co_flags & inspect.CO_VARARGS)
        self.rules: dict[int, Rule] = {}
        self.explain_failure: Callable[..., str | None] | None = None
        PRIMITIVES.append(self)

    def __call__(self, *args: Value) -> Value:
        """Compute directly on arrays, or through `apply` if a tensor takes part."""
        for arg in args:
            if isinstance(arg, TensorBase):
                return apply(self, *args)
        return self.forward(*args)[0] if self.keeps else self.forward(*args)

    def rule(self, input_name: str, *, formula: Declared) -> Callable[[Function], Function]:
        """Declare how the gradient of the result becomes the gradient of one input."""

        def register(function: Function) -> Function:
            self.rules[self.inputs.index(input_name)] = Rule(self, function, formula)
            return function

        return register

    def rule_for(self, position: int) -> Rule:
        """The rule of the input at `position`. Inputs gathered by a ``*`` share one."""
        last = len(self.inputs) - 1
        rule = self.rules.get(min(position, last))
        if rule is None:
            name = self.inputs[min(position, last)]
            raise RuntimeError(f"{self.name} has no derivative for `{name}`. Detach that input.")
        return rule if position <= last else rule.at(position - last)

    def on_failure(self, explain: Callable[..., str | None]) -> Callable[..., str | None]:
        """Declare a function that puts into words why `forward` refused these inputs."""
        self.explain_failure = explain
        return explain


class Rule:
    """One input's derivative. After `grad`, its parameter names say what backward needs.

    A parameter is an input's name, that name followed by ``_shape``, ``out`` for the result,
    the name of the kept intermediate, or ``position`` for which of the ``*`` inputs is meant.
    """

    def __init__(self, primitive: Primitive, function: Function, formula: Declared) -> None:
        self.function, self.formula = function, formula
        wanted = _parameter_names(function)[1:]
        # A node lays its values out as [*inputs, kept intermediate, out].
        slots: dict[str | None, Any] = {name: i for i, name in enumerate(primitive.inputs)}
        if primitive.variadic:
            slots[primitive.inputs[-1]] = slice(len(primitive.inputs) - 1, -2)
        slots.update({primitive.keeps: -2, "out": -1})
        self.wanted, self.slots = wanted, slots
        self.saved = [slots[name] for name in wanted if name in slots]
        self.uses_kept = primitive.keeps in wanted
        self.pick = self._picker(0)

    def at(self, position: int) -> Rule:
        """The same rule, for a later one of the ``*`` inputs."""
        later = copy.copy(self)
        later.pick = self._picker(position)
        return later

    def _picker(self, position: int) -> Callable[[list[Any]], Sequence[Any]]:
        """A function from a node's values to the rule's arguments."""
        saved, slots = self.saved, self.slots
        if len(saved) == len(self.wanted) and all(isinstance(slot, int) for slot in saved):
            if len(saved) > 1:  # the usual cases, for which itemgetter is much the fastest
                return itemgetter(*saved)
            return itemgetter(slice(saved[0], saved[0] + 1 or None) if saved else slice(0))

        def argument(name: str, values: list[Any]) -> Any:
            if name in slots:
                return values[slots[name]]
            if name == "position":
                return position
            return tuple(values[slots[name.removesuffix("_shape")]].shape)

        return lambda values: [argument(name, values) for name in self.wanted]


def primitive(**traits: Any) -> Callable[[Function], Primitive]:
    """Turn a function on arrays into a `Primitive`, which describes the `traits`."""
    return lambda forward: Primitive(forward, **traits)


def _parameter_names(function: Function) -> list[str]:
    """Read from the code, as `inspect.signature` would slow the import down."""
    code = inspect.getargs(function.__code__)
    return [*code.args, code.varargs] if code.varargs else code.args
