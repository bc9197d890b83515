"""Set a step out as text, with small matrices side by side as on a whiteboard."""

import sys
import unicodedata
from typing import TYPE_CHECKING

from tinygrad_edu.core.base import Array
from tinygrad_edu.explain.formulas import notation
from tinygrad_edu.explain.step import working
from tinygrad_edu.explain.step.working import Numbers, Row, Terms

if TYPE_CHECKING:
    from tinygrad_edu.explain.step.steps import Step

_GRID = (6, 8)
_WIDTH = 100
_INDENT = 22
_PLAIN = (
    dict(zip("₀₁₂₃₄₅₆₇₈₉∂·×−′¹⌋", "0123456789d*x-'1)", strict=True))
    | {"ᵀ": ".T", "²": "^2", "³": "^3", "⁻": "^-", "⁺": "^+", "½": "1/2", "\u0302": "_hat"}
    | {"→": "->", "…": "...", "≤": "<=", "≥": ">=", "≠": "!=", "±": "+-", "‖": "||"}
    | {"Σ": "sum", "⊗": "outer", "⋆": "correlate", "√": "sqrt ", "⌊": "floor(", "σ": "sigmoid"}
    | {"π": "pi", "μ": "mu", "δ": "delta", "ψ": "psi", "Λ": "Lambda", "Φ": "Phi"}
)
_SYMBOLS, _TO_PLAIN = "".join(_PLAIN), str.maketrans(_PLAIN)


def for_console(text: str) -> str:
    """Plain ASCII for ∂ and its kin, unless the console can show them all."""
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    if _SYMBOLS.encode(encoding, "ignore").decode(encoding) != _SYMBOLS:
        text = text.translate(_TO_PLAIN)
    return text.encode(encoding, "backslashreplace").decode(encoding)


def _width(text: str) -> int:
    """In a console's cells, of which a Chinese letter takes two."""
    return sum(2 if unicodedata.east_asian_width(letter) in "WF" else 1 for letter in text)


def write(step: Step) -> str:
    lines = [f"Step {step.number} of {step.count}:  {step.equation}", f"  {step.line}", ""]
    lines += _set_out(working.upstream_row(step), indent=2)
    for edge in step.edges:
        lines += ["", f"  to {edge.name}"]
        for row in working.rows_of(edge):
            lines += _set_out(row, indent=4)
    text = "\n".join(line.rstrip() for line in lines)
    return for_console(text.replace("\n\n\n", "\n\n").rstrip() + "\n")


def _set_out(row: Row, indent: int) -> list[str]:
    """The terms side by side, each centred on the middle line. Too long a row is broken."""
    parts: list[list[list[str]]] = [[]]
    for block in _blocks(row.terms, _GRID):
        block = list(map(for_console, block))  # before it is measured, since that can widen it
        used = sum(_width(other[0]) for other in parts[-1])
        if len(parts[-1]) > 1 and used + _width(block[0]) > _WIDTH - _INDENT:
            last = parts[-1][-1]
            is_operator = len(last) == 1 and len(last[0]) < 6 and last[0].endswith(" ")
            parts.append([parts[-1].pop()] if is_operator else [])
        parts[-1].append(block)
    lines, label = [], " " * indent + row.label
    for blocks in parts:
        height = max(map(len, blocks))
        padded = [_padded(block, height) for block in [[label.ljust(_INDENT)], *blocks]]
        lines += ["".join(cells) for cells in zip(*padded, strict=True)] + [""] * (height > 1)
        label = ""
    return lines


def _padded(block: list[str], height: int) -> list[str]:
    blank, above = " " * _width(block[0]), (height - 1) // 2 - (len(block) - 1) // 2
    return [blank] * above + block + [blank] * (height - above - len(block))


def _blocks(terms: Terms, grid: tuple[int, int]) -> list[list[str]]:
    blocks = []
    for i, term in enumerate(terms):
        if isinstance(term, str):
            blocks += [[term]] if term else []
        elif term.array.ndim == 0:
            blocks.append([scalar_text(terms, i)])
        else:
            blocks.append(_grid(term.array, grid))
    return blocks


def scalar_text(terms: Terms, position: int) -> str:
    """A negative number is bracketed where a sign or a power beside it could mislead."""
    term = terms[position]
    assert isinstance(term, Numbers)
    before = "".join(t if isinstance(t, str) else "0" for t in terms[:position]).rstrip()
    after = "".join(t if isinstance(t, str) else "0" for t in terms[position + 1 :])
    is_bare = before[-1:] in ("", "=", "(", "[", ",", ":") and after[:1] not in ("²", "³", "^")
    text = notation.number(term.array)
    return text if is_bare else notation.bracketed(text)


def _grid(array: Array, grid: tuple[int, int]) -> list[str]:
    if array.size > grid[1] and array.size == array.shape[-1] and grid == _GRID:
        first, second, last = map(notation.number, array.flat[[0, 1, -1]])
        return [f"[{first}  {second}  …  {last}]"]
    if not notation.fits_grid(array.shape, *grid):
        return [notation.shape_text(array.shape)]
    cells = [[notation.number(x) for x in row] for row in notation.as_table(array)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return [f"[{'  '.join(map(str.rjust, row, widths, strict=False))}]" for row in cells]


def on_one_line(terms: Terms) -> str:
    return "".join(block[0] for block in _blocks(terms, (1, 4)))


def caption(step: Step) -> list[str]:
    """The step in a few lines, to go under a picture."""
    lines = [f"Step {step.number} of {step.count}:  {step.equation}"]
    for edge in step.edges[:4]:
        name = notation.derivative(step.loss, edge.name)
        numbers = on_one_line(working.worked_out(edge))
        line = f"{name} += {edge.formula}  =  {working.in_shapes(edge) or numbers}"
        if edge.summed_axes:
            line += f",  summed to {on_one_line([Numbers(edge.part, True)])}"
        lines.append(line)
    return lines
