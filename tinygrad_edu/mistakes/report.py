"""What a diagnosis returns."""

import textwrap
from dataclasses import dataclass, field
from typing import Any

from tinygrad_edu.explain.step.whiteboard import for_console


@dataclass(repr=False)
class Report:
    """`findings` has a message for each kind of trouble found, and `rows` the figures behind it."""

    findings: dict[str, str]
    all_is_well: str
    rows: list[dict[str, Any]] = field(default_factory=list)

    def __str__(self) -> str:
        notes = [f"- {kind.capitalize()}: {text}" for kind, text in self.findings.items()]
        wrapped = [textwrap.fill(note, 100, subsequent_indent="  ") for note in notes]
        table = [*_table(self.rows), ""] if self.rows else []
        return for_console("\n".join(table + (wrapped or [self.all_is_well])))

    __repr__ = __str__

    def _ipython_display_(self) -> None:
        """It was printed when it was made, so a notebook need not show it again."""


def _table(rows: list[dict[str, Any]]) -> list[str]:
    cells = [list(rows[0]), *([_cell(value) for value in row.values()] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return ["  ".join(map(str.ljust, row, widths, strict=False)).rstrip() for row in cells]


def _cell(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.3g}"
    return "" if value is None else f"{value:,}" if isinstance(value, int) else str(value)
