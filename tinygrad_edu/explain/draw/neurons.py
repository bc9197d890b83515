"""The picture of circles and lines, for any stack of dense layers. It shows the first example."""

from typing import Any, NamedTuple

import graphviz
import numpy as np

from tinygrad_edu.core.base import Array
from tinygrad_edu.explain.draw import markup
from tinygrad_edu.explain.draw.markup import FAINT, FONT, GRADIENT, INK, SMALL_FONT, VALUE
from tinygrad_edu.explain.formulas.numbers import number
from tinygrad_edu.explain.graph.snapshot import Graph, Vertex

_MOST_NEURONS, _MOST_LABELLED_LINES, _MOST_LAYERS = 8, 16, 12
_ACROSS, _DOWN = 430, 135  # points between layers, and between neurons
_NEGATIVE = "#7b3294"


class Dense(NamedTuple):
    x: Vertex
    weight: Vertex
    product: Vertex
    is_turned: bool  # the weight is [inputs, outputs]

    def as_rows(self, array: Array) -> Array:
        """With a row for each neuron."""
        return array.reshape(-1, 1).T if array.ndim == 1 else array.T if self.is_turned else array


def _as_dense(vertex: Vertex) -> Dense | None:
    """By its numbers: the result is the input times a parameter, plus perhaps a bias."""
    known = [
        v for v in vertex.operands.values() if v.value is not None and v.shape and v.value.size
    ]
    weight = next((v for v in known if _is_a_weight(v) and len(v.shape) <= 2), None)
    x = next((v for v in known if not _is_a_weight(v)), None)
    if weight is None or x is None or vertex.value is None or vertex.node.primitive.elementwise:  # type: ignore[union-attr]
        return None
    biases = [v.value for v in known if v is not weight and v is not x and len(v.shape) == 1]
    bias: Any = biases[0] if biases else 0
    for is_turned in False, True:
        layer = Dense(x, weight, vertex, is_turned)
        rows, inputs, result = layer.as_rows(weight.value), _first(x.value), vertex.value.ravel()  # type: ignore[arg-type]
        size = len(rows)
        fits = (
            rows.shape[1] == len(inputs) and result.size % size == 0 and np.size(bias) in (1, size)
        )
        if fits and np.allclose(rows @ inputs + bias, result[:size], 1e-3, 1e-4, equal_nan=True):
            return layer
    return None


def _is_a_weight(vertex: Vertex) -> bool:
    while vertex.node is not None and vertex.node.primitive.moves:
        vertex = next(iter(vertex.operands.values()))
    return vertex.kind == "parameter"


def _first(array: Array) -> Array:
    return np.asarray(array.reshape(-1, array.shape[-1] if array.ndim else 1)[0])


def _stack(graph: Graph) -> list[tuple[Dense, list[Vertex]]]:
    """Each dense layer, with the operations of the same shape that follow it: bias, activation."""
    stack: list[tuple[Dense, list[Vertex]]] = []
    for vertex in graph.operations:
        if layer := _as_dense(vertex):
            if stack and layer.x not in stack[-1][1]:
                raise ValueError(
                    f'view="neurons" draws dense layers that feed each other in a row, but '
                    f'{vertex.name} does not take the last layer\'s output. Try view="layers".'
                )
            if stack:
                del stack[-1][1][stack[-1][1].index(layer.x) + 1 :]
            stack.append((layer, [vertex]))
        elif stack and (last := stack[-1][1][-1]) in vertex.operands.values():
            others = [
                v
                for v in vertex.operands.values()
                if v is not last and v.kind == "input" and not v.owned
            ]
            is_on_the_way_to_a_loss = any(not v.is_internal for v in others)
            if np.prod(vertex.shape) == np.prod(last.shape) and not is_on_the_way_to_a_loss:
                stack[-1][1].append(vertex)
    if not 0 < len(stack) <= _MOST_LAYERS:
        raise ValueError(
            f'view="neurons" draws from 1 to {_MOST_LAYERS} dense layers whose values are still '
            f"there, and this graph has {len(stack)}. Draw it before the optimizer's step, or try "
            'view="layers".'
        )
    return stack


class NeuronDiagram:
    def __init__(self, graph: Graph, has_gradients: bool, has_values: bool) -> None:
        self.has_gradients, self.has_values, self.loss = (
            has_gradients,
            has_values,
            graph.roots[0].name,
        )
        self.digraph = graphviz.Digraph("network", engine="neato")
        self.digraph.attr(
            layout="neato", inputscale="72", outputorder="edgesfirst", pad="0.2", fontname=FONT
        )
        self.digraph.attr("node", fontname=FONT, shape="plain", pin="true")
        stack = _stack(graph)
        sizes = [len(layer.as_rows(layer.weight.value)) for layer, _ in stack]  # type: ignore[arg-type]
        sizes.insert(0, stack[0][0].x.shape[-1])
        self.top = (min(max(sizes), _MOST_NEURONS + 1) + 0.7) * _DOWN / 2
        self._column(0, stack[0][0].x, sizes[0], ["input"], None)
        for column, (layer, chain) in enumerate(stack, 1):
            operands = [
                v for member in chain[:2] for v in member.operands.values() if v is not layer.weight
            ]
            bias = next(
                (v for v in operands if _is_a_weight(v) and np.prod(v.shape) == sizes[column]), None
            )
            steps = [
                v.node.primitive.name
                for v in chain[1:]
                if v.node and not v.node.primitive.moves and bias not in v.operands.values()
            ]
            self._column(
                column, chain[-1], sizes[column], [layer.weight.name, ", ".join(steps)], bias
            )
            self._lines(column, layer, sizes[column - 1], sizes[column])
        keys = [("activation, weight", VALUE, "")] + [
            (f"gradient of {self.loss}", GRADIENT, "i")
        ] * has_gradients
        keys += [
            (
                "a negative weight is purple, and a large one thick. The first example is shown.",
                FAINT,
                "",
            )
        ]
        cells = "".join(
            f"<td>{markup.font(text, colour, SMALL_FONT, style)}</td>"
            for text, colour, style in keys
        )
        self.digraph.attr(label=f"<{markup.table([cells], 'border="0" cellpadding="8"')}>")

    def _place(self, column: int, row: float, size: int) -> tuple[float, float]:
        return column * _ACROSS, ((min(size, _MOST_NEURONS + 1) - 1) / 2 - row) * _DOWN

    def _node(self, name: str, lines: list[str], place: tuple[float, float], **style: str) -> None:
        label = markup.table([f"<td>{line}</td>" for line in lines], 'border="0" cellpadding="0"')
        self.digraph.node(name, f"<{label}>", pos=f"{place[0]:.1f},{place[1]:.1f}", **style)

    def _numbers(self, value: Any, grad: Any, size: int, stem: str = "") -> list[str]:
        lines = [markup.font(" " if value is None else stem + number(value, 3), VALUE, size)]
        return lines + ([] if grad is None else [markup.font(number(grad, 3), GRADIENT, size, "i")])

    def _gradient(self, vertex: Vertex) -> Array | None:
        is_shown = self.has_gradients and vertex.grad is not None
        return vertex.without_rounding(vertex.grad) if is_shown else None  # type: ignore[arg-type]

    def _column(
        self, column: int, vertex: Vertex, size: int, notes: list[str], bias: Vertex | None
    ) -> None:
        heading = [markup.font(f"{vertex.name} ({size})", INK, 20, "b")]
        heading += [markup.font(note, FAINT, SMALL_FONT) for note in notes if note]
        self._node(f"heading{column}", heading, (column * _ACROSS, self.top))
        values = vertex.value if self.has_values or not column else None
        circle = {"shape": "circle", "fixedsize": "true", "width": "1.25", "style": "filled"}
        for row in range(min(size, _MOST_NEURONS)):
            value, grad = (
                None if a is None else a.flat[row] for a in (values, self._gradient(vertex))
            )
            x, y = self._place(column, row, size)
            fill = markup.FILLS["operation" if column else "input"]
            self._node(
                f"n{column}_{row}", self._numbers(value, grad, 16), (x, y), fillcolor=fill, **circle
            )
            if bias is not None and bias.value is not None:
                grads = self._gradient(bias)
                lines = self._numbers(
                    bias.value.flat[row], None if grads is None else grads.flat[row], 13, "bias "
                )
                self._node(f"b{column}_{row}", [" ".join(lines)], (x, y - 57))
        if size > _MOST_NEURONS:
            more = markup.font(f"and {size - _MOST_NEURONS} more", FAINT, SMALL_FONT)
            self._node(f"more{column}", [more], self._place(column, _MOST_NEURONS, size))

    def _lines(self, column: int, layer: Dense, inputs: int, outputs: int) -> None:
        weights, grads = layer.as_rows(layer.weight.value), self._gradient(layer.weight)  # type: ignore[arg-type]
        shown = weights[:_MOST_NEURONS, :_MOST_NEURONS]
        largest = np.nan_to_num(np.abs(shown), posinf=0).max() or 1
        for (row, source), weight in np.ndenumerate(shown):
            width = 0.4 + 3.5 * min(float(np.nan_to_num(abs(weight))) / largest, 1)
            style = {
                "penwidth": f"{width:.2f}",
                "color": (_NEGATIVE if weight < 0 else VALUE) + "a0",
            }
            self.digraph.edge(
                f"n{column - 1}_{source}", f"n{column}_{row}", arrowhead="none", **style
            )
            if shown.size <= _MOST_LABELLED_LINES:
                # Lines fan out from the smaller layer, so their labels stand apart near the larger.
                share = 0.76 if inputs <= outputs else 0.24
                start, end = (
                    self._place(column - 1, source, inputs),
                    self._place(column, row, outputs),
                )
                place = (
                    start[0] + share * (end[0] - start[0]),
                    start[1] + share * (end[1] - start[1]),
                )
                grad = None if grads is None else layer.as_rows(grads)[row, source]
                style = {"style": "filled", "fillcolor": "#ffffff", "color": "#ffffff"}
                self._node(
                    f"w{column}_{row}_{source}",
                    [" ".join(self._numbers(weight, grad, 13))],
                    place,
                    **style,
                )
