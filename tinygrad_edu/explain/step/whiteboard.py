"""Set a step out as text, with small matrices side by side as on a whiteboard."""

import re
import sys
import unicodedata
from typing import TYPE_CHECKING

from tinygrad_edu.explain.formulas.numbers import number, planes_of, shape_text, summary
from tinygrad_edu.explain.formulas.text import as_text, terms_of
from tinygrad_edu.explain.formulas.tree import Numbers, Symbol, definitions_in, uses, with_numbers
from tinygrad_edu.explain.step import working

if TYPE_CHECKING:
    from tinygrad_edu.explain.step.steps import Step

_GRID = (12, 12)
_WIDTH = 100
_INDENT = 22
_PLAIN = (
    dict(zip("₀₁₂₃₄₅₆₇₈₉∂·×−′¹⌋", "0123456789d*x-'1)", strict=True))
    | {"ᵀ": ".T", "²": "^2", "³": "^3", "⁻": "^-", "⁺": "^+", "½": "1/2", "\u0302": "_hat"}
    | {"→": "->", "…": "...", "≤": "<=", "≥": ">=", "≠": "!=", "±": "+-", "‖": "||"}
    | {"Σ": "sum", "⊗": "outer", "⋆": "correlate", "√": "sqrt ", "⌊": "floor(", "σ": "sigmoid"}
    | dict(zip("⁰⁴⁵⁶⁷⁸⁹⁽⁾ʳ", "0456789()r", strict=True))
    | {"←": "<-", "β": "beta", "ρ": "rho", "γ": "gamma"}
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
    title = f"Step {step.number} of {step.count}:  {step.equation}"
    lines = [title, *[f"  {step.context}"] * bool(step.context), f"  {step.line}", ""]
    lines += set_out(step.working.given, indent=2)
    for edge, rows in zip(step.edges, step.working.edges, strict=True):
        lines += ["", f"  to {edge.name}", *set_out(rows, indent=4)]
    return for_console(joined([*lines, "", *set_out(step.working.passed_on, indent=2)]))


def joined(lines: list[str]) -> str:
    return re.sub(r"\n{3,}", "\n\n", "\n".join(line.rstrip() for line in lines)).rstrip() + "\n"


def set_out(rows: list[working.Row], indent: int) -> list[str]:
    return [line for row in rows for line in _set_out(row, indent)]


def _set_out(row: working.Row, indent: int) -> list[str]:
    """The terms side by side, each centred on the middle line. Too long a row is broken."""
    parts: list[list[list[str]]] = [[]]
    for term in terms_of(row.formula):
        block = [term] if isinstance(term, str) else _grid(term)
        block = list(map(for_console, block))  # before it is measured, since that can widen it
        block = [line + " " * (max(map(_width, block)) - _width(line)) for line in block]
        used = sum(_width(other[0]) for other in parts[-1])
        is_an_array = isinstance(term, Numbers) and term.array.ndim > 0
        if is_an_array and len(parts[-1]) > 1 and used + _width(block[0]) > _WIDTH - _INDENT:
            last = parts[-1][-1][0] if len(parts[-1][-1]) == 1 else ""
            operator = re.search(r"( \S [(√]*)?$", last)[0]  # type: ignore[index]
            parts[-1][-1][0] = parts[-1][-1][0].removesuffix(operator)
            parts.append([[operator]])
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


def _grid(numbers: Numbers) -> list[str]:
    array = numbers.array
    if array.ndim == 0:
        return [number(array)]
    if array.size > _GRID[1] and array.size == array.shape[-1]:
        first, second, last = map(number, array.flat[[0, 1, -1]])
        return [f"[{first}  {second}  …  {last}]"]
    planes = planes_of(array, _GRID, numbers.axes)
    if planes is None:
        return [f"<{shape_text(array.shape)[1:-1]}: {', '.join(summary(array)).rstrip(', ')}>"]
    widths = [max(len(number(x)) for x in array[..., j].flat) for j in range(array.shape[-1])]
    lines = []
    for caption, table in planes:
        lines += [f"{caption}:"] * bool(caption)
        lines += [
            f"[{'  '.join(number(x).rjust(n) for x, n in zip(row, widths, strict=True))}]"
            for row in table
        ]
    return lines


def caption(step: Step) -> list[str]:
    """The step in a few lines, to go under a picture."""
    lines = [
        f"Step {step.number} of {step.count}:  {step.equation}   {step.results[0].when}".rstrip()
    ]
    symbols: dict[Symbol, None] = {}
    for edge in step.edges[:4]:
        line = f"{step.gradient_of(edge.operand)} += {edge.formula}"
        if not uses(edge.rule, "at each"):
            numbers = working.equals(with_numbers(edge.rule), working.given_by(edge))
            line += f"  =  {as_text(working.in_shapes(edge) or numbers)}"
        if edge.summed_axes:
            line += f",  summed to {as_text(working.gradient(edge.operand, edge.part))}"
        lines.append(line)
        symbols |= dict.fromkeys(definitions_in(edge.rule))
    return lines + [f"where {symbol} = {as_text(symbol.definition or '')}" for symbol in symbols]
