"""Views that no slice can describe: a diagonal, and a sliding window."""

from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from tinygrad_edu.core.base import Array, Shape, Value
from tinygrad_edu.core.primitive import primitive
from tinygrad_edu.primitives.comparison import keep
from tinygrad_edu.primitives.indexing import INDEX, scatter_add


@primitive(view=True)
def diagonal(x: Array) -> Value:
    """[..., n, n] gives [..., n]."""
    return np.einsum("...ii->...i", x)  # unlike np.diagonal, this view can be written to


@diagonal.rule("x", formula="diag({grad})")
def _(grad: Value, x_shape: Shape) -> Value:
    return keep(grad[..., None], np.eye(x_shape[-1], dtype=bool))


@primitive(view=True, name="unfold")
def sliding(x: Array, size: int, step: int) -> Value:
    """Windows along the last axis: [..., n] gives [..., windows, size]."""
    return sliding_window_view(x, size, -1, writeable=x.flags.writeable)[..., ::step, :]


def _over_windows(x_shape: Shape, size: int, step: int) -> Any:
    places = {
        "the place of each element of each window": sliding(np.arange(x_shape[-1]), size, step)
    }
    return "add_at({grad}, {x_shape}, key[..., {places}])", {"places": places}


@sliding.rule("x", formula=_over_windows)
def _(grad: Value, x_shape: Shape, size: int, step: int) -> Value:
    return scatter_add(grad, x_shape, (..., INDEX), sliding(np.arange(x_shape[-1]), size, step))
