"""One step of a backward pass: a gradient comes in, and goes out along each edge."""

from __future__ import annotations  # so that `inspect.signature` needs no late import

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
from tinygrad_edu.core.recording.custom_nodes import JointNode
from tinygrad_edu.core.values.broadcasting import broadcast_axes
from tinygrad_edu.explain.formulas import notation
from tinygrad_edu.explain.graph.snapshot import Vertex
from tinygrad_edu.explain.step import local, whiteboard, working

if TYPE_CHECKING:
    from tinygrad_edu.explain.draw.drawing import Drawing


def as_tensor(array: Any) -> Tensor:
    """A copy, so that nobody can change the record through it."""
    return wrap(np.array(array))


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
        if len(self.results) == 1:
            return f"{self.name} = {notation.expression(self.results[0])}"
        operands = [operand.name for operand in self.results[0].operands.values()]
        return f"{self.name} = {notation.call(self.op, operands)}"

    @property
    def line(self) -> Line:
        """The line of the user's source that made it: `path`, `number` and `text`."""
        return line_of(self.node.place)

    @property
    def upstream(self) -> Tensor:
        """The gradient of its result. If it has several results, a tuple of them."""
        tensors = tuple(map(as_tensor, self.gradients))
        return tensors[0] if len(tensors) == 1 else tensors  # type: ignore[return-value]

    def draw(self) -> Drawing:
        """The graph at this step, with its edges lit and their working as the caption."""
        return self.drawer(self)

    def save(self, path: str | os.PathLike[str]) -> Path:
        """Write that picture as .svg, .png, .pdf or .dot. All steps have one layout, for slides."""
        return self.draw().save(path)

    def __str__(self) -> str:
        return whiteboard.write(self)

    __repr__ = __str__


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
        return working.in_symbols(self)

    @property
    def numbers(self) -> str:
        """The rule with the numbers put in. A tensor too long for a line shows its shape."""
        return whiteboard.on_one_line(working.in_numbers(self))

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

    @property
    def summed_axes(self) -> tuple[int, ...]:
        """The axes along which the input was broadcast, and its gradient is therefore summed."""
        return broadcast_axes(self.part.shape, self.given.shape)

    @cached_property
    def is_elementwise(self) -> bool:
        node, upstream = self.step.node, self.step.gradients[0]
        if not isinstance(node, JointNode):
            return node.primitive.elementwise or self._is_one_loss_each()
        if node.result_count > 1 or upstream.shape != self.part.shape:
            return False
        # An operation of the user's own does not say, so try it.
        trial = np.arange(1, upstream.size + 1, dtype=upstream.dtype).reshape(upstream.shape)
        expected = trial * local.slopes(node, self.edge, upstream)
        return np.allclose(local.pull_back(node, self.edge, trial), expected, 1e-4, equal_nan=True)

    def _is_one_loss_each(self) -> bool:
        is_loss = "reduction" in self.step.node.primitive.inputs
        return is_loss and self.given.shape == self.step.gradients[0].shape

    @cached_property
    def local_array(self) -> Array | None:
        node = self.step.node
        if isinstance(node, JointNode) and node.result_count > 1:
            return None
        find = local.slopes if self.is_elementwise else local.jacobian
        return find(node, self.edge, self.step.gradients[0])

    def __repr__(self) -> str:
        return whiteboard.for_console(f"<edge to {self.name}: {self.formula}>")
