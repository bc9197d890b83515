"""Find blocks that repeat back to back, as in a loop, and keep only the last round of each."""

from typing import Any

import numpy as np

from tinygrad_edu.core.base import Array
from tinygrad_edu.explain.draw.boxes import Box, Frame, shared_frames

_LONGEST_BLOCK = 500
_FEWEST_ROUNDS = 3


def fold(boxes: list[Box], stand_ins: dict[Box, Box], most_boxes: int) -> list[Box]:
    """The boxes that stay. Each that goes is entered in `stand_ins`, with its like that stays."""
    kinds: dict[Any, int] = {}
    codes = np.array([kinds.setdefault(_signature(box), len(kinds)) for box in boxes], np.int32)
    start, end, period = _best_repeat(codes, boxes)
    saved = end - start - period
    if saved < 2 or saved * most_boxes < 10 * (len(boxes) - most_boxes):  # too little to get there
        return boxes
    slack = (end - start) % period
    start = min(range(start, start + slack + 1), key=lambda at: _awkwardness(boxes, at))
    end = start + (end - start) // period * period
    rounds = [boxes[at : at + period] for at in range(start, end, period)]
    for earlier in rounds[:-1]:
        stand_ins.update(zip(earlier, rounds[-1], strict=True))

    frame = Frame("repeat", f"× {len(rounds)}", rounds)
    depth = shared_frames(boxes[start], boxes[end - 1])
    for box in rounds[-1]:
        box.frames = (*box.frames[:depth], frame, *box.frames[depth:])
    parts = boxes[:start], rounds[-1], boxes[end:]
    return [box for part in parts for box in fold(part, stand_ins, most_boxes)]


def _signature(box: Box) -> Any:
    """What the like boxes of two rounds share."""
    if box.closed is None:
        return box.operation, box.vertex.shape, len(box.frames), *(v.shape for v in box.inputs)
    # A cell's first round makes its own state, and nothing may use all that its last round gives.
    operands = [operand for member in box.members for operand in member.operands.values()]
    weights = tuple(operand.shape for operand in operands if operand.kind == "parameter")
    work = frozenset(member.node.primitive.name for member in box.members if member.node)
    return box.operation, box.vertex.shape, len(box.frames), weights, work


def _best_repeat(codes: Array, boxes: list[Box]) -> tuple[int, int, int]:
    """(start, end, period) of the repeat whose folding hides the most boxes."""
    best, most_hidden = (0, 0, 1), 0
    for period in range(1, min(len(codes) // _FEWEST_ROUNDS, _LONGEST_BLOCK) + 1):
        matches = codes[period:] == codes[:-period]
        if np.count_nonzero(matches) <= most_hidden:
            continue
        ends = np.flatnonzero(np.diff(matches, prepend=False, append=False))
        lengths = ends[1::2] - ends[::2]
        for run in np.argsort(-lengths, stable=True):
            hidden, start = lengths[run] // period * period, int(ends[2 * run])
            if hidden <= most_hidden or hidden < (_FEWEST_ROUNDS - 1) * period:
                break
            if _is_in_sequence(boxes, start, start + hidden, period):
                best, most_hidden = (start, start + int(lengths[run]) + period, period), hidden
    return best


def _is_in_sequence(boxes: list[Box], first: int, last: int, period: int) -> bool:
    """Whether each round uses what the one before made. Like branches, such as heads, do not."""
    for start in range(first, last, period):
        made = {vertex for box in boxes[start : start + period] for vertex in box.members}
        if all(made.isdisjoint(box.inputs) for box in boxes[start + period : start + 2 * period]):
            return False
    return True


def _awkwardness(boxes: list[Box], start: int) -> tuple[int, bool]:
    """A round should start between modules, and at a layer rather than at its activation."""
    inside = shared_frames(boxes[start - 1], boxes[start]) if start else 0
    return inside, not any(vertex.kind == "parameter" for vertex in boxes[start].inputs)
