"""Have Graphviz lay out and render a picture.

It runs in a process of its own, because its time has no bound and a signal cannot stop it.
"""

from __future__ import annotations

import html
import importlib.util
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

TIME_LIMIT = 6.0
"""Seconds."""

_PROGRAM = """
import sys, pygraphviz
graph = pygraphviz.AGraph(string=sys.stdin.buffer.read().decode())
graph.graph_attr["dpi"] = sys.argv[2]
sys.stdout.buffer.write(graph.draw(format=sys.argv[1], prog="dot"))
"""

# The system's fonts, and matplotlib's DejaVu Sans, since a bare Linux machine has none.
_FONTS = """<fontconfig>
<include ignore_missing="yes">/etc/fonts/fonts.conf</include>
<dir>{folder}</dir><cachedir prefix="xdg">fontconfig</cachedir>
</fontconfig>"""


def render(dot: str, kind: str, dpi: float = 72, seconds: float = TIME_LIMIT) -> bytes:
    """The picture as "svg", "png" or "pdf". Past `seconds`, it raises TimeoutError."""
    command = [sys.executable, "-P", "-c", _PROGRAM, kind, str(dpi)]
    with tempfile.TemporaryDirectory() as folder:
        environment = os.environ | _font_settings(Path(folder))
        try:
            done = subprocess.run(
                command, input=dot.encode(), capture_output=True, timeout=seconds, env=environment
            )
        except subprocess.TimeoutExpired:
            raise TimeoutError(f"Graphviz did not finish within {seconds:.0f} seconds.") from None
    if done.returncode:
        raise RuntimeError(f"Graphviz failed:\n{done.stderr.decode(errors='replace')[-2000:]}")
    return done.stdout


def _font_settings(folder: Path) -> dict[str, str]:
    matplotlib = importlib.util.find_spec("matplotlib")
    if sys.platform != "linux" or matplotlib is None or matplotlib.origin is None:
        return {}
    fonts = Path(matplotlib.origin).with_name("mpl-data") / "fonts" / "ttf"
    settings = folder / "fonts.conf"
    settings.write_text(_FONTS.format(folder=html.escape(str(fonts))), encoding="utf-8")
    return {"FONTCONFIG_FILE": str(settings)}


def size_of(svg: str) -> tuple[float, float]:
    """The width and the height, in points."""
    match = re.search(r'<svg width="([\d.]+)pt" height="([\d.]+)pt"', svg)
    assert match is not None
    return float(match[1]), float(match[2])
