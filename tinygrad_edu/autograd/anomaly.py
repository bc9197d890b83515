"""Find the operation whose derivative made the first NaN."""

from contextlib import ContextDecorator
from typing import Any

from tinygrad_edu._tensor import Tensor
from tinygrad_edu.autograd.origins import gradients_left_on, origin_of_gradient
from tinygrad_edu.core.engine import nodes_behind
from tinygrad_edu.core.observers import events
from tinygrad_edu.core.observers.provenance import line_of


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
        events.after_backward.insert(0, _refuse_nan)  # its error comes before any warning
    elif is_detecting() and not on:
        events.after_backward.remove(_refuse_nan)


def _refuse_nan(outputs: list[Tensor], at_leaves: dict[Any, Any]) -> None:
    """Nodes keep the gradient that reached them, so the walk can be read after it has ended."""
    nodes = nodes_behind([output.grad_fn for output in outputs])
    node = origin_of_gradient(nodes, gradients_left_on(nodes) | at_leaves, "NaN")
    if node is not None:
        raise RuntimeError(
            f"Backward returned nan values, first from `{node.primitive.name}` at "
            f"{line_of(node.place)}\n"
            "Look there for a log, a root or a division at 0, or for a value that has overflowed."
        )
