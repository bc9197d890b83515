"""Run the engine's walk to its end, and deliver the gradients."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from tinygrad_edu.core import errors
from tinygrad_edu.core.base import TensorBase, Value, raw, tick, wrap
from tinygrad_edu.core.broadcasting import fit_gradient
from tinygrad_edu.core.engine import Totals, paths_between, walk
from tinygrad_edu.core.grad_mode import grad_enabled
from tinygrad_edu.core.node import SMALL, Dropped, Node, Source
from tinygrad_edu.core.provenance import user_place

if TYPE_CHECKING:
    from tinygrad_edu._tensor import Tensor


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
    for output, gradient in zip(outputs, gradients, strict=True):
        source, array = source_of(output), output._array
        if not output._requires_grad:
            raise errors.no_graph(output)
        start: Value
        if gradient is None:
            if array.size != 1:
                raise errors.backward_of_many(array.shape)
            start = np.array(1, array.dtype, ndmin=array.ndim)
            start = wrap(start) if create_graph else start
        else:
            errors.check_gradient(gradient, array.shape)
            start = gradient if create_graph else gradient._array.copy()
            start = fit_gradient(start, array.shape, array.dtype)
        totals[source] = totals[source] + start if source in totals else start
    return totals


@np.errstate(all="ignore")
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
    wanted = set(targets or ())
    release = not (create_graph if retain_graph is None else retain_graph)
    inner: Totals = {}
    shared: set[Source] = set()
    moment = tick()
    mode = grad_enabled.set(create_graph)
    try:
        for node, grad, contributions in walk(totals, only, create_graph):
            if node in wanted:
                inner[node] = grad
            if fill_grads:
                _remember(node, raw(grad), moment)
                if node.retained_by and (tensor := node.retained_by()) is not None:
                    add_to_grad(tensor, grad)
            if release and (contributions or only is None):
                node.release()
            for edge, _, _, total in contributions:
                if total is grad:  # as addition's rule does: others hold this array too
                    shared.add(edge[1])
        if fill_grads:
            for leaf, grad in totals.items():
                if isinstance(leaf, TensorBase) and (targets is None or leaf in wanted):
                    _deliver(leaf, grad, moment, is_shared=leaf in shared or bool(leaf._hooks))
    finally:
        grad_enabled.reset(mode)
    return totals | inner if inner else totals


def _remember(node: Node, grad: Value, moment: int) -> None:
    """Keep a small gradient for drawings. Of a large one, keep only its size."""
    node.walked_at = moment
    if isinstance(grad, np.ndarray) and grad.size > SMALL:
        flat = grad.ravel(order="K")
        grad = Dropped(grad, float(flat @ flat))
    node.grad = grad


def _deliver(leaf: TensorBase, grad: Value, moment: int, is_shared: bool) -> None:
    if not leaf._requires_grad:  # frozen since the forward pass
        return
    array = raw(grad)
    large = array.size > SMALL
    leaf._received = (moment, Dropped(array) if large else array)
    add_to_grad(leaf, grad, may_keep=large and not is_shared and array.base is None)


def add_to_grad(tensor: TensorBase, grad: Value, may_keep: bool = False) -> None:
    """Add to `.grad`, which owns its memory: the user may change it in place."""
    if isinstance(grad, TensorBase):  # create_graph: the sum is recorded too
        tensor._grad = grad.clone() if tensor._grad is None else tensor._grad + grad  # type: ignore[attr-defined]
    elif tensor._grad is None:
        copy = None if may_keep else True
        tensor._grad = wrap(np.array(grad, tensor._array.dtype, copy=copy, order="C"))
    else:
        tensor._grad._array += grad
        tensor._grad._version.mark_written(user_place())
