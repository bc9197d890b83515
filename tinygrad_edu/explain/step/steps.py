"""One step of a backward pass: a gradient comes in, and goes out along each edge."""

from __future__ import annotations  # so that `inspect.signature` needs no late import

import operator
import os
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from tinygrad_edu._tensor import Tensor
from tinygrad_edu.core.base import Array, wrap
from tinygrad_edu.core.node import Edge, Node
from tinygrad_edu.core.observers.provenance import Line, line_of
from tinygrad_edu.core.recording.custom_nodes import JointNode, ResultNode
from tinygrad_edu.core.values.broadcasting import broadcast_axes
from tinygrad_edu.explain.formulas.latex import rows_as_latex
from tinygrad_edu.explain.formulas.operations import Equations, call
from tinygrad_edu.explain.formulas.text import as_text
from tinygrad_edu.explain.formulas.tree import Formula, Symbol, uses, with_numbers, words
from tinygrad_edu.explain.graph.snapshot import Vertex
from tinygrad_edu.explain.step import whiteboard
from tinygrad_edu.explain.step.terms import Cause, LocalRule, Term
from tinygrad_edu.explain.step.working import Row, Working, equals, working_of

if TYPE_CHECKING:
    from tinygrad_edu.explain.draw.drawing import Drawing


def as_tensor(array: Any) -> Tensor:
    """A copy, so that nobody can change the record through it."""
    return wrap(np.array(array))


def _as_index(index: Any, shape: tuple[int, ...], name: str) -> tuple[int, ...]:
    """The place of one element, with negative numbers counted from the end."""
    places = tuple(map(operator.index, index if isinstance(index, tuple | list) else (index,)))
    if len(places) != len(shape) or not all(
        -n <= i < n for i, n in zip(places, shape, strict=True)
    ):
        raise IndexError(
            f"{name} has shape {list(shape)}, so {list(places)} is not one of its elements. Give "
            "one whole number for each axis."
        )
    return tuple(i % n for i, n in zip(places, shape, strict=True))


@dataclass(eq=False, repr=False)
class Step:
    """What one operation does in the backward pass. Print it."""

    number: int  # from 1
    loss: str  # the name of what is being differentiated
    node: Node
    results: list[Vertex]  # nearly always one
    gradients: list[Array]  # of each result
    drawer: Callable[[Step], Drawing]
    edges: list[StepEdge] = field(default_factory=list)
    """One for each input that needs a gradient."""
    passed_on: dict[Vertex, Array] = field(default_factory=dict)  # through a layer's plumbing
    count: int = 0  # of all the steps

    @property
    def op(self) -> str:
        """The operation's name, such as "mul"."""
        return self.node.primitive.name

    @property
    def name(self) -> str:
        """The name of its result."""
        return ", ".join(result.name for result in self.results)

    @property
    def equation(self) -> str:
        """What it computed in the forward pass, such as "z = w · x"."""
        return as_text(self.as_formula)

    @property
    def context(self) -> str:
        """The module that it ran in and its time step or round, such as "in rnn (GRU), t = 2"."""
        result = self.results[0]
        return ", ".join(filter(None, [result.module and f"in {result.module}", result.when]))

    @property
    def line(self) -> Line:
        """The line of the user's source that made it: `path`, `number` and `text`."""
        return line_of(self.node.place)

    @property
    def upstream(self) -> Tensor:
        """The gradient of its result. If it has several results, a tuple of them."""
        tensors = tuple(map(as_tensor, self.gradients))
        return tensors[0] if len(tensors) == 1 else tensors  # type: ignore[return-value]

    @property
    def latex(self) -> str:
        """All its working as LaTeX mathematics, which needs the amsmath package."""
        return rows_as_latex([(f"Step {self.number}", self.as_formula), *self.rows])

    def inputs_of(self, index: Any) -> dict[str, list[Cause]]:
        """The elements that one element of the result depends on, by the name of each input.

        Each has its `index`, its `value`, and the `local` derivative of that element along it.
        """
        result, found = self.results[0], dict[str, list[Cause]]()
        index, sent = (
            _as_index(index, result.shape, result.name),
            {e.edge.position: e for e in self.edges},
        )
        for position, operand in result.operands.items():
            has_a_rule = position in self.node.primitive.rules and operand.kind != "constant"
            if (position in sent or has_a_rule) and operand.value is not None:
                edge = Edge(position, self.node, operand.shape, self.gradients[0].dtype)
                rule = (
                    sent[position].rules[0]
                    if position in sent
                    else LocalRule(self.node, edge, self.gradients[0])
                )
                row = rule.row(index)
                places = map(tuple, np.argwhere(row != 0).tolist())
                causes = [Cause(at, operand.value[at].item(), row[at].item()) for at in places]
                found.setdefault(operand.name, []).extend(causes)
        return found

    def draw(self) -> Drawing:
        """The graph at this step, with its edges lit and their working as the caption."""
        return self.drawer(self)

    def save(self, path: str | os.PathLike[str]) -> Path:
        """Write that picture as .svg, .png, .pdf or .dot. All steps have one layout, for slides."""
        return self.draw().save(path)

    def __str__(self) -> str:
        return whiteboard.write(self)

    __repr__ = __str__

    # For those who set it out

    @cached_property
    def equations(self) -> Equations:
        return Equations(self.results[0])

    @property
    def as_formula(self) -> Formula:
        if len(self.results) == 1:
            return equals(Symbol(self.name, None), self.equations.short())
        operands = [self.equations.symbols[v] for v in self.results[0].operands.values()]
        return equals(words(self.name), call(self.op, operands))

    @cached_property
    def working(self) -> Working:
        return working_of(self)

    @property
    def rows(self) -> list[Row]:
        rows = list(self.working.given)
        for edge, its_rows in zip(self.edges, self.working.edges, strict=True):
            rows += [Row("to", Symbol(edge.name, None)), *its_rows]
        return rows + self.working.passed_on

    def gradient_of(self, vertex: Vertex, value: Array | None = None) -> Symbol:
        return Symbol(vertex.name, value, vertex.shape, self.loss, vertex.axes)

    def result_at(self, index: tuple[int, ...]) -> tuple[Vertex, tuple[int, ...]]:
        """With several results, a term's index starts with the number of the result."""
        if not isinstance(self.results[0].node, ResultNode):
            return self.results[0], index
        return next(v for v in self.results if v.node.position == index[0]), index[1:]  # type: ignore[union-attr]


@dataclass(eq=False, repr=False)
class StepEdge:
    """The way from a step to one of its inputs."""

    step: Step
    edge: Edge
    operand: Vertex
    given: Array  # what the rule gave
    part: Array  # the same, summed over the axes along which the input was broadcast
    before: Array | None  # what had reached the input already
    after: Array

    @property
    def name(self) -> str:
        """The input's name."""
        return self.operand.name

    @property
    def formula(self) -> str:
        """The rule in symbols, such as "∂loss/∂z · x"."""
        return as_text(self.rule)

    @property
    def numbers(self) -> str:
        """The rule with the numbers put in. A tensor too long for a line shows its shape."""
        return as_text(self.rule if uses(self.rule, "at each") else with_numbers(self.rule))

    @property
    def local(self) -> Tensor | None:
        """∂result/∂input. If `is_elementwise` it has the result's shape, and multiplies upstream.

        Otherwise it is the Jacobian, of the two shapes joined, or None if that is too large.
        """
        return None if self.local_array is None else as_tensor(self.local_array)

    @property
    def contribution(self) -> Tensor:
        """What this edge adds to the input's gradient."""
        return as_tensor(self.part)

    @property
    def total(self) -> Tensor:
        """The input's gradient so far, this contribution included."""
        return as_tensor(self.after)

    def terms(self, index: Any = ()) -> list[Term]:
        """The products that add up to ``contribution[index]``. There are none unless `is_linear`.

        Each has the `index` of an element of the result, that element's `upstream` gradient, and
        its `local` derivative along this element of the input.

        >>> w = tg.tensor([[1.0, 2.0]], requires_grad=True)
        >>> edge = tg.Backprop((tg.tensor([[3.0], [4.0]]) @ w).sum()).finish().edges[0]
        >>> edge.terms((0, 1))
        [Term(index=(0, 1), upstream=1.0, local=3.0), Term(index=(1, 1), upstream=1.0, local=4.0)]
        """
        index = _as_index(index, self.part.shape, self.name)
        rules = self.rules if self.is_linear else []
        return [term for rule in rules for term in rule.terms(index, self.is_elementwise)]

    @cached_property
    def is_linear(self) -> bool:
        """Whether the rule is linear in the upstream gradient, as every true derivative's is."""
        return all(rule.is_linear() for rule in self.rules)

    @cached_property
    def is_elementwise(self) -> bool:
        return not self._has_several_results() and self.rules[0].is_elementwise()

    @property
    def summed_axes(self) -> tuple[int, ...]:
        """The axes along which the input was broadcast, and its gradient is therefore summed."""
        return broadcast_axes(self.part.shape, self.given.shape)

    def __repr__(self) -> str:
        return whiteboard.for_console(f"<edge to {self.name}: {self.formula}>")

    # For those who set it out

    @cached_property
    def rule(self) -> Formula:
        step, (result, *others) = self.step, self.step.results
        upstream = step.gradient_of(result, result.without_rounding(step.gradients[0]))
        named = words(*(part for v in step.results for part in (", ", step.gradient_of(v))))
        several = words(*named.operands[1:])
        return step.equations.rule(self.edge.position, several if others else upstream)

    @cached_property
    def rules(self) -> list[LocalRule]:
        """One for each result."""
        return [
            LocalRule(self.step.node, self.edge, grad, getattr(result.node, "position", None))
            for result, grad in zip(self.step.results, self.step.gradients, strict=True)
        ]

    @cached_property
    def local_array(self) -> Array | None:
        if self._has_several_results() or not self.is_linear:
            return None
        return self.rules[0].slopes() if self.is_elementwise else self.rules[0].jacobian()

    def _has_several_results(self) -> bool:
        return isinstance(self.step.node, JointNode) and self.step.node.result_count > 1
