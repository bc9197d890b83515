"""Local derivatives as numbers. They all come from the operation's one rule.

A rule is linear in `grad`. Given a single 1, it gives a row of the Jacobian: how one output depends
on every input. Differentiated by `grad`, it gives a column: how every output depends on one input.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from tinygrad_edu.autograd import grad as gradient_of
from tinygrad_edu.core.base import Array, Shape, Value, wrap
from tinygrad_edu.core.node import Edge, Node
from tinygrad_edu.core.observers import events
from tinygrad_edu.core.observers.provenance import is_ours
from tinygrad_edu.core.recording.custom_nodes import Bundle, JointNode
from tinygrad_edu.core.recording.grad_mode import enable_grad, no_grad
from tinygrad_edu.core.values.broadcasting import fit_gradient

MOST_OUTPUTS, MOST_ENTRIES = 64, 4096
"""A Jacobian is worked out only up to this size."""


class Term(NamedTuple):
    """One product ``upstream · local``. `index` is the place in the result that it comes from."""

    index: tuple[int, ...]  # type: ignore[assignment]  # it hides the tuple's method
    upstream: float
    local: float


class Cause(NamedTuple):
    """One element of an input that an output depends on, and the output's slope along it."""

    index: tuple[int, ...]  # type: ignore[assignment]  # it hides the tuple's method
    value: float
    local: float


class LocalRule:
    """The rule of one edge, as a function of the gradient of one `result` of the node."""

    def __init__(self, node: Node, edge: Edge, upstream: Array, result: int | None = None) -> None:
        self.node, self.edge, self.upstream, self.result = node, edge, upstream, result
        is_joint = isinstance(node, JointNode)
        self.is_ours = not is_joint and is_ours(
            node.primitive.rule_for(edge.position).function.__code__
        )

    def given(self, upstream: Array) -> Array:
        """What the rule gives, before any sum over broadcast axes."""
        grad = upstream if self.result is None else Bundle({self.result: upstream})
        with np.errstate(all="ignore"), no_grad():
            ((_, given),) = self.node.backward(grad, [self.edge], self.node.values)
        return np.zeros(self.edge.shape, self.edge.dtype) if given is None else np.asarray(given)

    def __call__(self, upstream: Array) -> Array:
        return np.asarray(fit_gradient(self.given(upstream), self.edge.shape, self.edge.dtype))

    def _trials(self) -> list[Array]:
        chance = np.random.default_rng(0)
        return [
            chance.normal(0, size, self.upstream.shape).astype(self.upstream.dtype)
            for size in (1, 30)
        ]

    def is_linear(self) -> bool:
        """A backward that clips or normalises `grad` is not, and then it has no terms."""
        if self.is_ours:
            return True
        parts = [self.upstream, *self._trials()]
        results = [self(part) for part in parts]
        mixed = self(np.asarray(parts[0] - 2 * parts[1] - parts[2]))
        return _are_close(mixed, results[0] - 2 * results[1] - results[2]) and _are_close(
            self(np.asarray(-parts[1])), -results[1]
        )

    def is_elementwise(self) -> bool:
        """Whether it multiplies each element of `grad` by a slope of that element's own."""
        if self.node.primitive.elementwise:
            return True
        if (slopes := self.slopes()).shape != self.upstream.shape:
            return False
        trial = self._trials()[0]
        return _are_close(self.given(trial), trial * slopes)

    def slopes(self) -> Array:
        return self.given(np.ones_like(self.upstream))

    def row(self, index: Shape) -> Array:
        one = np.zeros_like(self.upstream)
        one[index] = 1
        return self(one)

    def jacobian(self) -> Array | None:
        """∂result/∂input, of the two shapes joined."""
        outputs, shape = self.upstream.size, self.edge.shape
        is_small = 0 < outputs <= MOST_OUTPUTS and outputs * math.prod(shape) <= MOST_ENTRIES
        if outputs != 1 and not is_small:
            return None
        rows = [self.row(index) for index in np.ndindex(self.upstream.shape)]
        return np.reshape(rows, self.upstream.shape + shape)

    def terms(self, index: Shape, is_elementwise: bool) -> Iterator[Term]:
        """A term whose local derivative is 0 is left out, unless the rule is element by element."""
        if is_elementwise:
            marks = np.zeros(self.edge.shape, bool)
            marks[index] = True
            counts, column = np.broadcast_to(marks, self.upstream.shape), self.slopes()
        else:
            column = self._by_differentiating(index) if self.is_ours else self._by_probing(index)
            counts = column != 0
        for at in map(tuple, np.argwhere(counts).tolist()):
            place = at if self.result is None else (self.result, *at)
            yield Term(place, float(self.upstream[at]), float(column[at]))

    def _by_differentiating(self, index: Shape) -> Array:
        grad = wrap(np.array(self.upstream)).requires_grad_()
        values = [
            wrap(value) if isinstance(value, np.ndarray) else value for value in self.node.values
        ]
        with enable_grad(), events.muted():
            ((_, given),) = self.node.backward(grad, [self.edge], values)
            element: Value = fit_gradient(given, self.edge.shape, self.edge.dtype)[index]
            return np.asarray(gradient_of(element, grad)[0]._array)

    def _by_probing(self, index: Shape) -> Array:
        """A backward in NumPy has no derivative. Halving finds the few outputs that matter."""
        column = np.zeros(self.upstream.size)
        weights = np.random.default_rng(0).uniform(1, 2, column.size)
        waiting = [(0, column.size)] if column.size else []
        while waiting:
            start, end = waiting.pop()
            probe = np.zeros(column.size, self.upstream.dtype)
            probe[start:end] = weights[start:end] if end - start > 1 else 1
            if answer := self(probe.reshape(self.upstream.shape))[index]:
                if end - start == 1:
                    column[start] = answer
                else:
                    waiting += [(start, (start + end) // 2), ((start + end) // 2, end)]
        return column.reshape(self.upstream.shape)


def _are_close(first: Array, second: Array) -> bool:
    scale = np.abs(second[np.isfinite(second)]).max(initial=0)
    return bool(np.allclose(first, second, 1e-3, 1e-4 * scale, equal_nan=True))
