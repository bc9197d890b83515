"""A walk as slides, and as a derivation in LaTeX."""

import io
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from tinygrad_edu.explain.draw import layout
from tinygrad_edu.explain.formulas.latex import as_latex, as_words
from tinygrad_edu.explain.formulas.operations import Equations, symbol_of
from tinygrad_edu.explain.formulas.text import as_text
from tinygrad_edu.explain.formulas.tree import Formula, words
from tinygrad_edu.explain.graph.snapshot import Vertex
from tinygrad_edu.explain.step import working
from tinygrad_edu.explain.step.updates import Update
from tinygrad_edu.explain.step.working import Row

if TYPE_CHECKING:
    from tinygrad_edu.explain.step.stepper import Backprop

MOST_SLIDES = 500

# `\fitted` shrinks a line that is wider than the page.
_START = r"""\documentclass{article}
\usepackage{amsmath,graphicx}
\setlength{\textwidth}{17cm}\setlength{\oddsidemargin}{-0.5cm}
\setlength{\textheight}{23cm}\setlength{\topmargin}{-1.5cm}
\setlength{\parindent}{0pt}\setlength{\parskip}{5pt}
\newsavebox{\formula}
\newcommand{\fitted}[1]{\sbox{\formula}{$\displaystyle #1$}\par
  \ifdim\wd\formula>\linewidth\resizebox{\linewidth}{!}{\usebox{\formula}}\else\usebox{\formula}\fi\par}
\begin{document}
"""


def equation_of(vertex: Vertex) -> Formula:
    return working.equals(symbol_of(vertex), Equations(vertex).short())


def derivation(walk: Backprop, updates: list[Update]) -> str:
    def section(title: Formula, rows: list[Row]) -> Iterator[str]:
        yield rf"\medskip\hrule\nopagebreak\fitted{{{as_latex(title)}}}\nopagebreak"
        yield from (
            rf"\fitted{{\makebox[10em][l]{{${as_words(label)}$}} {as_latex(formula)}}}"
            for label, formula in rows
        )

    lines = [_START, r"\section*{The forward pass}"]
    for vertex in walk._graph.steps:
        lines += section(equation_of(vertex), working.forward_rows(Equations(vertex), set()))
    lines.append(r"\section*{The backward pass}")
    for step in walk.steps:
        lines += section(
            words(f"Step {step.number}: ", step.as_formula, f" {step.context}"), step.rows
        )
    lines += [r"\section*{The update}"] * bool(updates)
    for update in updates:
        lines += section(update.title, update.rows)
    return "\n".join([*lines, "\\end{document}\n"])


def forward_caption(vertex: Vertex, number: int, count: int) -> list[str]:
    title = f"Forward {number} of {count}:  {as_text(equation_of(vertex))}"
    return [title, *lines_of(working.forward_rows(Equations(vertex), set()))]


def lines_of(rows: list[Row]) -> list[str]:
    return [as_text(row.formula) for row in rows if row.label != "with"]


def slides(walk: Backprop, updates: list[Update]) -> bytes:
    """A page for each forward, backward and update step. Only colours and numbers differ."""
    from pypdf import PdfWriter

    forward = walk._graph.steps
    if (count := len(forward) + len(walk.steps) + len(updates)) > MOST_SLIDES:
        raise ValueError(
            f"This walk would make {count:,} slides, and the limit is {MOST_SLIDES}. Use a smaller "
            "model or a shorter sequence, or save single steps with `step.save`."
        )
    ahead = [forward_caption(vertex, n, len(forward)) for n, vertex in enumerate(forward, 1)]
    after = [[update.title, *lines_of(update.rows)] for update in updates]
    picture = walk._picture_with_room_for([*ahead, *after])
    look, looks = picture.look, []
    for vertex, caption in zip(forward, ahead, strict=True):
        blank = frozenset(v for v in walk._graph.operations if v.node.order > vertex.node.order)  # type: ignore[union-attr]
        lit = [(vertex, operand) for operand in vertex.operands.values()]
        looks.append(replace(look, blank=blank, lit=lit, is_forward=True, caption=caption))
    looks += [walk._look_at(step, look) for step in walk.steps]
    for update, caption in zip(updates, after, strict=True):
        looks.append(
            replace(look, shown=None, lit=[(update.vertex, update.vertex)], caption=caption)
        )
    writer, file = PdfWriter(), io.BytesIO()
    for page in layout.render_each([picture.with_look(look).source for look in looks], "pdf"):
        writer.append(io.BytesIO(page))
    writer.write(file)
    return file.getvalue()
