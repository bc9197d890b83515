"""The one door that every computation on tensors goes through."""

from typing import TYPE_CHECKING, Any

import numpy as np

from tinygrad_edu.core.base import Tensor, TensorBase, Version, wrap
from tinygrad_edu.core.messages.errors import explain_failure
from tinygrad_edu.core.node import Edge, Node
from tinygrad_edu.core.observers.cuts import pass_on_cut
from tinygrad_edu.core.observers.events import current_tracer
from tinygrad_edu.core.observers.keeping import TINY
from tinygrad_edu.core.recording.grad_mode import grad_enabled
from tinygrad_edu.core.recording.views import link_view
from tinygrad_edu.core.values.float_errors import QUIET

if TYPE_CHECKING:
    from tinygrad_edu.core.primitive import Primitive


def apply(primitive: Primitive, *args: Any) -> Tensor:
    """Run a primitive on tensors, and add a node to the graph if a gradient will be needed."""
    values: list[Any] = []
    versions: list[Version | None] = []
    edges: list[Edge] = []
    largest = 0
    for arg in args:
        if isinstance(arg, TensorBase):
            array = arg._array
            if arg._view is not None:
                arg._view.catch_up(arg, apply)
            if arg._requires_grad:
                edges.append(Edge(len(values), arg._node or arg, array.shape, array.dtype))
            if array.size > largest:
                largest = array.size
            values.append(array)
            versions.append(arg._version)
        else:
            values.append(arg)
            versions.append(None)

    if primitive.promote is not None:
        values = primitive.promote(values)
    try:
        out = QUIET.copy().run(primitive.forward, *values)
    except (ValueError, TypeError) as error:
        raise explain_failure(primitive, values, error) from None
    kept = None
    if primitive.keeps:
        out, kept = out
    if type(out) is not np.ndarray:
        out = np.asarray(out)  # NumPy turns a 0-d result into a scalar
    result = wrap(out)
    if primitive.view:
        link_view(result, primitive, args)

    if edges and primitive.rules and out.dtype.kind == "f" and grad_enabled.on:
        values += (kept, out)
        versions += (None, result._version)
        result._node = node = Node(primitive, values, versions, edges)
        result._requires_grad = True
        if largest > TINY or out.size > TINY:
            node.limit_memory(max(largest, out.size))
    else:
        pass_on_cut(primitive, args, result)
    if tracer := current_tracer.get():
        tracer.computed(primitive, args, result)
    return result
