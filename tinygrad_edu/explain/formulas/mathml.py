"""A formula as MathML, in nested lists of [tag, *children]. The page makes elements of them."""

from typing import Any

from tinygrad_edu.explain.formulas.numbers import bracketed
from tinygrad_edu.explain.formulas.text import as_text
from tinygrad_edu.explain.formulas.tree import Constant, Formula, Numbers, Symbol
from tinygrad_edu.explain.formulas.typesetting import Piece, Row, typeset

_TAGS = {
    "fraction": "mfrac",
    "power": "msup",
    "root": "msqrt",
    "limits": "munder",
    "inline": "mrow",
}


def as_mathml(formula: Formula) -> list[Any]:
    return ["math", _row(typeset(formula))]


def _row(row: Row) -> list[Any]:
    return ["mrow", *(_piece(piece) for piece in row if piece != "")]


def _piece(piece: Piece) -> list[Any]:
    if isinstance(piece, str):
        is_a_sign = len(piece.strip()) == 1 and not piece.strip().isalpha()
        return (
            ["mo", piece.strip()]
            if is_a_sign
            else ["mtext", piece.replace(" ", "\xa0").replace("ᵀ", "T")]
        )
    if isinstance(piece, Constant | Numbers):
        return ["mi" if as_text(piece).isalpha() else "mn", as_text(piece)]
    if isinstance(piece, Symbol):
        if piece.of is None:
            return ["mi", bracketed(piece.name)]
        names = map(bracketed, (piece.of, piece.name))
        return ["mfrac", *(["mrow", ["mi", "∂"], ["mi", name]] for name in names)]
    if piece.kind in _TAGS:
        return [_TAGS[piece.kind], *map(_row, piece.parts)]
    return ["mrow", ["mo", piece.kind[0]], _row(piece.parts[0]), ["mo", piece.kind[1]]]
