"""torchviz's `make_dot`, which gives our drawing with the methods of a `graphviz.Digraph`."""

import os
from functools import partialmethod
from pathlib import Path
from typing import Any

import graphviz

from tinygrad_edu.explain.draw import layout
from tinygrad_edu.explain.draw.drawing import Drawing, draw

type PathLike = str | os.PathLike[str]


def make_dot(
    var: Any,
    params: dict[str, Any] | None = None,
    show_attrs: bool = False,
    show_saved: bool = False,
    max_attr_chars: int = 50,
) -> Dot:
    """Draw how `var` was computed. `params` names tensors, and the rest changes nothing."""
    drawing = draw(var, names=params and dict(params))
    return Dot(drawing.digraph, drawing.svg)


class Dot(Drawing):
    """A `Digraph` would render with a Graphviz of the system's. These methods use ours."""

    format, filename, directory = "pdf", "Digraph.gv", ""

    def render(
        self,
        filename: PathLike | None = None,
        directory: PathLike | None = None,
        view: bool = False,
        cleanup: bool = False,
        format: str | None = None,
        *,
        outfile: PathLike | None = None,
    ) -> str:
        """Write the picture to `filename` plus its format, and the DOT source to `filename`."""
        filename = filename or (Path(outfile).with_suffix(".gv") if outfile else self.filename)
        source = Path(directory or self.directory, filename)
        source.parent.mkdir(parents=True, exist_ok=True)
        picture = self.save(outfile or f"{source}.{format or self.format}")
        if not cleanup:
            source.write_text(self.digraph.source, encoding="utf-8")
        if view:
            graphviz.view(picture)
        return str(picture)

    view = partialmethod(render, view=True)

    def pipe(self, format: str | None = None, *, encoding: str | None = None) -> bytes | str:
        """The picture itself, with no file."""
        picture = layout.render(self.digraph.source, format or self.format)
        return picture.decode(encoding) if encoding else picture

    def __getattr__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "digraph"), name)  # `source`, `attr`, ...
