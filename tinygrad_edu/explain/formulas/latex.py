"""A formula as LaTeX mathematics, for pdfLaTeX with amsmath."""

import re
import unicodedata
from collections.abc import Iterable

from tinygrad_edu.explain.formulas.numbers import bracketed, number, planes_of, shape_text
from tinygrad_edu.explain.formulas.tree import Constant, Formula, Numbers, Symbol
from tinygrad_edu.explain.formulas.typesetting import Group, Piece, Row, typeset

_GRID = (8, 8)
_SIGNS = {
    "·": r"\cdot",
    "×": r"\times",
    "−": "-",
    "@": r"\mathbin{@}",
    "⊗": r"\otimes",
    "⋆": r"\star",
}
_SIGNS |= {
    "←": r"\gets",
    "→": r"\to",
    "≠": r"\ne",
    "≤": r"\le",
    "≥": r"\ge",
    "…": r"\dots",
    "∂": r"\partial",
}
_SIGNS |= {"ᵀ": r"\top", "⁻": "-", "¹": "1", "²": "^2", "½": r"\tfrac12", "√": r"\surd", "′": "'"}
_SIGNS |= {"⌊": r"\lfloor", "⌋": r"\rfloor", "Σ": r"\Sigma", "Φ": r"\Phi", "Λ": r"\Lambda"}
_SIGNS |= {sign: sign for sign in "+=<>|"}
_SIGNS |= {c: f"\\{unicodedata.name(c).split()[-1].lower()}" for c in "αβγδεζηθμνπρστφψω"}
_ESCAPED = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
_ESCAPED |= {sign: f"\\{sign}" for sign in "#$%&_{}"}
_LOWERED, _RAISED = "₀₁₂₃₄₅₆₇₈₉", "⁰¹²³⁴⁵⁶⁷⁸⁹⁽⁾ʳ"
_ON_THE_LINE = str.maketrans(_LOWERED + _RAISED, "0123456789" + "0123456789()r")


def as_latex(formula: Formula) -> str:
    return _row(typeset(formula))


def as_words(text: str) -> str:
    """Text that stays text. A letter that pdfLaTeX lacks is written as its code point."""
    parts = re.split(f"([{re.escape(''.join(_SIGNS))}])", text)
    written = [
        _SIGNS[part] if i % 2 else rf"\text{{{''.join(map(_escaped, part))}}}" * bool(part.strip())
        for i, part in enumerate(parts)
    ]
    return " ".join("{}^2" if part == "^2" else part for part in written if part)


def _escaped(letter: str) -> str:
    letter = letter.translate(_ON_THE_LINE)
    return _ESCAPED.get(letter, letter if " " <= letter <= "~" else f"U+{ord(letter):04X}")


def _row(row: Row) -> str:
    return " ".join(map(_piece, row))


def _piece(piece: Piece) -> str:
    if isinstance(piece, str):
        return as_words(piece)
    if isinstance(piece, Constant):
        return _name(piece.text) if piece.text.rstrip("′").isalpha() else _number(piece.text)
    if isinstance(piece, Numbers):
        return _array(piece)
    if isinstance(piece, Symbol):
        name = _name(piece.name)
        name = name if bracketed(piece.name) == piece.name else f"({name})"
        return (
            name if piece.of is None else rf"\frac{{\partial {_name(piece.of)}}}{{\partial {name}}}"
        )
    return _group(piece)


def _group(group: Group) -> str:
    first, *rest = map(_row, group.parts)
    match group.kind:
        case "inline":
            return first
        case "root":
            return rf"\sqrt{{{first}}}"
        case "fraction":
            return rf"\frac{{{first}}}{{{rest[0]}}}"
        case "power":
            return f"{{{first}}}^{{{rest[0]}}}"
        case "limits":
            return (r"\sum" if group.parts[0] == ["Σ"] else r"\max") + f"_{{{rest[0]}}}"
    opening, closing = (_SIGNS.get(sign, sign) for sign in group.kind)
    return rf"\left{opening} {first} \right{closing}"


def _name(name: str) -> str:
    if element := re.fullmatch(r"(.+)(\[[\d, ]+\])", name, re.S):
        return _name(element[1]) + as_words(element[2])
    stem, lowered, raised = re.fullmatch(f"(.*?)([{_LOWERED}]*)([{_RAISED}]*)", name, re.S).groups()  # type: ignore[union-attr]
    if stem.endswith("′"):
        written = f"{{{_name(stem[:-1])}}}'"
    elif len(stem) == 2 and stem[1] == "\u0302":
        written = rf"\hat{{{_name(stem[0])}}}"
    elif len(stem) == 1 and stem.isascii() and stem.isalpha():
        written = stem
    else:
        written = as_words(stem)
    marks = [
        f"{sign}{{{mark.translate(_ON_THE_LINE)}}}"
        for sign, mark in (("_", lowered), ("^", raised))
        if mark
    ]
    return f"{{{written}}}{''.join(marks)}" if marks else written


def _number(text: str) -> str:
    if match := re.fullmatch(r"(-?[\d.]+)(?:e(-?\d+))?", text):
        return match[1] + (rf"{{\cdot}}10^{{{match[2]}}}" if match[2] else "")
    return as_words(text)


def _array(numbers: Numbers) -> str:
    if numbers.array.ndim == 0:
        return _number(number(numbers.array))
    planes = planes_of(numbers.array, _GRID, numbers.axes)
    if planes is None:
        return as_words(shape_text(numbers.array.shape))
    blocks = []
    for caption, table in planes:
        rows = r" \\ ".join(" & ".join(_number(number(x)) for x in row) for row in table)
        block = rf"\begin{{bmatrix}} {rows} \end{{bmatrix}}"
        blocks.append(rf"\overset{{{as_words(caption)}}}{{{block}}}" if caption else block)
    return (
        blocks[0]
        if len(blocks) == 1
        else rf"\left\{{ \begin{{matrix}} {r' \\ '.join(blocks)} \end{{matrix}} \right\}}"
    )


def rows_as_latex(rows: Iterable[tuple[str, Formula]]) -> str:
    """Labelled formulas, one under the other."""
    lines = [rf"&{as_words(label)} && {as_latex(formula)}" for label, formula in rows]
    return "\\begin{aligned}\n" + " \\\\\n".join(lines) + "\n\\end{aligned}"
