"""Have Graphviz lay out and render a picture.

It runs in a process of its own, because its time has no bound and a signal cannot stop it.
"""

import html
import importlib.util
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from tinygrad_edu.explain.draw.markup import FONT, FONTS_FOR_READERS

TIME_LIMIT = 6.0
"""Seconds."""

# The picture goes to a file, since a Python's start-up code may print things of its own.
_PROGRAM = """
import sys
kind, packages, *paths = sys.argv[1:]
sys.path.append(packages)
import pygraphviz
for path in paths:
    with open(path, encoding="utf-8") as source, open(f"{path}.{kind}", "wb") as picture:
        graph = pygraphviz.AGraph(string=source.read())
        picture.write(graph.draw(format=kind, prog=graph.graph_attr.get("layout") or "dot"))
"""

# The system's fonts, and matplotlib's DejaVu Sans, since a bare Linux machine has none.
_FONTS = """<fontconfig>
<include ignore_missing="yes">{settings}</include>
<dir>{folder}</dir><cachedir prefix="xdg">fontconfig</cachedir>
</fontconfig>"""


def render(dot: str, kind: str, dpi: float = 72, seconds: float = TIME_LIMIT) -> bytes:
    """The picture as "svg", "png" or "pdf". Past `seconds`, it raises TimeoutError."""
    return render_each([dot], kind, dpi, seconds)[0]


def render_each(
    dots: list[str], kind: str, dpi: float = 72, seconds: float = TIME_LIMIT
) -> list[bytes]:
    """Several pictures from one process, each within `seconds` on average."""
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, str(number)) for number in range(len(dots))]
        for path, dot in zip(paths, dots, strict=True):
            path.write_bytes(_with_dpi(dot, kind, dpi).encode())
        command = _command(kind) + [path.name for path in paths]
        environment, seconds = os.environ | _font_settings(Path(folder)), seconds * len(dots)
        try:
            done = subprocess.run(
                command, capture_output=True, timeout=seconds, env=environment, cwd=folder
            )
        except subprocess.TimeoutExpired:
            raise TimeoutError(f"Graphviz did not finish within {seconds:.0f} seconds.") from None
        if done.returncode:
            raise RuntimeError(f"Graphviz failed:\n{done.stderr.decode(errors='replace')[-2000:]}")
        pictures = [path.with_suffix(f".{kind}").read_bytes() for path in paths]
    measured, for_readers = (f'font-family="{name}"'.encode() for name in (FONT, FONTS_FOR_READERS))
    return [
        picture.replace(measured, for_readers) if kind == "svg" else picture for picture in pictures
    ]


def _with_dpi(dot: str, kind: str, dpi: float) -> str:
    if kind == "png":  # the last setting counts, so a dpi that the user chose wins over this one
        return re.sub(r"\{$", f"{{ dpi={dpi:f};", dot, count=1, flags=re.MULTILINE)
    return f"{dot.rstrip().removesuffix('}')} dpi={dpi:f} }}"


def _command(kind: str) -> list[str]:
    """pygraphviz brings its own Graphviz. Where it has no wheel, the system's will do."""
    if package := _folder_of("pygraphviz"):  # this process may have added its folder to the path
        return [sys.executable, "-P", "-c", _PROGRAM, kind, str(package.parent.absolute())]
    if program := shutil.which("dot"):
        return [os.path.abspath(program), f"-T{kind}", "-O"]
    raise ModuleNotFoundError(
        "Drawing needs Graphviz. Run `pip install pygraphviz`, or install Graphviz from "
        "https://graphviz.org/download/ so that its `dot` program is on the PATH.",
        name="pygraphviz",
    )


def _folder_of(package: str) -> Path | None:
    """Found without importing it, which would be slow."""
    spec = importlib.util.find_spec(package)
    return Path(spec.origin).parent if spec and spec.origin else None


def _font_settings(folder: Path) -> dict[str, str]:
    matplotlib = _folder_of("matplotlib")
    if sys.platform != "linux" or matplotlib is None:
        return {}
    text = _FONTS.format(
        settings=html.escape(os.environ.get("FONTCONFIG_FILE", "/etc/fonts/fonts.conf")),
        folder=html.escape(str(matplotlib / "mpl-data" / "fonts" / "ttf")),
    )
    settings = folder / "fonts.conf"
    settings.write_bytes(os.fsencode(text))  # its paths must keep their bytes in any locale
    return {"FONTCONFIG_FILE": str(settings)}


def size_of(svg: str) -> tuple[float, float]:
    """The width and the height, in points."""
    match = re.search(r'<svg width="([\d.]+)pt" height="([\d.]+)pt"', svg)
    assert match is not None
    return float(match[1]), float(match[2])
