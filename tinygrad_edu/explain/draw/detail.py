"""Choose the most detailed form of a picture that still fits a slide."""

import math
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import graphviz

from tinygrad_edu.explain.draw import layout
from tinygrad_edu.explain.draw.boxes import Box, Boxer
from tinygrad_edu.explain.draw.columns import Columns
from tinygrad_edu.explain.draw.diagram import Diagram
from tinygrad_edu.explain.draw.dot import DotWriter
from tinygrad_edu.explain.draw.folding import fold
from tinygrad_edu.explain.draw.labels import Look
from tinygrad_edu.explain.graph.snapshot import Graph

SLIDE = (2400, 1350)
"""In points."""

MOST_BOXES = 500
_MOST_ON_A_SLIDE = 100
_MOST_WITH_OPEN_STEPS = 24  # beyond that, a recurrent layer gets one box for each time step
_MOST_COLUMNS = 16  # of the narrowest boxes, across a slide
_MOST_ROWS = 5
_GOOD_SCALE, _FAIR_SCALE, _SMALLEST_SCALE = 0.8, 0.6, 0.5

type Outline = tuple[list[Box], dict[Box, Box]]
"""The boxes to show and, for each that folding hid, the one that stands for it."""


@dataclass
class Plan:
    """What the user asked for. None leaves the choice to us."""

    paths: dict[Any, str]
    depth: int | None = None
    expand: bool = False
    fold: bool | None = None
    fit: bool = True
    by_layer: bool = False


class Picture(NamedTuple):
    diagram: Diagram
    look: Look
    digraph: graphviz.Digraph
    svg: str

    @property
    def scale(self) -> float:
        """What it would have to be scaled by to fill a slide."""
        return min(room / size for room, size in zip(SLIDE, layout.size_of(self.svg), strict=True))

    def with_look(self, look: Look) -> graphviz.Digraph:
        digraph = DotWriter(self.diagram, look).digraph()
        digraph.graph_attr.update(self.digraph.graph_attr)
        return digraph


def best_picture(graph: Graph, plan: Plan, look: Look) -> Picture:
    deadline = time.monotonic() + layout.TIME_LIMIT
    tried: list[Picture] = []
    is_out_of_time = False

    def attempt(outline: Outline, look: Look, rows: int) -> Picture:
        diagram = Diagram(graph, *outline)
        diagram.break_into_rows(rows, Columns(diagram).of)
        digraph = DotWriter(diagram, look).digraph()
        if tried and tried[-1].digraph.source == digraph.source:  # no table had numbers to drop
            return tried[-1]
        svg = layout.render(digraph.source, "svg", seconds=max(deadline - time.monotonic(), 0.5))
        tried.append(Picture(diagram, look, digraph, svg.decode()))
        return tried[-1]

    try:
        for outline, is_folded in _outlines(graph, plan):
            if not plan.fit:
                return attempt(outline, look, 1)
            columns = 1 - min(Columns(Diagram(graph, *outline)).of.values())
            rows = min(math.ceil(columns / _MOST_COLUMNS), _MOST_ROWS)
            # The flow view compares layers, and a recurrent layer is drawn unrolled. So those
            # hide rounds only if they must.
            is_unrolled = any(frame.states for box in outline[0] for frame in box.frames)
            is_folded = is_folded or ((look.findings is not None or is_unrolled) and rows <= 3)
            if rows > 1 and not is_folded:
                continue  # folding comes before breaking into rows
            picture = attempt(outline, look, rows)
            can_close = any(frame.kind == "module" for box in outline[0] for frame in box.frames)
            if can_close and plan.depth is None and not is_unrolled and _is_hopeless(picture):
                continue
            while is_folded and picture.scale < 1 and _is_too_wide(picture) and rows < _MOST_ROWS:
                rows += 1
                picture = attempt(outline, look, rows)
            enough = _FAIR_SCALE if is_unrolled else _GOOD_SCALE
            shows_numbers = look.findings is None and not plan.by_layer
            if is_folded and picture.scale < enough and shows_numbers:
                attempt(outline, replace(look, grid=(2, 2)), rows)
            if max(picture.scale for picture in tried) >= enough:
                break
    except TimeoutError:
        is_out_of_time = True
    best = max(tried, key=lambda picture: picture.scale, default=None)
    if best is None or best.scale < _SMALLEST_SCALE:
        raise _too_large(graph, plan, best is not None, is_out_of_time)
    if best.scale >= 1:
        return best
    best.digraph.graph_attr["size"] = f"{(SLIDE[0] - 24) / 72:.2f},{(SLIDE[1] - 24) / 72:.2f}"
    return best._replace(svg=layout.render(best.digraph.source, "svg").decode())


def _is_hopeless(picture: Picture) -> bool:
    """Rows keep a picture's area, and shorter tables seldom halve it."""
    return math.prod(layout.size_of(picture.svg)) * _GOOD_SCALE**2 > 2 * math.prod(SLIDE)


def _is_too_wide(picture: Picture) -> bool:
    width, height = layout.size_of(picture.svg)
    return width / SLIDE[0] > 1.5 * height / SLIDE[1]


def _outlines(graph: Graph, plan: Plan) -> Iterator[tuple[Outline, bool]]:
    """The boxes to try, most detailed first, and whether they are folded as far as allowed."""
    most = _MOST_ON_A_SLIDE if plan.fit else MOST_BOXES
    depth, by_step = plan.depth, False
    while True:
        boxer = partial(Boxer, plan.paths, depth, plan.expand, plan.by_layer, by_step)
        boxes = boxer().boxes(graph)
        deepest = max((sum(f.kind == "module" for f in b.frames) for b in boxes), default=0)
        has_steps = any(frame.states for box in boxes for frame in box.frames)
        can_close_steps = has_steps and not by_step and not plan.expand
        room = _MOST_WITH_OPEN_STEPS if can_close_steps and plan.fit else most
        stand_ins: dict[Box, Box] = {}
        folded = boxes if plan.fold is False else fold(boxes, stand_ins, most)
        if stand_ins and plan.fold is None and len(boxes) <= room:
            yield (boxer().boxes(graph), {}), False
        if len(folded) <= room:
            yield (folded, stand_ins), True
        if can_close_steps:
            by_step = True
        elif plan.depth is not None or deepest == 0:
            return
        else:
            depth, by_step = deepest - 1, False


def _too_large(graph: Graph, plan: Plan, was_laid_out: bool, is_out_of_time: bool) -> ValueError:
    remedies = ["show a part of it, by calling `.detach()` on the value where that part starts"]
    if any(vertex.node and vertex.node.scope for vertex in graph.operations):
        remedies.append("close its modules with a lower `depth=`")
    if plan.fold is False:
        remedies.append("leave out `fold=False`")
    if plan.fit and (was_laid_out or len(graph.operations) <= MOST_BOXES):
        remedies.append("pass `fit=False` for a picture larger than a slide")
    trouble = "too many for a picture that can be read"
    if is_out_of_time:
        trouble = f"and Graphviz did not lay them out within {layout.TIME_LIMIT:g} seconds"
        remedies.append("try again, if the machine was busy")
    return ValueError(
        f"This graph has {len(graph.operations):,} nodes, {trouble}. "
        f"You can {', or '.join(remedies)}."
    )
