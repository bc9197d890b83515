"""Put names and values into a declared formula."""

import re
from collections.abc import Callable, Container, Mapping
from typing import Any

import numpy as np

from tinygrad_edu.explain.formulas.evaluation import value_of
from tinygrad_edu.explain.formulas.numbers import shape_text
from tinygrad_edu.explain.formulas.parsing import parse
from tinygrad_edu.explain.formulas.tree import (
    Apply,
    Constant,
    Formula,
    Slot,
    Symbol,
    apply,
    constant,
    symbols_in,
)

_RANGES = re.compile(r"(?:at|Σ|max)\[(.*?)\]\(")

ABSENT = Constant("None")
"""An input that was None, such as a layer's bias. A sum or a product leaves it out."""


class Binder:
    """`look_up` gives what a slot stands for, and `rename` what a defined symbol is called.

    An index gets a mark if its letter is `taken` by a value.

    Two formulas with the same definition get the same symbol, so that it is worked out only once.
    """

    def __init__(
        self,
        look_up: Callable[[str], Formula],
        rename: Callable[[str], str] = str,
        taken: Container[str] = (),
    ) -> None:
        self.look_up, self.rename, self.taken = look_up, rename, taken
        self._defined: dict[tuple[str, str], Symbol] = {}

    def bind(self, text: str, given: Mapping[str, Formula] | None = None) -> Formula:
        formula, definitions = parse(text)
        known, indices = dict(given or {}), re.findall(r"(\w+) <", " ".join(_RANGES.findall(text)))

        def fill(part: Formula) -> Formula:
            if isinstance(part, Apply):
                return _simplified(part.operator, [fill(operand) for operand in part.operands])
            if isinstance(part, Constant) and part.text in indices and part.text in self.taken:
                return Constant(f"{part.text}′")
            if not isinstance(part, Slot):
                return part
            if part.name not in known and part.name in definitions:
                # Within its own definition, a name stands for the input that has that name.
                known[part.name] = self.look_up(part.name)
                known[part.name] = self._define(part.name, definitions[part.name], fill)
            return known[part.name] if part.name in known else self.look_up(part.name)

        return fill(formula)

    def _define(self, name: str, declared: Formula, fill: Callable[[Formula], Formula]) -> Symbol:
        key = name, repr(declared)
        if key not in self._defined:
            definition = fill(declared)
            value = value_of(definition)
            shape = () if value is None else value.shape
            alike = [
                s.axes for s in symbols_in(definition) if len(s.shape) == len(shape) and s.axes
            ]
            axes = alike[0] if alike else ()
            self._defined[key] = Symbol(self.rename(name), value, shape, None, axes, definition)
        return self._defined[key]


def _simplified(operator: str, operands: list[Formula]) -> Formula:
    if operator == "index" and operands[0] == Constant("key"):  # key[:, 2:4] is that key itself
        return operands[1]
    present = [operand for operand in operands if operand is not ABSENT]
    if operator in ("+", "·") and len(present) == 1:
        return present[0]
    if operator == "/" and operands[0] is ABSENT:
        return apply("/", constant(1), operands[1])
    if operator == "key" and isinstance(operands[0], Apply) and operands[0].operator == "key":
        return operands[0]
    power = value_of(operands[1]) if operator == "^" and not symbols_in(operands[1]) else None
    if power is not None and power.ndim == 0:  # 2 · x, and not 2 · x^(2 − 1)
        return operands[0] if power == 1 else apply("^", operands[0], constant(power))
    return Apply(operator, tuple(operands))


def option(value: Any, is_a_shape: bool = False) -> Constant:
    if value is None:
        return ABSENT
    if is_a_shape:
        return Constant(shape_text(value), tuple(value))
    if isinstance(value, int | float | np.number) and not isinstance(value, bool):
        return constant(value)
    if isinstance(value, slice):
        ends = ["" if end is None else str(end) for end in (value.start, value.stop, value.step)]
        return Constant(":".join(ends if value.step not in (None, 1) else ends[:2]), value)
    is_one_axis = type(value) is tuple and len(value) == 1
    return Constant("..." if value is ... else str(value[0] if is_one_axis else value), value)
