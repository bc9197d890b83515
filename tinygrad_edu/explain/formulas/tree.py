"""The parts that a formula is made of."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from tinygrad_edu.core.base import Array, Shape
from tinygrad_edu.explain.formulas.numbers import derivative, number

type Formula = str | Slot | Symbol | Constant | Numbers | Apply
"""A string stands for words."""


@dataclass
class Slot:
    """A name that is not bound yet: ``{x}``, or a bare one that a "where" defines."""

    name: str


@dataclass(eq=False)
class Symbol:
    """A named value. Given `of`, it is the gradient ∂of/∂name."""

    name: str
    value: Array | None
    shape: Shape = ()
    of: str | None = None
    axes: tuple[str, ...] = ()  # what its leading axes are called
    definition: Formula | None = None

    def __str__(self) -> str:
        return self.name if self.of is None else derivative(self.of, self.name)


@dataclass
class Constant:
    """A number, an option such as an axis, or the name of an index, which has no value."""

    text: str
    value: Any = None


@dataclass
class Numbers:
    """An array, written out."""

    array: Array
    is_gradient: bool = False
    axes: tuple[str, ...] = ()


@dataclass
class Apply:
    """An operator such as "+", or a function such as "exp", and what it is applied to."""

    operator: str
    operands: tuple[Formula, ...]


def apply(operator: str, *operands: Formula) -> Apply:
    return Apply(operator, operands)


def words(*parts: Formula) -> Apply:
    """Words and formulas, one after the other."""
    return Apply("words", parts)


def constant(value: Any) -> Constant:
    return Constant(number(value), value)


def parts_of(formula: Formula) -> Iterator[Formula]:
    yield formula
    for operand in formula.operands if isinstance(formula, Apply) else ():
        yield from parts_of(operand)


def symbols_in(formula: Formula) -> list[Symbol]:
    return list(dict.fromkeys(part for part in parts_of(formula) if isinstance(part, Symbol)))


def definitions_in(formula: Formula) -> list[Symbol]:
    """The defined symbols that it needs, each after those that its own definition needs."""
    found: list[Symbol] = []
    for symbol in symbols_in(formula):
        if symbol.definition is not None:
            found += [*definitions_in(symbol.definition), symbol]
    return list(dict.fromkeys(found))


def uses(formula: Formula, *operators: str) -> bool:
    return any(isinstance(part, Apply) and part.operator in operators for part in parts_of(formula))


def with_symbols_as(replace: Callable[[Symbol], Formula], formula: Formula) -> Formula:
    if isinstance(formula, Apply):
        return Apply(formula.operator, tuple(with_symbols_as(replace, x) for x in formula.operands))
    return replace(formula) if isinstance(formula, Symbol) else formula


def with_numbers(formula: Formula) -> Formula:
    """Each symbol is replaced by its value, where that is known."""
    return with_symbols_as(
        lambda s: s if s.value is None else Numbers(s.value, s.of is not None, s.axes), formula
    )
