"""Operations that give all their inputs' gradients in one call, and may have several results."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from tinygrad_edu.core.base import Tensor, TensorBase, Value, raw
from tinygrad_edu.core.node import Edge, Node, Parts


@dataclass(eq=False)
class Label:
    """What drawings need to know of an operation that is no `Primitive`."""

    name: str
    inputs: list[str]
    formula: str
    notation: str | None = None
    moves: bool = False
    keeps = definition = None
    elementwise = fused = variadic = view = rectifies = False
    axes: dict[str, Any] = field(default_factory=dict)
    rules: dict[int, Any] = field(default_factory=dict)


class Bundle(dict[int, Value]):
    """The gradients of several results, by position, on their way to the node that made them."""

    shape = dtype = None

    def __add__(self, other: Bundle) -> Bundle:
        self.update(other)
        return self


class JointNode(Node):
    """`pull_back` takes a gradient or None for each result, and returns one for each input."""

    def __init__(
        self,
        label: Label,
        args: Sequence[Any],
        results: Sequence[Tensor | None],
        pull_back: Callable[[list[Value]], Sequence[Value]],
    ) -> None:
        """Make the node, and make it the history of those `results` that are not None."""
        edges: list[Edge] = [
            Edge(position, arg.grad_fn or arg, arg._array.shape, arg._array.dtype)
            for position, arg in enumerate(args)
            if getattr(arg, "requires_grad", False)
        ]
        only = results[0] if len(results) == 1 else None
        values = [*args, None, only]
        versions = [value._version if isinstance(value, TensorBase) else None for value in values]
        super().__init__(label, [raw(value) for value in values], versions, edges)  # type: ignore[arg-type]
        self.pull_back, self.result_count = pull_back, len(results)
        self.limit_memory(max(np.size(v) if type(v) is np.ndarray else 0 for v in self.values))
        for position, result in enumerate(results):
            if result is not None:
                result._node = self if result is only else ResultNode(self, position, result)
                result._requires_grad = True

    def saved_slots(self, edges: Sequence[Edge] | None = None, recording: bool = True) -> list[int]:
        return []

    def backward(self, grad: Value, edges: Sequence[Edge], values: list[Value]) -> Parts:
        if not edges:
            return []
        bundle = grad if isinstance(grad, Bundle) else {0: grad}
        parts = self.pull_back([bundle.get(position) for position in range(self.result_count)])
        return [(edge, parts[edge.position]) for edge in edges]


class ResultNode(Node):
    """One of a `JointNode`'s results, so that each tensor still has a node of its own."""

    def __init__(self, joint: JointNode, position: int, result: Tensor) -> None:
        label: Any = Label(joint.primitive.name, ["results"], "{grad}", f"{{results}}[{position}]")
        label.moves = joint.primitive.moves
        values, versions = [None, None, result._array], [None, None, result._version]
        super().__init__(label, values, versions, [Edge(0, joint, None, None)])
        self.position = position
        self.limit_memory(result._array.size)

    def saved_slots(self, edges: Sequence[Edge] | None = None, recording: bool = True) -> list[int]:
        return []

    def backward(self, grad: Value, edges: Sequence[Edge], values: list[Value]) -> Parts:
        return [(edge, Bundle({self.position: grad})) for edge in edges]
