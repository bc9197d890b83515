"""The local derivative, as a value of its own. It comes from the operation's one rule."""

import math

import numpy as np

from tinygrad_edu.core.base import Array, Shape
from tinygrad_edu.core.node import Edge, Node
from tinygrad_edu.core.values.broadcasting import fit_gradient

MOST_OUTPUTS, MOST_ENTRIES = 64, 4096
"""A Jacobian is worked out only up to this size."""


def pull_back(node: Node, edge: Edge, upstream: Array) -> Array:
    with np.errstate(all="ignore"):
        ((_, given),) = node.backward(upstream, [edge], node.values)
    return np.zeros(edge.shape, edge.dtype) if given is None else np.asarray(given)


def slopes(node: Node, edge: Edge, upstream: Array) -> Array:
    """For an element-wise operation: its rule, given an upstream gradient of ones."""
    return pull_back(node, edge, np.ones_like(upstream))


def jacobian(node: Node, edge: Edge, upstream: Array) -> Array | None:
    """∂result/∂input, of the two shapes joined. Each row is the rule, given a single 1."""
    shape: Shape = edge.shape
    outputs = upstream.size
    if outputs != 1 and not (
        0 < outputs <= MOST_OUTPUTS and outputs * math.prod(shape) <= MOST_ENTRIES
    ):
        return None
    rows = [
        fit_gradient(pull_back(node, edge, one.reshape(upstream.shape)), shape, edge.dtype)
        for one in np.eye(outputs, dtype=upstream.dtype)
    ]
    return np.reshape(rows, upstream.shape + shape)
