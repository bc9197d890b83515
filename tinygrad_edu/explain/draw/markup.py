"""Colours, fonts, and Graphviz's HTML-like tables."""

import html
import sys

# Blue and vermilion stay apart for colour-blind readers. In print, gradients are the italic ones.
VALUE, GRADIENT, GRADIENT_TINT = "#0b5cad", "#b8400a", "#fff4ec"
INK, FAINT, LIT = "#1b1f24", "#59636e", "#ffd84d"
FILLS = {"input": "#e7eaee", "parameter": "#cfebdc", "operation": "#ffffff", "loss": "#2b323b"}

# Graphviz measures text in one font that this system has. The two are about equally wide, and wider
# than any that a reader's browser may put in their place.
FONT = "Verdana" if sys.platform in ("darwin", "win32") else "DejaVu Sans"
FONTS_FOR_READERS = "DejaVu Sans,Verdana,sans-serif"
FONT_SIZE, SMALL_FONT = 18, 15
CHARACTER_WIDTH = 0.64  # of a digit, in font sizes
_LONGEST_NAME = 200


def printable(text: str) -> str:
    """With a control character, or half of a surrogate pair, spelled as Python spells it."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


def escape(text: str) -> str:
    """Text that stays text. Graphviz reads backslashes and entities even inside a table."""
    return html.escape(printable(text[:_LONGEST_NAME]).replace("\\", "\\\\")) or " "


def font(text: str, colour: str = INK, size: int = FONT_SIZE, style: str = "") -> str:
    inner = f"<{style}>{escape(text)}</{style}>" if style else escape(text)
    return f'<font color="{colour}" point-size="{size}">{inner}</font>'


def table(rows: list[str], attributes: str = "") -> str:
    attributes = attributes or 'border="0" cellpadding="1"'
    body = "".join(f"<tr>{row}</tr>" for row in rows)
    return f'<table cellspacing="0" {attributes}>{body}</table>'
