"""The lines of the user's source that built a graph. No other line goes into the page."""

import os
import textwrap
from collections import defaultdict
from itertools import islice
from typing import Any

from tinygrad_edu.core.observers.provenance import Place, line_of, text_of

_MOST_LINES_A_CALL = 6


class Source:
    def __init__(self) -> None:
        self._wanted: dict[str, dict[int, str]] = defaultdict(dict)
        self._marks: dict[Place, dict[str, Any]] = {}

    def mark(self, place: Place) -> dict[str, Any]:
        """Where an operation stands: its file, its lines and, within one line, its columns."""
        if place not in self._marks:
            code, offset = place.code, place.offset
            first, last, start, end = next(islice(code.co_positions(), offset // 2, None))
            first = first or line_of(place).number
            last = min(last or first, first + _MOST_LINES_A_CALL - 1)
            lines = self._wanted[code.co_filename]
            lines |= {number: text_of(code, number) for number in range(first, last + 1)}
            file = list(self._wanted).index(code.co_filename)
            self._marks[place] = {"file": file, "first": first, "last": last}
            if first == last and start is not None and end is not None:
                text = lines[first].encode()  # columns count bytes
                parts = text[:start], text[start:end]
                self._marks[place]["span"] = [part.decode(errors="ignore") for part in parts]
        return self._marks[place]

    def files(self) -> list[dict[str, Any]]:
        files = []
        for path, texts in self._wanted.items():
            lines = [[number, texts[number]] for number in sorted(texts)]
            text = "\n".join(str(line) for _, line in lines)
            indent = len(text.split("\n")[0]) - len(textwrap.dedent(text).split("\n")[0])
            files.append({"name": os.path.basename(path), "lines": lines, "indent": indent})
        return files
