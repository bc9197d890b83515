"""How far to go along a direction: a search for a step that meets the strong Wolfe conditions.

Such a step lowers the loss by enough for its length, and ends where the slope is flatter than at
the start. The method is in chapter 3 of Nocedal and Wright, Numerical Optimization.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from tinygrad_edu._tensor import Tensor

_ENOUGH_FALL = 1e-4
_FLAT_ENOUGH = 0.9
_NARROWEST = 1e-9


class Probe(NamedTuple):
    """What is found at a distance `t` along the direction."""

    t: float
    loss: float
    slope: float
    grad: Tensor


def strong_wolfe(
    probe: Callable[[float], Probe], start: Probe, t: float, reach: float, most_probes: int
) -> Probe:
    """Search from a first guess `t`. `reach` is the size of the direction's largest element."""

    def too_high(point: Probe) -> bool:
        return point.loss > start.loss + _ENOUGH_FALL * point.t * start.slope

    def flat(point: Probe) -> bool:
        return abs(point.slope) <= -_FLAT_ENOUGH * start.slope

    # Go further and further, until a minimum must lie between the last two points.
    last, point = start, probe(t)
    for used in range(most_probes):
        if too_high(point) or (used > 1 and point.loss >= last.loss):
            break
        if flat(point):
            return point
        if point.slope >= 0:
            break
        nearest = point.t + 0.01 * (point.t - last.t)
        last, point = point, probe(_cubic_minimum(last, point, nearest, 10 * point.t))
    else:
        return start if start.loss <= point.loss else point

    # Close in on it, keeping the lowest point so far as one end.
    best, other = (last, point) if last.loss <= point.loss else (point, last)
    stalled = False
    for _ in range(used, most_probes):
        left, right = sorted((best.t, other.t))
        if (right - left) * reach < _NARROWEST:
            break
        t, margin = _cubic_minimum(best, other, left, right), 0.1 * (right - left)
        near_an_end = min(t - left, right - t) < margin
        if near_an_end and (stalled or not left < t < right):
            t, stalled = (right - margin if right - t < t - left else left + margin), False
        else:
            stalled = near_an_end
        point = probe(t)
        if too_high(point) or point.loss >= best.loss:
            best, other = (best, point) if best.loss <= point.loss else (point, best)
        elif flat(point):
            return point
        else:
            best, other = point, best if point.slope * (other.t - best.t) >= 0 else other
    return best


def _cubic_minimum(a: Probe, b: Probe, low: float, high: float) -> float:
    """Where the cubic with the losses and slopes of `a` and `b` is lowest, within the bounds."""
    a, b = (a, b) if a.t <= b.t else (b, a)
    with np.errstate(all="ignore"):  # a straight line gives ±∞, and a cubic with no dip NaN
        bend = a.slope + b.slope - np.divide(3 * (a.loss - b.loss), a.t - b.t)
        root = np.sqrt(bend * bend - a.slope * b.slope)
        t = float(b.t - (b.t - a.t) * ((b.slope + root - bend) / (b.slope - a.slope + 2 * root)))
    return (low + high) / 2 if math.isnan(t) else min(max(t, low), high)
