"""What the plots share."""

from typing import TYPE_CHECKING, Any

import numpy as np

from tinygrad_edu.core.base import Array
from tinygrad_edu.core.observers.interrupts import import_whole

if TYPE_CHECKING:
    from matplotlib.axes import Axes

type Limits = tuple[tuple[float, float], tuple[float, float]]

# These stay apart under the common kinds of colour blindness.
BLUE, ORANGE, GREEN, GREY = "#0072b2", "#d55e00", "#009e73", "#999999"
CLASS_COLOURS = (BLUE, ORANGE, GREEN, "#cc79a7", "#e69f00", "#56b4e9", "#f0e442", "#000000")


def axis_or_new(ax: Axes | None) -> Axes:
    plt = import_whole("matplotlib.pyplot")
    return plt.subplots(layout="constrained")[1] if ax is None else ax


def grid_around(points: Array, margin: float, limits: Limits | None, resolution: int) -> Any:
    """The ticks along both sides of a grid: within `limits`, or else round the points."""
    if resolution < 2:
        raise ValueError(f"resolution is the points along a side, at least 2, not {resolution}.")
    if limits is None:
        span = np.ptp(points, axis=0)
        room = np.where(span > 0, margin * span, 1)
        ends = np.column_stack([points.min(0) - room, points.max(0) + room])
    else:
        ends = np.asarray(limits, np.float64)
        if ends.shape != (2, 2) or not (ends[:, 0] < ends[:, 1]).all():
            raise ValueError(f"limits is ((left, right), (bottom, top)), not {limits}.")
    return [np.linspace(low, high, resolution) for low, high in ends]
