"""Find the operation whose derivative made the first NaN."""

from __future__ import annotations

from contextlib import ContextDecorator
from typing import Any

import numpy as np

from tinygrad_edu._tensor import Tensor
from tinygrad_edu.core import events
from tinygrad_edu.core.base import raw
from tinygrad_edu.core.engine import nodes_behind
from tinygrad_edu.core.joint import Bundle
from tinygrad_edu.core.node import Dropped, Node
from tinygrad_edu.core.provenance import line_of


class detect_anomaly(ContextDecorator):
    """Inside this block, a backward pass that makes a NaN raises, and names the line behind it.

    >>> x = tg.tensor(0.0, requires_grad=True)
    >>> with tg.autograd.detect_anomaly():
    ...     (0 * x.sqrt()).backward()  # doctest: +ELLIPSIS
    Traceback (most recent call last):
    RuntimeError: Backward returned nan values, first from `sqrt` at ...
    """

    def __init__(self, check_nan: bool = True) -> None:
        self.check_nan = check_nan

    def __enter__(self) -> None:
        self.was_on = is_detecting()
        _switch(self.check_nan)

    def __exit__(self, *_: object) -> None:
        _switch(self.was_on)


class set_detect_anomaly(detect_anomaly):
    """Switch `detect_anomaly` on or off, for a `with` block or, called alone, from here on."""

    def __init__(self, mode: bool, check_nan: bool = True) -> None:
        super().__init__(mode and check_nan)
        super().__enter__()

    def __enter__(self) -> None:
        pass


def is_detecting() -> bool:
    return _refuse_nan in events.after_backward


def _switch(on: bool) -> None:
    if on and not is_detecting():
        events.after_backward.append(_refuse_nan)
    elif is_detecting() and not on:
        events.after_backward.remove(_refuse_nan)


def _has_nan(grad: Any) -> bool:
    if isinstance(grad, Bundle):
        return any(_has_nan(part) for part in grad.values())
    number = grad.square_sum if isinstance(grad, Dropped) else raw(grad)
    return number is not None and bool(np.isnan(number).any())


def _refuse_nan(outputs: list[Tensor], at_leaves: dict[Any, Any]) -> None:
    """Nodes keep the gradient that reached them, so the walk can be read after it has ended."""
    nodes = nodes_behind([output.grad_fn for output in outputs])
    latest = max((node.walked_at for node in nodes), default=0)
    walked = [node for node in reversed(nodes) if node.walked_at == latest]
    arrived = {node: node.grad for node in walked} | at_leaves
    first = next((source for source, grad in arrived.items() if _has_nan(grad)), None)
    senders = [node for node in walked if any(edge[1] is first for edge in node.edges)]
    # One that was itself handed a NaN only passed it on.
    suspects = [node for node in senders if not _has_nan(node.grad)] or senders
    if suspects:
        raise RuntimeError(
            f"Backward returned nan values, first from {', or '.join(map(_describe, suspects))}\n"
            "Look there for a log, a root or a division at 0, or for a value that has overflowed."
        )


def _describe(node: Node) -> str:
    return f"`{node.primitive.name}` at {line_of(node.place)}"
