"""Lay a formula out as a row of pieces, with the brackets that it needs."""

import re
from typing import NamedTuple

from tinygrad_edu.explain.formulas.tree import Apply, Constant, Formula, Numbers, Symbol, words

type Piece = str | Symbol | Constant | Numbers | Group
type Row = list[Piece]


class Group(NamedTuple):
    """A "fraction", "power", "root", "limits" under a sign, or `kind` is a pair of brackets.

    "inline" brackets are needed only on a single line of text.
    """

    kind: str
    parts: tuple[Row, ...]


_WORDS, _SUM, _PRODUCT, _SIGN, _POWER, _ATOM = range(6)
_INFIX = dict.fromkeys(["=", "→"], _WORDS) | dict.fromkeys("+−", _SUM)
_INFIX |= dict.fromkeys(["·", "×", "/", "@", "⊗", "⋆", "mod"], _PRODUCT)
_BRACKETS = {"|": "||", "⌊": "⌊⌋", "[": "[]"}
_IN_WORDS = {
    "repeat()": "{0}, copied along {1} to fill {2}",
    "reshape()": "{0}, reshaped to {1}",
    "permute()": "{0}, with its axes in the order {1}",
    "add_at()": "zeros {1}, with {0} added at [{2}]",
    "put()": "{0}, with {1} at [{2}]",
}


def typeset(formula: Formula) -> Row:
    if not isinstance(formula, Apply):
        return [formula]  # type: ignore[list-item]
    name, operands = formula.operator, formula.operands
    if _is_in_words(formula):
        parts = re.split(r"\{(\d)\}", _IN_WORDS[name])
        return typeset(words(*(operands[int(p)] if i % 2 else p for i, p in enumerate(parts))))
    if name in ("words", "compare"):
        gap = " " if name == "compare" else ""
        return [
            p for x in operands for p in ([gap + x + gap] if isinstance(x, str) else typeset(x))
        ]
    if name in _INFIX:
        return _infix(name, operands)
    if name.endswith("()"):
        return [Symbol(name[:-2], None), Group("()", (_listed(operands),))]
    if name in _BRACKETS:
        return [Group(_BRACKETS[name], (typeset(operands[0]),))]
    if name in ("sum over", "max over"):
        sign: Row = ["Σ" if name == "sum over" else "max"]
        return [Group("limits", (sign, _listed(operands[1:]))), *_within(operands[0], _PRODUCT)]
    return _other(name, operands)


def _is_in_words(formula: Apply) -> bool:
    """``reshape(x)``, with its options left out, stays a call."""
    return _IN_WORDS.get(formula.operator, "").count("{") == len(formula.operands) > 0


def _other(name: str, operands: tuple[Formula, ...]) -> Row:
    match name:
        case "neg" | "not":
            return ["−" if name == "neg" else "not ", *_within(operands[0], _POWER)]
        case "√":
            return [Group("root", (_within(operands[0], _ATOM, "inline"),))]
        case "index":
            return [*_within(operands[0], _ATOM), Group("[]", (typeset(operands[1]),))]
        case "key":
            return _listed(operands)
        case "keyword":
            return [f"{operands[0]}=", *typeset(operands[1])]
        case "at each":
            indices = _listed(tuple(part.operands[0] for part in operands[1:]))  # type: ignore[union-attr]
            return ["at ", Group("[]", (indices,)), ": ", *typeset(operands[0])]
    power: Row = _within(operands[1], _ATOM, "inline") if name == "^" else [name]
    return [Group("power", (_within(operands[0], _ATOM), power))]


def _infix(name: str, operands: tuple[Formula, ...]) -> Row:
    level, (first, *rest) = _INFIX[name], operands
    if name == "/":
        top = _within(first, _ATOM if _is_gradient(first) else level, "inline")
        return [Group("fraction", (top, _within(rest[0], _POWER, "inline")))]
    row = _within(first, level)
    for operand in rest:
        least = _ATOM + 1 if level > _WORDS and _starts_with_minus(operand) else level + 1
        row += [f" {name} ", *_within(operand, least if level > _WORDS else _WORDS)]
    return row


def _is_gradient(formula: Formula) -> bool:
    return isinstance(formula, Symbol) and formula.of is not None


def _within(formula: Formula, least: int, brackets: str = "()") -> Row:
    """In brackets, unless it binds at least so tightly."""
    return typeset(formula) if _level(formula) >= least else [Group(brackets, (typeset(formula),))]


def _level(formula: Formula) -> int:
    if not isinstance(formula, Apply):
        return _SIGN if _is_gradient(formula) or _starts_with_minus(formula) else _ATOM
    name = formula.operator
    if _is_in_words(formula) or name in ("words", "compare", "at each"):
        return _WORDS
    if name in ("sum over", "max over"):
        return _SUM
    if name in ("neg", "not"):
        return _SIGN
    return _POWER if name in ("^", "ᵀ", "⁻¹", "⁻ᵀ", "√") else _INFIX.get(name, _ATOM)


def _starts_with_minus(formula: Formula) -> bool:
    if isinstance(formula, Apply):
        is_infix = formula.operator in _INFIX
        return formula.operator == "neg" or (is_infix and _starts_with_minus(formula.operands[0]))
    if isinstance(formula, Numbers):
        return formula.array.ndim == 0 and bool(formula.array < 0)
    return isinstance(formula, Constant) and formula.text.startswith("-")


def _listed(operands: tuple[Formula, ...]) -> Row:
    return [piece for operand in operands for piece in (", ", *typeset(operand))][1:]
