"""Give each box a column, so that every arrow enters a frame from the left.

Left to itself, Graphviz takes an arrow around a frame and in from above, across the frame's label.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from tinygrad_edu.explain.draw.boxes import Box, Frame, shared_frames
from tinygrad_edu.explain.draw.diagram import Arrow, Diagram


class Gate(NamedTuple):
    """An unseen point in the first column of a frame, which an arrow is led through."""

    frames: tuple[Frame, ...]
    column: int


class Columns:
    """Each box stands as far right as it can. The last column is 0, and the others are negative."""

    def __init__(self, diagram: Diagram) -> None:
        self.rows = diagram.rows
        self.of: dict[Box, int] = {}
        self._first_of_frame: dict[tuple[int | None, tuple[Frame, ...]], int] = {}
        leaving = defaultdict(list)
        for arrow in diagram.arrows:
            leaving[arrow.source].append(arrow)
        for box in reversed(list(_in_reading_order(diagram.boxes, 0))):
            column = self.of[box] = min(map(self._last_column_for, leaving[box]), default=0)
            for depth in range(len(box.frames)):
                key = self.rows.get(box), box.frames[: depth + 1]
                self._first_of_frame[key] = min(self._first_of_frame.get(key, 0), column)

    def _last_column_for(self, arrow: Arrow) -> int:
        """How far to the right the start of an arrow can stand."""
        column = self.of.get(arrow.target, 0)
        if arrow.source.vertex.kind == "constant" and arrow.source.frames == arrow.target.frames:
            return column  # straight above its user
        return min([column, *(gate.column for gate in self._entrances(arrow))]) - 1

    def _entrances(self, arrow: Arrow) -> Iterator[Gate]:
        frames, row = arrow.target.frames, self.rows.get(arrow.target)
        for depth in range(shared_frames(arrow.source, arrow.target), len(frames)):
            entered = frames[: depth + 1]
            yield Gate(entered, self._first_of_frame.get((row, entered), 0))

    def gates(self, arrow: Arrow) -> list[Gate]:
        """From left to right. Frames that start in one column share the innermost one's gate."""
        by_column = {gate.column: gate for gate in self._entrances(arrow)}
        return [gate for column, gate in by_column.items() if column < self.of[arrow.target]]


def _in_reading_order(boxes: list[Box], depth: int) -> Iterator[Box]:
    """In each frame its own leaves come first, and then the rest in the order in which it ran."""
    parts: dict[Box | Frame, list[Box]] = defaultdict(list)
    for box in sorted(boxes, key=lambda box: (box.is_leaf, box.is_echo)):
        if len(box.frames) > depth:
            parts[box.frames[depth]].append(box)
        elif box.is_leaf:
            yield box
        else:
            parts[box] = [box]
    for part, inside in parts.items():
        yield from [part] if isinstance(part, Box) else _in_reading_order(inside, depth + 1)
