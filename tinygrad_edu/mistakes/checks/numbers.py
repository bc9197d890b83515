"""Numbers gone wrong: a NaN, an infinity, or a loss that explodes."""

import math
from typing import Any

import numpy as np

from tinygrad_edu import optim
from tinygrad_edu.autograd import origins
from tinygrad_edu.core.base import TensorBase
from tinygrad_edu.core.engine import nodes_behind
from tinygrad_edu.core.node import Node
from tinygrad_edu.explain.graph.snapshot import found
from tinygrad_edu.mistakes.records import Record, Rise
from tinygrad_edu.mistakes.searching import source_at
from tinygrad_edu.mistakes.warning import warn

_FAR = 1000  # times the loss at which a rise began
_RISES = 3
_OVERFLOW = "The numbers have grown too large: lower the learning rate, or scale the inputs."
_ADVICE = {
    "log": "Keep its input above 0, as with `log(p + 1e-8)`, or use a loss that takes logits.",
    "sqrt": "Keep its input above 0, as with `sqrt(x + 1e-8)` or `x.clamp(min=1e-8)`.",
    "pow": "A fractional or negative power needs a base above 0.",
    "div": "Keep the divisor away from 0, as with `x / (y + 1e-8)`.",
    "exp": "Subtract the maximum first, or use `softmax` or `logsumexp`, which do.",
    "softmax": "A row that is −inf everywhere has no softmax. Leave one place unmasked.",
}


def explain_bad_loss(root: Node) -> None:
    node = origins.origin_of_value(root)
    name, result = node.primitive.name, found(node.values[-1])
    for position, value in enumerate(node.values[:-2]):
        source, fault = source_at(node, position), origins.fault_in(value)
        if fault and isinstance(source, TensorBase):
            if source._received is None:  # otherwise training broke it, and that has been told
                warn("not finite", f"A parameter of `{name}` holds {fault}.", node.place)
            return
        if fault and source is None and np.ndim(value):
            where = np.argwhere(~np.isfinite(found(value)))[0].tolist()
            message = (
                f"The loss is not finite, because data given to `{name}` holds {fault}, first at "
                f"index {where}. Fill or drop such values before training."
            )
            warn("not finite", message, node.place)
            return
    fault = origins.fault_in(result) or origins.fault_in(root.values[-1])
    is_overflow = name == "pow" and fault == "inf" and _is_positive(node.values[1])
    message = (
        f"The loss is not finite. The first {fault} came from `{name}`{_inputs_at(node, result)}. "
        f"{_OVERFLOW if is_overflow else _ADVICE.get(name, _OVERFLOW)}"
    )
    warn("not finite", message, node.place)


def explain_bad_gradient(root: Node, at_leaves: dict[Any, Any]) -> None:
    if not any(map(origins.fault_in, at_leaves.values())):
        return
    nodes = nodes_behind([root])
    gradients = origins.gradients_left_on(nodes) | at_leaves
    node = origins.origin_of_gradient(nodes, gradients)
    if node is None:
        return
    broken = next(g for e in node.edges if origins.fault_in(g := gradients.get(e.source)))
    name = node.primitive.name
    message = (
        f"A gradient is not finite, although the loss is. The first {origins.fault_in(broken)} "
        f"came from the derivative of `{name}`{_inputs_at(node, found(broken))}. "
        f"{_ADVICE.get(name, _OVERFLOW)}"
    )
    warn("not finite", message, node.place)


def _is_positive(value: Any) -> bool:
    return isinstance(value, int | float) and value > 0


def _inputs_at(node: Node, faulty: Any) -> str:
    """ " of -50": the inputs at the first element that went wrong."""
    inputs = [found(value) for value in node.values[:-2]]
    if not node.primitive.elementwise or faulty is None or any(x is None for x in inputs):
        return ""
    *inputs, faulty = np.broadcast_arrays(
        *(x for x in inputs if not isinstance(x, np.dtype | str)), faulty
    )
    first = np.argmin(np.isfinite(faulty))
    return " of " + " and ".join(f"{x.flat[first] + 0:.4g}" for x in inputs)


def check_growth(optimizer: optim.Optimizer, record: Record, loss: float) -> None:
    """The loss is well above its start. An explosion takes it far up in one unbroken rise.

    A critic's loss also grows as its rewards do, but with ups and downs. A range test raises the
    rate until the loss explodes, and does so on purpose.
    """
    group, rise, step = optimizer.param_groups[0], record.rise, record.steps
    rate = float(group.get("lr", math.nan))
    if math.isnan(record.high_loss):
        record.high_loss = 2 * max(abs(loss), 1)  # a wobble near zero is no explosion
        record.rise = Rise(step, loss, step, loss, rate)
        return
    if rise is None or rise.last_step != step - 1 or loss <= rise.last_loss or rate > rise.rate:
        rise = Rise(step, loss, step, loss, rate)
    record.rise = rise._replace(last_step=step, last_loss=loss, rate=rate)
    rises = step - rise.first_step
    is_far = loss >= _FAR * max(rise.first_loss, record.high_loss)
    if rises >= _RISES and is_far and not group.get("maximize") and record.is_news("explosion"):
        now = f" (it is {rate:g})" if "lr" in group else ""
        warn(
            "explosion",
            f"The loss is exploding: it has gone from {rise.first_loss:.3g} to {loss:.3g} in "
            f"{rises} steps, each overshooting further than the last. Lower the learning "
            f"rate{now}, or scale the inputs to about ±1.",
        )
