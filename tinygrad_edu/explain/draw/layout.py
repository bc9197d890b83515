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

TIME_LIMIT = 6.0
"""Seconds."""

# The picture goes to a file, since a Python's start-up code may print things of its own.
_PROGRAM = """
import sys
kind, output, packages = sys.argv[1:]
sys.path.append(packages)
import pygraphviz
graph = pygraphviz.AGraph(string=sys.stdin.buffer.read().decode())
with open(output, "wb") as file:
    file.write(graph.draw(format=kind, prog="dot"))
"""

# The system's fonts, and matplotlib's DejaVu Sans, since a bare Linux machine has none.
_FONTS = """<fontconfig>
<include ignore_missing="yes">{settings}</include>
<dir>{folder}</dir><cachedir prefix="xdg">fontconfig</cachedir>
</fontconfig>"""


def render(dot: str, kind: str, dpi: float = 72, seconds: float = TIME_LIMIT) -> bytes:
    """The picture as "svg", "png" or "pdf". Past `seconds`, it raises TimeoutError."""
    if kind == "png":  # the last setting counts, so a dpi that the user chose wins over this one
        dot = re.sub(r"\{$", f"{{ dpi={dpi:f};", dot, count=1, flags=re.MULTILINE)
    else:
        dot = f"{dot.rstrip().removesuffix('}')} dpi={dpi:f} }}"
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "picture")
        command = _command(kind, output)
        environment = os.environ | _font_settings(Path(folder))
        try:
            done = subprocess.run(
                command, input=dot.encode(), capture_output=True, timeout=seconds, env=environment
            )
        except subprocess.TimeoutExpired:
            raise TimeoutError(f"Graphviz did not finish within {seconds:.0f} seconds.") from None
        if done.returncode:
            raise RuntimeError(f"Graphviz failed:\n{done.stderr.decode(errors='replace')[-2000:]}")
        return output.read_bytes()


def _command(kind: str, output: Path) -> list[str]:
    """pygraphviz brings its own Graphviz. Where it has no wheel, the system's will do."""
    if package := _folder_of("pygraphviz"):  # this process may have added its folder to the path
        return [sys.executable, "-P", "-c", _PROGRAM, kind, str(output), str(package.parent)]
    if program := shutil.which("dot"):
        return [program, f"-T{kind}", f"-o{output}"]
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
