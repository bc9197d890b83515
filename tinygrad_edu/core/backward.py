"""Run the engine's walk to its end, and deliver the gradients."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from tinygrad_edu.core.base import Received, Tensor, TensorBase, Value, tick, wrap
from tinygrad_edu.core.engine import Totals, paths_between, walk
from tinygrad_edu.core.messages import errors
from tinygrad_edu.core.node import Source
from tinygrad_edu.core.observers import events
from tinygrad_edu.core.observers.keeping import SMALL, Dropped, for_drawings
from tinygrad_edu.core.observers.provenance import user_place
from tinygrad_edu.core.recording.grad_mode import grad_enabled
from tinygrad_edu.core.values.broadcasting import fit_gradient
from tinygrad_edu.core.values.float_errors import REPORTING, numpy_setting


def source_of(tensor: Tensor) -> Source:
    """Where a gradient for this tensor arrives."""
    return tensor.grad_fn or tensor


def seed(
    outputs: Sequence[Tensor], gradients: Sequence[Tensor | None], create_graph: bool = False
) -> Totals:
    """The gradients that a walk starts from: ∂loss/∂loss = 1, unless others are given."""
    if len(gradients) != len(outputs):
        raise RuntimeError(f"Got {len(gradients)} gradients for {len(outputs)} outputs.")
    totals: Totals = {}
    for position, output in enumerate(outputs):
        source, array, gradient = source_of(output), output._array, gradients[position]
        if not output._requires_grad:
            raise errors.no_graph(output)
        start: Value
        if gradient is None:
            if array.size != 1:
                raise errors.backward_of_many(array.shape)
            start = np.ones(array.shape, array.dtype) if array.ndim else array.dtype.type(1)
            start = wrap(np.asarray(start)) if create_graph else start
        else:
            errors.check_gradient(gradient, array.shape)
            start = gradient if create_graph else gradient._array.copy()
            start = fit_gradient(start, array.shape, array.dtype)
        totals[source] = totals[source] + start if source in totals else start
    return totals


def run_backward(
    totals: Totals,
    targets: Sequence[Source] | None = None,
    *,
    retain_graph: bool | None,
    create_graph: bool,
    fill_grads: bool,
) -> Totals:
    """Walk the graph, as far as `targets` if given, and return the gradients that arrived."""
    only = None if targets is None else paths_between(list(totals), targets)
    wanted = set(targets) if targets else ()
    release = not (create_graph if retain_graph is None else retain_graph)
    inner: Totals = {}
    moment = tick()
    mode, settings = grad_enabled.on, numpy_setting.set(REPORTING)
    try:
        grad_enabled.on = create_graph
        for node, grad, contributions in walk(totals, only, create_graph):
            if node in wanted:
                inner[node] = grad
            if fill_grads:
                node.walked_at, node.grad = moment, for_drawings(grad, node.limit)
                if node.retained_by and (tensor := node.retained_by()) is not None:
                    add_to_grad(tensor, grad)
            if release and (contributions or only is None):
                node.release()
        if fill_grads:
            _deliver({k: v for k, v in totals.items() if k in wanted} if wanted else totals, moment)
    finally:
        grad_enabled.on = mode
        numpy_setting.reset(settings)
    return totals | inner if inner else totals


def _deliver(leaves: dict[Any, Value], moment: int) -> None:
    """Add each leaf's gradient to its `.grad`."""
    taken = set()
    for leaf, grad in leaves.items():
        if not leaf._requires_grad:  # frozen since the forward pass
            continue
        if grad.shape != leaf._array.shape:
            raise errors.leaf_reshaped(tuple(grad.shape), leaf._array.shape)
        if type(grad) is not np.ndarray or leaf._grad is not None:
            for listener in events.accumulating if leaf._grad is not None else ():
                listener(leaf)
            leaf._received = Received(moment, for_drawings(grad))
            add_to_grad(leaf, grad)
        elif grad.size <= SMALL:
            leaf._received, leaf._grad = Received(moment, grad), wrap(grad.copy())
        else:  # worth not copying, unless it is a view or a rule gave it to another leaf too
            is_own = grad.base is None and id(grad) not in taken
            taken.add(id(grad))
            leaf._received = Received(moment, Dropped(grad))
            leaf._grad = wrap(np.array(grad, copy=None if is_own else True, order="C"))


def add_to_grad(tensor: TensorBase, grad: Value) -> None:
    """Add to `.grad`, which owns its memory: the user may change it in place."""
    if isinstance(grad, TensorBase):  # create_graph: the sum is recorded too
        recorded: Any = grad
        tensor._grad = recorded.clone() if tensor._grad is None else tensor._grad + recorded
    elif tensor._grad is None:
        tensor._grad = wrap(np.array(grad, tensor._array.dtype, order="C"))
    else:
        tensor._grad._array += grad
        tensor._grad._version.mark_written(user_place())
