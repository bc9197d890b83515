"""What each box looks like, in Graphviz's HTML-like tables."""

import html
import textwrap
from collections.abc import Mapping
from dataclasses import dataclass, field

from tinygrad_edu.core.base import Array
from tinygrad_edu.core.observers.provenance import Call
from tinygrad_edu.explain.draw import flow
from tinygrad_edu.explain.draw.boxes import Box, Frame
from tinygrad_edu.explain.formulas import notation
from tinygrad_edu.explain.graph.snapshot import Vertex

# Blue and vermilion stay apart for colour-blind readers. In print, gradients are the italic ones.
VALUE, GRADIENT, GRADIENT_TINT = "#0b5cad", "#b8400a", "#fff4ec"
INK, FAINT, LIT = "#1b1f24", "#59636e", "#ffd84d"
FILLS = {"input": "#e7eaee", "parameter": "#cfebdc", "operation": "#ffffff", "loss": "#2b323b"}
FONT, FONT_SIZE, SMALL_FONT = "DejaVu Sans,Verdana,sans-serif", 18, 15
_CHARACTER_WIDTH = 0.64  # of a digit, in font sizes
_LINE_LENGTH = 20
_LONGEST_NAME = 200


@dataclass
class Look:
    grid: tuple[int, int] = (6, 6)  # the most rows and columns that are shown as numbers
    gradients: bool = True  # whether boxes have a place for them
    shown: Mapping[Vertex, Array] | None = None  # the gradients to show there, if not the final
    findings: dict[Vertex, str] | None = None  # set for the gradient-flow view
    lit: list[tuple[Vertex, Vertex]] = field(default_factory=list)  # (result, operand) pairs
    caption: list[str] = field(default_factory=list)
    caption_room: tuple[int, int] = (0, 0)  # lines and characters, the same for every step


def printable(text: str) -> str:
    """With a control character, or half of a surrogate pair, spelled as Python spells it."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


def escape(text: str) -> str:
    """Text that stays text. Graphviz reads backslashes and entities even inside a table."""
    return html.escape(printable(text[:_LONGEST_NAME]).replace("\\", "\\\\")) or " "


def _font(text: str, colour: str = INK, size: int = FONT_SIZE, style: str = "") -> str:
    inner = f"<{style}>{escape(text)}</{style}>" if style else escape(text)
    return f'<font color="{colour}" point-size="{size}">{inner}</font>'


def _table(rows: list[str], attributes: str = "") -> str:
    attributes = attributes or 'border="0" cellpadding="1"'
    body = "".join(f"<tr>{row}</tr>" for row in rows)
    return f'<table cellspacing="0" {attributes}>{body}</table>'


def cell_texts(array: Array, grid: tuple[int, int]) -> list[list[str]]:
    """A scalar's number, a small tensor's rows, or a large one's summary."""
    if notation.fits_grid(array.shape, *grid):
        digits = 4 if array.size == 1 else 3
        return [[notation.number(x, digits) for x in row] for row in notation.as_table(array)]
    return [[line] for line in notation.summary(array)]


def _numbers(texts: list[list[str]], lengths: list[int], colour: str, style: str = "") -> str:
    """A grid whose columns have room for so many characters."""
    is_scalar = len(texts) == len(lengths) == 1
    size = FONT_SIZE + 2 if is_scalar else SMALL_FONT + 1
    widths = [int(length * size * _CHARACTER_WIDTH) + 12 for length in lengths]
    align = "right" if len(texts) > 1 and len(lengths) > 1 else "center"
    rows = [
        "".join(
            f'<td width="{width}" align="{align}">{_font(text, colour, size, style)}</td>'
            for text, width in zip(row, widths, strict=True)
        )
        for row in texts
    ]
    return _table(rows)


def _number_rows(vertex: Vertex, look: Look) -> list[str]:
    """The value over the gradient, in columns that keep their width while a gradient grows."""
    values, finals = (
        None if array is None else cell_texts(array, look.grid)
        for array in (vertex.value, vertex.grad if look.gradients else None)
    )
    columns = zip(*(values or []), *(finals or []), strict=True)
    lengths = [max(6 * (vertex.shape == ()), *map(len, column)) for column in columns]
    if values is None:
        words = "changed since" if vertex.changed else "too large to keep"
        rows = [f"<td>{_font(words, FAINT, SMALL_FONT)}</td>"]
    else:
        rows = [f"<td>{_numbers(values, lengths, VALUE)}</td>"]
    if not (look.gradients and vertex.needs_grad):
        return rows

    grad = vertex.grad if look.shown is None else look.shown.get(vertex)
    if grad is not None:
        texts = cell_texts(grad, look.grid)
    elif look.shown is not None:
        texts, lengths = [[" "] * len(row) for row in finals or values or [[""]]], lengths or [6]
    else:
        size = "?" if vertex.grad_size is None else f"size {notation.number(vertex.grad_size, 3)}"
        texts, lengths = [[size]], [6]
    return [*rows, f'<td bgcolor="{GRADIENT_TINT}">{_numbers(texts, lengths, GRADIENT, "i")}</td>']


def _flow_rows(box: Box, findings: dict[Vertex, str]) -> list[str]:
    vertex, rows = box.vertex, []
    notes = [findings[v] for v in _covered_by(box) if v in findings]
    if vertex.needs_grad:
        size, fill = vertex.grad_size, flow.shade(vertex.grad_size)
        colour = "#ffffff" if fill in flow.SHADES[-2:] else INK
        words = "no gradient" if not size else notation.number(size, 2)
        rows.append(f'<td bgcolor="{fill}" height="44">{_font(words, colour, 20)}</td>')
    for note in dict.fromkeys(notes):
        fill = flow.BROKEN if note.startswith("first") else flow.BLOCKED
        rows.append(f'<td bgcolor="{fill}">{_font(note, INK, FONT_SIZE, "b")}</td>')
    return rows


def _covered_by(box: Box) -> list[Vertex]:
    """The members, and the parameters that a closed module hides."""
    if box.closed is None or isinstance(box.closed, Call):
        return box.members
    return [*box.members, *(v for m in box.members for v in m.operands.values() if v.owned)]


def heading_lines(box: Box) -> list[str]:
    if box.vertex.kind != "operation" or box.is_echo:
        return [box.vertex.name]
    # Join each operator to what follows it, so that a line never ends with one.
    text = box.equation()
    for operator in "+−·@/":
        text = text.replace(f" {operator} ", f" {operator}\0")
    if len(text.partition(" = ")[2]) < 1.5 * _LINE_LENGTH:
        text = text.replace(", ", ",\0")
    lines = textwrap.wrap(text, _LINE_LENGTH, break_long_words=False, break_on_hyphens=False)
    return [line.replace("\0", " ") for line in lines]


def _subheading(box: Box, look: Look) -> str:
    vertex, words = box.vertex, []
    if vertex.kind == "operation":
        words += [f"({box.path})"] if box.path else []
        words += [box.operation] if f"{box.operation}(" not in box.equation() else []
    elif vertex.kind == "parameter" and not vertex.needs_grad and look.findings is None:
        words.append("frozen")
    return "  ".join(words + [notation.shape_text(vertex.shape)] * bool(vertex.shape))


def box_label(box: Box, look: Look, is_root: bool, is_lit: bool) -> str:
    vertex = box.vertex
    if vertex.kind == "constant":
        return _table([f"<td>{_font(vertex.name, VALUE, FONT_SIZE + 2)}</td>"])
    kind = "loss" if is_root else vertex.kind
    if box.is_echo:
        notes = ["from the", "round before"] if box.is_carried else []
        lines = [_font(vertex.name), *(_font(note, FAINT, SMALL_FONT) for note in notes)]
        return _table([f"<td>{line}</td>" for line in lines], 'border="0" cellpadding="3"')
    ink, faint = ("#ffffff", "#d5dae0") if is_root and not is_lit else (INK, FAINT)
    lines = [_font(line, ink, style="b" * (kind != "operation")) for line in heading_lines(box)]
    if subheading := _subheading(box, look):
        lines.append(_font(subheading, faint, SMALL_FONT))
    heading = _table([f"<td>{line}</td>" for line in lines])
    rows = [f'<td cellpadding="5" bgcolor="{LIT if is_lit else FILLS[kind]}">{heading}</td>']
    rows += _number_rows(vertex, look) if look.findings is None else _flow_rows(box, look.findings)
    return _table(rows, 'border="0" cellpadding="3"')


def frame_label(frame: Frame, look: Look) -> str:
    if frame.kind != "repeat":
        return _font(frame.label, FAINT, SMALL_FONT + 1)
    title = _font(frame.label, INK, 24, "b") + _font("  the last round is shown", FAINT, SMALL_FONT)
    rows = [f'<td align="left">{title}</td>']
    if look.findings is None:
        return _table(rows)
    sizes = [boxes[-1].vertex.grad_size for boxes in frame.rounds]
    picked = sizes[:: -(-len(sizes) // 40)]
    strip = "".join(f'<td width="10" height="22" bgcolor="{flow.shade(s)}"></td>' for s in picked)
    first, last = (notation.number(size or 0.0, 2) for size in (sizes[0], sizes[-1]))
    strip = "<td>" + _table([strip], f'border="1" cellborder="0" color="{FAINT}"') + "</td>"
    ends = [
        f"<td>{_font(text, INK, SMALL_FONT)}</td>"
        for text in (f"first: {first} ", f" last: {last}")
    ]
    tables = [_table(rows), _table([ends[0] + strip + ends[1]])]
    for number, boxes in enumerate(frame.rounds[:-1], 1):
        notes = [look.findings[v] for b in boxes for v in _covered_by(b) if v in look.findings]
        if notes and (len(tables) < 5 or notes[0].startswith("first")):
            tables.append(_font(f"round {number}: {', '.join(notes)}", INK, SMALL_FONT, "b"))
    return _table([f"<td>{table}</td>" for table in tables])


def legend(look: Look, kinds: set[str], root: Vertex) -> str:
    """The key to the colours, under the caption if there is one."""

    def key(words: str, fill: str, colour: str = INK, style: str = "", border: int = 0) -> str:
        text = _font(f" {words} ", colour, SMALL_FONT, style)
        return f'<td bgcolor="{fill}" border="{border}" color="{FAINT}">{text}</td>'

    gap = '<td width="10"></td>'
    names = {"loss": "loss" if root.shape == () else "result"}
    keys = [
        key(names.get(kind, kind), fill, "#ffffff" if kind == "loss" else INK, border=1)
        for kind, fill in FILLS.items()
        if kind in kinds
    ]
    if look.findings is None:
        keys.append(key("value", "#ffffff", VALUE))
        keys += [key("gradient", GRADIENT_TINT, GRADIENT, "i")] * look.gradients
    else:
        scale = "".join(
            key(
                f"1e{power}" if power < 0 else str(10**power),
                fill,
                "#ffffff" if power >= 0 else INK,
            )
            for power, fill in enumerate(flow.SHADES, flow.LOWEST_POWER)
        )
        keys += [key("gradient size (RMS):", "#ffffff"), scale]
        keys += [key("blocked", flow.BLOCKED), key("NaN or inf", flow.BROKEN)]
    height, length = look.caption_room
    cell = f'<td align="left" width="{int(length * FONT_SIZE * _CHARACTER_WIDTH)}" height="32">'
    lines = [f"{cell}{_font(line)}</td>" for line in [*look.caption, *[""] * height][:height]]
    tables = [_table(lines, 'border="0" cellpadding="4"')] if lines else []
    tables.append(_table([gap.join(keys)], 'border="0" cellpadding="3"'))
    return _table([f"<td>{table}</td>" for table in tables], 'border="0" cellpadding="8"')
