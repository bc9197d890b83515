"""Finding places by order. Places have no gradient: the values picked at them carry it."""

import numpy as np

from tinygrad_edu.core.base import Array, Value
from tinygrad_edu.core.primitive import primitive


@primitive()
def argsort(x: Array, axis: int, descending: bool) -> Value:
    """The places in sorted order. Ties keep their order, and NaN counts as the largest."""
    if descending:
        backwards = np.argsort(np.flip(x, axis), axis, stable=True)
        return np.ascontiguousarray(x.shape[axis] - 1 - np.flip(backwards, axis))
    return np.ascontiguousarray(np.argsort(x, axis, stable=True))


@primitive()
def searchsorted(rows: Array, values: Array, right: bool) -> Value:
    """Where each value would go in a sorted vector, or in its own one of several sorted rows."""
    out = np.empty(values.shape, np.int64)
    for row in np.ndindex(rows.shape[:-1]):
        out[row] = np.searchsorted(rows[row], values[row], "right" if right else "left")
    return out
