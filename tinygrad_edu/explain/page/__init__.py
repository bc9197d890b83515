"""The step-through page: the three files beside this one, joined with a walk's data."""

import html
import json
import re
from pathlib import Path
from typing import TYPE_CHECKING

from tinygrad_edu.explain.draw.detail import Plan, best_picture
from tinygrad_edu.explain.draw.labels import Look
from tinygrad_edu.explain.draw.markup import printable
from tinygrad_edu.explain.graph.snapshot import Graph
from tinygrad_edu.explain.page.scenes import Script

if TYPE_CHECKING:
    from tinygrad_edu.explain.step.steps import Step
    from tinygrad_edu.explain.step.updates import Update

MOST_STEPS = 2000


def write(graph: Graph, plan: Plan, steps: list[Step], updates: list[Update]) -> str:
    if len(steps) > MOST_STEPS:
        raise ValueError(
            f"This graph has {len(steps):,} nodes, and a page holds at most {MOST_STEPS:,}. Run "
            "fewer steps, or `.detach()` the value where the part that you want starts."
        )
    picture = best_picture(graph, plan, Look())
    data = json.dumps(Script(picture, steps, updates).as_data(), separators=(",", ":"))
    parts = {
        "title": html.escape(f"Backprop of {printable(graph.roots[0].name)}"),
        "style": _read("page.css"),
        "script": _read("page.js"),
        # The tooltips and comments are Graphviz's own ids.
        "graph": re.sub(
            r"<title>.*?</title>|<!--.*?-->", "", picture.svg[picture.svg.index("<svg") :]
        ),
        "data": data.replace("<", "\\u003c"),  # so that no name can end the <script>
    }
    return re.sub(r"\{\{(\w+)\}\}", lambda match: parts[match[1]], _read("page.html"))


def in_a_frame(page: str) -> str:
    """For a notebook. A frame keeps each page's ids, styles and keys to itself."""
    return (
        f'<iframe title="Backprop" sandbox="allow-scripts" srcdoc="{html.escape(page)}" '
        'style="width:100%;height:760px;border:1px solid #d0d7de;border-radius:8px"></iframe>'
    )


def _read(name: str) -> str:
    return Path(__file__).with_name(name).read_text(encoding="utf-8")
