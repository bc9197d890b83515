"""How numbers, operations and derivative rules are written."""

import math
import re
from collections.abc import Callable
from typing import Any

import numpy as np

from tinygrad_edu.core.base import Array, Shape
from tinygrad_edu.core.recording.custom_nodes import ResultNode
from tinygrad_edu.explain.graph.snapshot import Vertex, operation_of

PLACEHOLDER = re.compile(r"\{(\w+)\}")
_MOST_OPERANDS = 4
_POWERS = {"^2": "²", "^3": "³"}
_OPTIONAL_TERMS = {
    "bias": {" + {bias}": ""},
    "weight": {" · {weight}": "", "{weight} /": "1 /"},
}


def number(value: Any, digits: int = 4) -> str:
    """A number to so many significant digits.

    >>> number(-0.123456), number(2.0), number(1.5e-7)
    ('-0.1235', '2', '1.5e-7')
    """
    value = np.asarray(value).item()
    if isinstance(value, int):
        return str(value)
    if math.isnan(value):
        return "NaN"
    text = f"{value + 0.0:.{digits}g}"
    if 10**digits <= abs(float(text)) < 1e6:
        return f"{float(text):.0f}"
    return re.sub(r"e\+?(-?)0*(?=\d)", r"e\1", text)


def shape_text(shape: Shape) -> str:
    return f"[{'×'.join(map(str, shape))}]"


def as_table(array: Array) -> Array:
    """The elements in rows and columns. A vector is one row."""
    return array.reshape(math.prod(array.shape[:-1]), array.shape[-1] if array.ndim else 1)


def fits_grid(shape: Shape, rows: int, columns: int) -> bool:
    return 0 < math.prod(shape[:-1]) <= rows and 0 < (shape[-1] if shape else 1) <= columns


def summary(array: Array) -> list[str]:
    """Two short lines about a tensor that is too large to show."""
    if not array.size:
        return ["empty", " "]
    if array.dtype.kind != "f":
        return [f"min {number(array.min())}", f"max {number(array.max())}"]
    if broken := np.count_nonzero(~np.isfinite(array)):
        return [f"{broken} of {array.size}", "are NaN" if np.isnan(array).any() else "are inf"]
    with np.errstate(all="ignore"):
        mean, spread = array.mean(dtype=np.float64), array.std(dtype=np.float64)
    return [f"mean {number(mean, 3)}", f"std {number(spread, 3)}"]


def bracketed(text: str) -> str:
    """Brackets for what would mislead in a formula: a minus, or a path that starts as a number.

    >>> [bracketed(text) for text in ("-2", "0.weight", "fc1.weight", "0.5")]
    ['(-2)', '(0.weight)', 'fc1.weight', '0.5']
    """
    return f"({text})" if re.match(r"-|[\d.]+\.[^\W\d]", text) else text


def derivative(of: str, by: str) -> str:
    return f"∂{bracketed(of)}/∂{bracketed(by)}"


def operation_name(vertex: Vertex) -> str:
    assert vertex.node is not None
    return vertex.node.primitive.name


def expression(vertex: Vertex, write: Callable[[Vertex], str] = lambda v: v.name) -> str:
    """The right side of a vertex's equation, such as ``w · x`` or ``tanh(z)``."""
    assert vertex.node is not None
    node = operation_of(vertex.node)
    notation = node.primitive.notation
    if notation is None:
        text = call(node.primitive.name, [*map(write, vertex.operands.values()), *_axes(vertex)])
        return f"{text}[{vertex.node.position}]" if isinstance(vertex.node, ResultNode) else text

    def fill(match: re.Match[str]) -> str:
        operand = operand_called(vertex, match[1])
        return (
            option_text(vertex, match[1], write) if operand is None else bracketed(write(operand))
        )

    text = PLACEHOLDER.sub(fill, without_absent(vertex, notation))
    return text[:-2] + _POWERS[text[-2:]] if text[-2:] in _POWERS else text


def without_absent(vertex: Vertex, formula: str) -> str:
    """Leave out the terms of inputs that were None, such as a layer's bias."""
    for name, terms in _OPTIONAL_TERMS.items():
        if _options(vertex).get(name, ...) is None:
            for term, rest in terms.items():
                formula = formula.replace(term, rest)
    return formula


def _options(vertex: Vertex) -> dict[str, Any]:
    assert vertex.node is not None
    node = operation_of(vertex.node)
    return dict(zip(node.primitive.inputs, node.values, strict=False))


def call(function: str, arguments: list[str]) -> str:
    if len(arguments) > _MOST_OPERANDS:
        arguments = [*arguments[:2], "…", arguments[-1]]
    return f"{function}({', '.join(arguments)})"


def operand_called(vertex: Vertex, name: str) -> Vertex | None:
    assert vertex.node is not None
    inputs = operation_of(vertex.node).primitive.inputs
    return vertex.operands.get(inputs.index(name)) if name in inputs else None


def option_text(vertex: Vertex, name: str, write: Callable[[Vertex], str]) -> str:
    """What a placeholder that is no operand stands for."""
    options = _options(vertex)
    shapes = [operand.shape for operand in vertex.operands.values()]
    if name == "mean" and name not in options:
        losses = shapes[1] if "labels" in options else np.broadcast_shapes(*shapes[:2])
        return f" / {math.prod(losses)}" if options.get("reduction") == "mean" else ""
    if name == "count" and name not in options:
        return str(math.prod(shapes[0]) // max(math.prod(vertex.shape), 1))
    if name == "key" and name in options:
        indices = (v for at, v in vertex.operands.items() if at > list(options).index("key"))
        items = options["key"][:-1] if options["key"][-1:] == (...,) else options["key"]
        return ", ".join(write(next(indices)) if i == "index" else _key_item(i) for i in items)
    return str(options.get(name, f"{{{name}}}"))


def _key_item(item: Any) -> str:
    if isinstance(item, slice):
        ends = ["" if end is None else str(end) for end in (item.start, item.stop, item.step)]
        return ":".join(ends if item.step not in (None, 1) else ends[:2])
    return "..." if item is ... else str(item)


def _axes(vertex: Vertex) -> list[str]:
    """``dim=1``, for an operation that runs along some of its input's axes."""
    options = _options(vertex)
    axes = options.get("axes", options.get("axis"))
    if isinstance(axes, tuple) and len(axes) == len(vertex.operands[0].shape):
        return []
    if isinstance(axes, tuple) and len(axes) == 1:
        axes = axes[0]
    return [f"dim={axes}"] if isinstance(axes, int | tuple) else []
