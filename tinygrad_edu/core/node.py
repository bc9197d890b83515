"""A node is the record of one operation: what went in, what came out, and where it was written."""

import weakref
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from tinygrad_edu.core.base import Hooks, Tensor, TensorBase, Value, Version, tick, wrap
from tinygrad_edu.core.messages import errors
from tinygrad_edu.core.observers.keeping import SMALL, Dropped, budget, for_drawings
from tinygrad_edu.core.observers.provenance import current_scope, place_within

if TYPE_CHECKING:
    from tinygrad_edu.core.primitive import Primitive

type Source = Node | TensorBase
"""Where a gradient goes next: to the node that made an input, or to a leaf tensor."""


@dataclass(slots=True)
class Edge:
    """An input of an operation that needs a gradient."""

    position: int  # among the operation's inputs
    source: Source
    shape: Any
    dtype: Any


type Parts = list[tuple[Edge, Value]]
"""The gradient that a node sends along each edge."""


class Node:
    """One operation in the graph. It is what a tensor's `grad_fn` gives."""

    grad: Any = None  # what the last backward pass brought here, for drawings
    walked_at = 0
    symbol = ""  # what a textbook calls the result, if its layer says
    untracked: Sequence[Edge] = ()  # inputs that need no gradient, which only a trace follows
    limit = SMALL  # the most elements of an array that is kept for drawings

    def __init__(
        self,
        primitive: Primitive,
        values: list[Any],
        versions: list[Version | None],
        edges: list[Edge],
    ) -> None:
        self.primitive = primitive
        self.values = values  # [*inputs, kept intermediate, out]
        self.versions = versions
        self.edges = edges
        self.released = self.holds_large = False
        self.hooks: Hooks | None = None
        self.retained_by: weakref.ref[Tensor] | None = None
        self.order = tick()
        self.scope = scope = current_scope.get()
        self.place = place_within(scope)

    def backward(self, grad: Value, edges: Sequence[Edge], values: list[Value]) -> Parts:
        """Apply the chain rule: turn the gradient of the result into one for each edge."""
        rules, parts = self.primitive.rules, []
        for edge in edges:
            rule = rules.get(edge.position) or self.primitive.rule_for(edge.position)
            parts.append((edge, rule.function(grad, *rule.pick(values))))
        return parts

    def saved_slots(self, edges: Sequence[Edge] | None = None, recording: bool = True) -> list[int]:
        """Which of the values the rules will read."""
        slots = list(range(len(self.values)))
        saved: list[int] = []
        for edge in self.edges if edges is None else edges:
            rule = self.primitive.rule_for(edge.position)
            if rule.uses_kept and recording:  # then it is computed again, from all the inputs
                saved += slots[:-2]
            for slot in rule.saved:
                saved += slots[slot] if isinstance(slot, slice) else [slots[slot]]
        return saved

    def saved_arrays(self, edges: Sequence[Edge], recording: bool = False) -> list[Any]:
        """The values, once it is sure that those the rules read are still as they were."""
        for slot in self.saved_slots(edges) if self.released else ():
            if self.versions[slot] is not None or slot in self.primitive.rules:
                raise errors.graph_already_used(self)
        for version in self.versions:
            if version is not None and version.written_at > self.order:
                for slot in self.saved_slots(edges, recording):
                    if self.versions[slot] is version:
                        raise errors.saved_value_overwritten(self, slot, version)
        return self.values

    def saved_tensors(self, edges: Sequence[Edge]) -> list[Any]:
        """The values as tensors joined to the graph, so that the rules record what they do."""
        sources: dict[int, Source] = {edge.position: edge.source for edge in self.edges}
        sources[len(self.values) - 1] = self
        values = list(self.saved_arrays(edges, recording=True))
        for slot, value in enumerate(values):
            source = sources.get(slot)
            if isinstance(source, TensorBase):
                values[slot] = source
            elif isinstance(value, np.ndarray):
                values[slot] = wrap(value, self.versions[slot], source)
        if self.primitive.keeps and len(values) - 2 in self.saved_slots(edges):
            values[-2] = self.primitive.forward(*values[:-2])[1]
        return values

    def limit_memory(self, largest: int) -> None:
        """Keep only what backward needs, and the small arrays for which drawings have room."""
        if largest > SMALL:
            self.keep_at_most(SMALL)
        budget.admit(self, min(largest, SMALL))

    def keep_at_most(self, limit: int) -> None:
        """Let go of the arrays with more elements than `limit`, unless a rule will read them."""
        needed = () if self.released else self.saved_slots()
        for slot, value in enumerate(self.values):
            if isinstance(value, np.ndarray) and value.size > limit and slot not in needed:
                self.values[slot] = Dropped(value)
        self.limit, self.holds_large, self.grad = (
            limit,
            bool(needed),
            for_drawings(self.grad, limit),
        )

    def release(self) -> None:
        """Backward has passed and will not come again."""
        self.released = True
        if self.holds_large:
            self.keep_at_most(self.limit)

    def name(self) -> str:
        return self.primitive.name.title().replace("_", "") + "Backward0"

    def __repr__(self) -> str:
        return f"<{self.name()} object at {id(self):#x}>"
