"""Arrays as the page shows them: a grid of numbers, or a heat map."""

import hashlib
import math
from typing import Any

import numpy as np

from tinygrad_edu.core.base import Array
from tinygrad_edu.explain.formulas import numbers

GRID = (8, 8)
_MOST_CELLS_A_SIDE = 48
_MOST_ASKED = 16


class Arrays:
    """Each array is written once, however often it is shown."""

    def __init__(self) -> None:
        self.described: list[dict[str, Any]] = []
        self._numbers: dict[Any, int] = {}

    def number_of(self, array: Array, axes: tuple[str, ...]) -> int:
        key = array.shape, axes, hashlib.sha256(array.tobytes()).digest()
        if key not in self._numbers:
            self._numbers[key] = len(self.described)
            self.described.append(_describe(array, axes))
        return self._numbers[key]


def _describe(array: Array, axes: tuple[str, ...]) -> dict[str, Any]:
    shape, table = numbers.shape_text(array.shape), numbers.as_table(array)
    if planes := numbers.planes_of(array, GRID, axes):
        cells = [
            [caption, [[numbers.number(x) for x in row] for row in rows]]
            for caption, rows in planes
        ]
        return {"shape": shape, "planes": cells}
    strides = [max(math.ceil(size / _MOST_CELLS_A_SIDE), 1) for size in table.shape]
    sample = table[:: strides[0], :: strides[1]].astype(np.float64)
    finite = np.isfinite(sample)
    largest = np.abs(sample[finite]).max(initial=0)
    levels = np.where(finite, np.round(99 * (sample / (largest or 1))), 100)
    note = "\n".join([*numbers.summary(array), *["sampled"] * (strides != [1, 1])])
    return {"shape": shape, "heat": levels.astype(int).tolist(), "note": note}


def question(answer: Array, scale: float) -> list[list[dict[str, Any]]] | None:
    """Each element with how far off an answer may be, if they are few enough to type."""
    if not (answer.size <= _MOST_ASKED and numbers.fits_grid(answer.shape, *GRID)):
        return None
    if not np.isfinite(answer).all():
        return None
    return [
        [{"value": float(x), "slack": _slack(float(x), scale)} for x in row]
        for row in numbers.as_table(answer)
    ]


def _slack(value: float, scale: float) -> float:
    """Half a unit of the third digit, and a little for working from numbers shown to four.

    What is tiny beside `scale` is rounding error, so 0 is right for it.
    """
    unit = 10.0 ** (math.floor(math.log10(abs(value))) - 2) if value else 0
    return max(0.5 * unit + 4e-4 * abs(value), 1e-6 * scale)
