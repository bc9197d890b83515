"""A formula as plain text, in which arrays still have to be set out."""

from tinygrad_edu.explain.formulas.numbers import bracketed, number, shape_text
from tinygrad_edu.explain.formulas.tree import Constant, Formula, Numbers, Symbol
from tinygrad_edu.explain.formulas.typesetting import Group, Row, typeset

type Terms = list[str | Numbers]

_RAISED = {"2": "²", "3": "³", "ᵀ": "ᵀ", "⁻¹": "⁻¹", "⁻ᵀ": "⁻ᵀ"}
_MOST_ON_A_LINE = 4


def terms_of(formula: Formula) -> Terms:
    """The text between the arrays is joined."""
    terms: Terms = []
    for term in _terms(typeset(formula)):
        if isinstance(term, str) and terms and isinstance(terms[-1], str):
            terms[-1] += term
        elif term != "":
            terms.append(term)
    return terms


def as_text(formula: Formula) -> str:
    """On one line. An array that is too long for that shows its shape."""
    return "".join(t if isinstance(t, str) else _on_a_line(t) for t in terms_of(formula))


def _on_a_line(numbers: Numbers) -> str:
    array = numbers.array
    if array.ndim == 0:
        return number(array)
    if 0 < array.size == array.shape[-1] <= _MOST_ON_A_LINE:
        return f"[{'  '.join(map(number, array.flat))}]"
    return shape_text(array.shape)


def _terms(row: Row) -> Terms:
    terms: Terms = []
    for piece in row:
        if isinstance(piece, Group):
            terms += _group(piece.kind, *map(_terms, piece.parts))
        elif isinstance(piece, Symbol):
            terms.append(bracketed(piece.name) if piece.of is None else str(piece))
        else:
            terms.append(piece.text if isinstance(piece, Constant) else piece)
    return terms


def _group(kind: str, first: Terms, second: Terms | None = None) -> Terms:
    if second is None:
        opening, closing = {"inline": "()", "root": ("√", "")}.get(kind, kind)
        return [opening, *first, closing]
    if kind == "power":
        only = second[0] if len(second) == 1 and isinstance(second[0], str) else ""
        return [*first, _RAISED[only]] if only in _RAISED else [*first, "^", *second]
    return [*first, " / ", *second] if kind == "fraction" else [*first, "[", *second, "] "]
