"""What each box looks like, in Graphviz's HTML-like tables."""

import math
import textwrap
from collections.abc import Container, Mapping
from dataclasses import dataclass, field

from tinygrad_edu.core.base import Array
from tinygrad_edu.core.observers.provenance import Call
from tinygrad_edu.explain.draw import flow
from tinygrad_edu.explain.draw.boxes import Box, Frame
from tinygrad_edu.explain.draw.markup import (
    CHARACTER_WIDTH,
    FAINT,
    FILLS,
    FONT_SIZE,
    GRADIENT,
    GRADIENT_TINT,
    INK,
    LIT,
    SMALL_FONT,
    VALUE,
    font,
    table,
)
from tinygrad_edu.explain.formulas.numbers import number, planes_of, shape_text, summary
from tinygrad_edu.explain.formulas.operations import Equations
from tinygrad_edu.explain.formulas.text import as_text
from tinygrad_edu.explain.formulas.tree import Symbol, definitions_in
from tinygrad_edu.explain.graph.snapshot import Vertex

_LINE_LENGTH = 20

type Planes = list[tuple[str, list[list[str]]]]
"""The texts of a tensor's cells: a table for each channel or head, with its caption."""


@dataclass
class Look:
    grid: tuple[int, int] = (6, 6)  # the most rows and columns that are shown as numbers
    gradients: bool = True  # whether boxes have a place for them
    shown: Mapping[Vertex, Array] | None = None  # the gradients to show there, if not the final
    findings: dict[Vertex, str] | None = None  # set for the gradient-flow view
    blank: Container[Vertex] = ()  # the values to leave out, as on a worksheet
    shows_layers: bool = False  # a block for each layer, with no numbers but shapes and counts
    below: str = ""  # a table to go under the picture
    is_forward: bool = False  # the lit arrows keep their direction
    lit: list[tuple[Vertex, Vertex]] = field(default_factory=list)  # (result, operand) pairs
    caption: list[str] = field(default_factory=list)
    caption_room: tuple[int, int] = (0, 0)  # lines and characters, the same for every step


def cell_texts(array: Array, grid: tuple[int, int], axes: tuple[str, ...] = ()) -> Planes:
    """A scalar's number, a small tensor's rows, or a large one's summary."""
    planes = planes_of(array, grid, axes)
    if planes is None:
        return [("", [[line] for line in summary(array)])]
    digits = 4 if array.size == 1 else 3
    return [
        (caption, [[number(x, digits) for x in row] for row in rows]) for caption, rows in planes
    ]


def _blank(planes: Planes) -> Planes:
    return [(caption, [[" "] * len(row) for row in rows]) for caption, rows in planes]


def _numbers(planes: Planes, lengths: list[int], colour: str, style: str = "") -> str:
    """A grid whose columns have room for so many characters."""
    is_scalar = len(planes) == len(planes[0][1]) == len(lengths) == 1
    size = FONT_SIZE + 2 if is_scalar else SMALL_FONT + 1
    widths = [int(length * size * CHARACTER_WIDTH) + 12 for length in lengths]
    align = "right" if len(planes[0][1]) > 1 and len(lengths) > 1 else "center"
    rows = []
    for caption, texts in planes:
        if caption:
            rows.append(f'<td colspan="{len(widths)}">{font(caption, FAINT, SMALL_FONT - 2)}</td>')
        rows += [
            "".join(
                f'<td width="{width}" align="{align}">{font(text, colour, size, style)}</td>'
                for text, width in zip(row, widths, strict=True)
            )
            for row in texts
        ]
    return table(rows)


def gradient_texts(vertex: Vertex, grad: Array, look: Look) -> Planes:
    return cell_texts(vertex.without_rounding(grad), look.grid, vertex.axes)


def _number_rows(vertex: Vertex, look: Look) -> list[str]:
    """The value over the gradient, in columns that keep their width while a gradient grows."""
    values = [] if vertex.value is None else cell_texts(vertex.value, look.grid, vertex.axes)
    has_final = look.gradients and vertex.grad is not None
    finals = gradient_texts(vertex, vertex.grad, look) if has_final else []  # type: ignore[arg-type]
    columns = zip(*(row for _, rows in values + finals for row in rows), strict=True)
    lengths = [max(6 * (vertex.shape == ()), *map(len, column)) for column in columns]
    if not values:
        words = "changed since" if vertex.changed else "too large to keep"
        rows = [f"<td>{font(words, FAINT, SMALL_FONT)}</td>"]
    else:
        shown = _blank(values) if vertex in look.blank else values
        rows = [f"<td>{_numbers(shown, lengths, VALUE)}</td>"]
    if not (look.gradients and vertex.needs_grad):
        return rows

    grad = vertex.grad if look.shown is None else look.shown.get(vertex)
    if grad is not None:
        texts = gradient_texts(vertex, grad, look)
    elif look.shown is not None:
        texts, lengths = _blank(finals or values or [("", [[""]])]), lengths or [6]
    else:
        size = "?" if vertex.grad_size is None else f"size {number(vertex.grad_size, 3)}"
        texts, lengths = [("", [[size]])], [6]
    return [*rows, f'<td bgcolor="{GRADIENT_TINT}">{_numbers(texts, lengths, GRADIENT, "i")}</td>']


def _definition_rows(vertex: Vertex, look: Look) -> list[str]:
    """What the symbols in its equation stand for, such as a gate, with the values of small ones."""

    def value_of(symbol: Symbol) -> str:
        if symbol.value is None or not 0 < symbol.value.size <= 4:
            return ""
        text = " ".join(number(x, 3) for x in symbol.value.flat)
        width = int(len(text) * (SMALL_FONT - 1) * CHARACTER_WIDTH) + 12
        shown = "" if vertex in look.blank else text
        return f'<td align="left" width="{width}">{font(shown, VALUE, SMALL_FONT - 1)}</td>'

    rows: list[str] = []
    for symbol in definitions_in(Equations(vertex).short()):
        text = font(f"{symbol} = {as_text(symbol.definition or '')}", INK, SMALL_FONT - 1)
        rows += filter(None, [f'<td align="left">{text}</td>', value_of(symbol)])
    return [f"<td>{table(rows)}</td>"] if rows else []


def _flow_rows(box: Box, findings: dict[Vertex, str]) -> list[str]:
    vertex, rows = box.vertex, []
    notes = [findings[v] for v in _covered_by(box) if v in findings]
    if vertex.needs_grad:
        size, fill = flow.size_of(vertex), flow.shade(flow.size_of(vertex))
        colour = "#ffffff" if fill in flow.SHADES[-2:] else INK
        words = "no gradient" if not vertex.grad_size else number(size, 2)
        rows.append(f'<td bgcolor="{fill}" height="44">{font(words, colour, 20)}</td>')
    for note in dict.fromkeys(notes):
        fill = flow.BROKEN if note.startswith("first") else flow.BLOCKED
        rows.append(f'<td bgcolor="{fill}">{font(note, INK, FONT_SIZE, "b")}</td>')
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
    if " + " in text:  # a sum breaks between its terms
        text = text.replace(" · ", "\0·\0")
    for operator in "+−·@/⋆":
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
        words += (
            [vertex.when]
            if vertex.when and (box.closed is None or isinstance(box.closed, Call))
            else []
        )
    elif vertex.kind == "parameter" and not vertex.needs_grad and look.findings is None:
        words.append("frozen")
    return "  ".join(words + [shape_text(vertex.shape)] * bool(vertex.shape))


def _layer_label(box: Box, is_echoed: bool) -> str:
    vertex, module = box.vertex, None if isinstance(box.closed, Call) else box.closed
    weights = [] if module is None else [(p.numel(), p.requires_grad) for p in module.parameters()]
    if vertex.kind == "parameter":
        weights = [(math.prod(vertex.shape), vertex.needs_grad)]
    title = box.operation if vertex.kind == "operation" else vertex.name
    lines = [font(title, INK, FONT_SIZE + 2, "b")] + [font(box.path, FAINT, SMALL_FONT)] * bool(
        box.path
    )
    named = {vertex: f"{vertex.name} "} if is_echoed and vertex.kind == "operation" else {}
    shapes = dict.fromkeys(named.get(v, "") + shape_text(v.shape) for v in box.results or [vertex])
    lines += [font(shape, VALUE) for shape in list(shapes)[:3]]
    if weights:
        note = "" if any(is_trained for _, is_trained in weights) else ", frozen"
        lines.append(
            font(f"{sum(size for size, _ in weights):,} parameters{note}", INK, SMALL_FONT)
        )
    fill = FILLS["parameter" if weights else "operation" if vertex.kind == "operation" else "input"]
    return table(
        [f"<td>{line}</td>" for line in lines], f'border="0" cellpadding="5" bgcolor="{fill}"'
    )


def arrow_label(seen_as: list[Vertex]) -> str:
    """The forms in which a value is used, after a layer's plumbing."""
    lines = dict.fromkeys(
        f"{v.name} " * (v.name != v.origin.name) + shape_text(v.shape) for v in seen_as
    )
    return table([f"<td>{font(line, FAINT, SMALL_FONT - 1)}</td>" for line in list(lines)[:3]])


def box_label(box: Box, look: Look, is_root: bool, is_lit: bool, is_echoed: bool) -> str:
    vertex = box.vertex
    if vertex.kind == "constant":
        return table([f"<td>{font(vertex.name, VALUE, FONT_SIZE + 2)}</td>"])
    kind = "loss" if is_root else vertex.kind
    if box.is_echo:
        notes = ["from the", "round before"] if box.is_carried else []
        lines = [font(vertex.name), *(font(note, FAINT, SMALL_FONT) for note in notes)]
        return table([f"<td>{line}</td>" for line in lines], 'border="0" cellpadding="3"')
    if look.shows_layers:
        return _layer_label(box, is_echoed)
    ink, faint = ("#ffffff", "#d5dae0") if is_root and not is_lit else (INK, FAINT)
    lines = [font(line, ink, style="b" * (kind != "operation")) for line in heading_lines(box)]
    if subheading := _subheading(box, look):
        lines.append(font(subheading, faint, SMALL_FONT))
    heading = table([f"<td>{line}</td>" for line in lines])
    rows = [f'<td cellpadding="5" bgcolor="{LIT if is_lit else FILLS[kind]}">{heading}</td>']
    if box.closed is None and vertex.kind == "operation" and look.findings is None:
        rows += _definition_rows(vertex, look)
    rows += _number_rows(vertex, look) if look.findings is None else _flow_rows(box, look.findings)
    return table(rows, 'border="0" cellpadding="3"')


def frame_label(frame: Frame, look: Look) -> str:
    if frame.kind == "repeat":
        title = font(frame.label, INK, 24, "b") + font(
            "  the last round is shown", FAINT, SMALL_FONT
        )
        states = [boxes[-1].vertex for boxes in frame.rounds] if look.findings is not None else []
    else:
        title, states = font(frame.label, FAINT, SMALL_FONT + 1), frame.states
        states = states if look.shown is None and not look.shows_layers else []
    if not any(vertex.grad_size is not None for vertex in states) or len(states) < 2:
        return title if frame.kind != "repeat" else table([f'<td align="left">{title}</td>'])
    tables = [
        table([f'<td align="left">{title}</td>']),
        _along_time(states, frame.kind == "repeat"),
    ]
    if look.findings is None:
        return table([f"<td>{part}</td>" for part in tables])
    for turn, boxes in enumerate(frame.rounds[:-1], 1):
        notes = [look.findings[v] for b in boxes for v in _covered_by(b) if v in look.findings]
        if notes and (len(tables) < 5 or notes[0].startswith("first")):
            tables.append(font(f"round {turn}: {', '.join(notes)}", INK, SMALL_FONT, "b"))
    return table([f"<td>{part}</td>" for part in tables])


def _along_time(states: list[Vertex], are_rounds: bool) -> str:
    """A strip with the size of the gradient at each time step, or in each round."""
    sizes = [flow.size_of(vertex) for vertex in states]
    picked = sizes[:: -(-len(sizes) // 40)]
    strip = "".join(
        f'<td width="{10 + 40 // len(picked)}" height="22" bgcolor="{flow.shade(s)}"></td>'
        for s in picked
    )
    strip = "<td>" + table([strip], f'border="1" cellborder="0" color="{FAINT}"') + "</td>"
    first, last = (number(size or 0.0, 2) for size in (sizes[0], sizes[-1]))
    ends = [f"first: {first} ", f" last: {last}"]
    if not are_rounds:
        ends = [f"gradient size at {states[0].name}: {first} ", f" at {states[-1].name}: {last}"]
    left, right = (f"<td>{font(text, INK, SMALL_FONT)}</td>" for text in ends)
    return table([left + strip + right])


def legend(look: Look, kinds: set[str], root: Vertex) -> str:
    """The key to the colours, under the caption if there is one."""

    def key(words: str, fill: str, colour: str = INK, style: str = "", border: int = 0) -> str:
        text = font(f" {words} ", colour, SMALL_FONT, style)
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
    cell = f'<td align="left" width="{int(length * FONT_SIZE * CHARACTER_WIDTH)}" height="32">'
    lines = [f"{cell}{font(line)}</td>" for line in [*look.caption, *[""] * height][:height]]
    tables = [table(lines, 'border="0" cellpadding="4"')] if lines else []
    if look.below:
        tables.append(look.below)
    if not look.shows_layers:
        tables.append(table([gap.join(keys)], 'border="0" cellpadding="3"'))
    return table([f"<td>{part}</td>" for part in tables], 'border="0" cellpadding="8"')
