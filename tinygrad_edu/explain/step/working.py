"""The working of a step, as lines of text and arrays that a terminal or a page can set out."""

import re
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from tinygrad_edu.core.base import Array
from tinygrad_edu.core.recording.custom_nodes import JointNode
from tinygrad_edu.explain.formulas import notation
from tinygrad_edu.explain.graph.snapshot import Vertex

if TYPE_CHECKING:
    from tinygrad_edu.explain.step.steps import Step, StepEdge

_LARGEST_JACOBIAN_SHOWN = (6, 8)


class Numbers(NamedTuple):
    array: Array
    is_gradient: bool


type Terms = list[str | Numbers]


class Row(NamedTuple):
    label: str
    terms: Terms


def _gradient(array: Array) -> Numbers:
    return Numbers(array, True)


def value_of(vertex: Vertex) -> str | Numbers:
    return vertex.name if vertex.value is None else Numbers(vertex.value, False)


def upstream_name(step: Step) -> str:
    return ", ".join(notation.derivative(step.loss, result.name) for result in step.results)


def upstream_row(step: Step) -> Row:
    terms: Terms = []
    for result, gradient in list(zip(step.results, step.gradients, strict=True))[:4]:
        name = notation.derivative(step.loss, result.name)
        terms += [f"{',  ' if terms else ''}{name} = ", _gradient(gradient)]
    return Row("upstream", terms)


def _formula(edge: StepEdge) -> str:
    primitive: Any = edge.step.node.primitive
    if isinstance(edge.step.node, JointNode):
        return str(primitive.formula)
    result = edge.step.results[0]
    formula = notation.without_absent(result, primitive.rule_for(edge.edge.position).formula)
    if primitive.name == "linear" and "ᵀ" in formula and len(result.shape) != 2:
        # The weight's rule lays all the samples out as the rows of one matrix.
        return f"{formula}, summed over the batch" if result.shape[1:] else "{grad} ⊗ {x}"
    exponent = notation.operand_called(result, "exponent")
    if exponent is not None and exponent.kind == "constant":  # 2 · x, and not 2 · x^(2 − 1)
        lower = notation.bracketed(notation.number(np.asarray(exponent.value) - 1))
        power = {"1": "", "2": "²", "3": "³"}.get(lower, f"^{lower}")
        return formula.replace("^({exponent} − 1)", power)
    return formula


def _arithmetic(edge: StepEdge) -> str:
    """The part of a formula into which numbers can be put. The rest says in words where they go."""
    start = re.split(", (?=[a-z]{2})", _formula(edge))[0]
    return "{grad}" if re.search(r"\b(the|at|of)\b", start) else start


def _pieces(edge: StepEdge, formula: str | None = None) -> list[tuple[str, Any]]:
    """A formula, cut into ("text", …), ("grad", …) and ("value", vertex) pieces."""
    result, formula = edge.step.results[0], formula or _formula(edge)
    primitive = edge.step.node.primitive
    pieces: list[tuple[str, Any]] = []
    for i, word in enumerate(notation.PLACEHOLDER.split(formula)):
        if i % 2 == 0:
            pieces.append(("text", word))
        elif word == "grad":
            pieces.append(("grad", None))
        elif word == "out":
            pieces.append(("value", result))
        elif (
            primitive.variadic
            and word == primitive.inputs[-1]
            and edge.edge.position >= len(primitive.inputs) - 1
        ):
            pieces.append(("value", edge.operand))
        elif operand := notation.operand_called(result, word):
            pieces.append(("value", operand))
        else:
            pieces.append(("text", notation.option_text(result, word, lambda v: v.name)))
    return pieces


def in_symbols(edge: StepEdge) -> str:
    pieces, text = _pieces(edge), ""
    for i, (kind, piece) in enumerate(pieces):
        if kind == "grad":
            name = upstream_name(edge.step)
            text += f"({name})" if pieces[i + 1][1].startswith(("ᵀ", " /", "[")) else name
        else:
            text += piece if kind == "text" else notation.bracketed(piece.name)
    return text


def in_numbers(edge: StepEdge) -> Terms:
    terms: Terms = []
    for kind, piece in _pieces(edge, _arithmetic(edge)):
        if kind == "grad":
            is_one = len(edge.step.gradients) == 1
            terms.append(_gradient(edge.step.gradients[0]) if is_one else upstream_name(edge.step))
        else:
            terms.append(piece if kind == "text" else value_of(piece))
    return terms


def _leads_to(edge: StepEdge) -> str:
    """An equals sign, unless words do a part of the work."""
    return " = " if _arithmetic(edge) == _formula(edge) else " → "


def worked_out(edge: StepEdge) -> Terms:
    return [*in_numbers(edge), _leads_to(edge), _gradient(edge.given)]


def in_shapes(edge: StepEdge) -> str | None:
    """For a matrix rule: how the shapes fit, which is why the transpose is there."""
    pieces = _pieces(edge, _arithmetic(edge))
    if not any(kind == "text" and re.search("[@⊗]", piece) for kind, piece in pieces):
        return None
    plain = turned = ""
    for i, (kind, piece) in enumerate(pieces):
        if kind == "text":
            plain, turned = plain + piece, turned + piece.removeprefix("ᵀ")
            continue
        shape = edge.step.gradients[0].shape if kind == "grad" else piece.shape
        is_turned = pieces[i + 1][1].startswith("ᵀ")
        plain += notation.shape_text(shape)
        turned += notation.shape_text((*shape[:-2], *shape[:-3:-1]) if is_turned else shape)
    stages = " = ".join(dict.fromkeys([plain, turned]))
    return stages + _leads_to(edge) + notation.shape_text(edge.given.shape)


def forward_terms(vertex: Vertex) -> Terms:
    """A vertex's equation with the numbers put in."""
    operands: list[Vertex] = []

    def mark(operand: Vertex) -> str:
        operands.append(operand)
        return operand.name if operand.kind == "constant" else f"\0{len(operands) - 1}\0"

    words = notation.expression(vertex, mark).split("\0")
    return [value_of(operands[int(word)]) if i % 2 else word for i, word in enumerate(words)]


def rows_of(edge: StepEdge) -> list[Row]:
    """From the rule to the input's running total."""
    step = edge.step
    rows = [Row("rule", [in_symbols(edge)])]
    if shapes := in_shapes(edge):
        rows.append(Row("shapes", [shapes]))
    rows.append(Row("numbers", worked_out(edge)))
    rows += _local_rows(edge)
    if axes := edge.summed_axes:
        which = f"axis {axes[0]}" if len(axes) == 1 else f"axes {', '.join(map(str, axes))}"
        shapes = f"{notation.shape_text(edge.given.shape)} → {notation.shape_text(edge.part.shape)}"
        words = f"{edge.name} was broadcast, so sum over {which} ({shapes}): "
        rows.append(Row("broadcast", [words, _gradient(edge.part)]))
    terms: Terms = [f"{notation.derivative(step.loss, edge.name)} = "]
    if edge.before is not None:
        terms += [_gradient(edge.before), " + ", _gradient(edge.part), " = "]
    return [*rows, Row("total", [*terms, _gradient(edge.after)])]


def _local_rows(edge: StepEdge) -> list[Row]:
    step, upstream = edge.step, edge.step.gradients[0]
    name = f"{notation.derivative(step.name, edge.name)} = "
    if edge.is_elementwise or (upstream.ndim == 0 and len(step.results) == 1):
        slope = edge.local_array
        if slope is None:  # the operation has other results, which this loss does not use
            return []
        product = edge.given if edge.is_elementwise else edge.part
        chain: Terms = [
            _gradient(upstream),
            " × ",
            Numbers(slope, False),
            " = ",
            _gradient(product),
        ]
        return [Row("local", [name, Numbers(slope, False)]), Row("upstream × local", chain)]
    shape = (upstream.size, edge.part.size)
    if not notation.fits_grid(shape, *_LARGEST_JACOBIAN_SHOWN) or edge.local_array is None:
        return []
    jacobian = Numbers(np.reshape(edge.local_array, shape), False)
    return [Row("local (Jacobian)", [name, jacobian])]
