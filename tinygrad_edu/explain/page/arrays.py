"""Arrays as the page shows them: a grid of numbers, or a heat map."""

import math
from typing import Any

import numpy as np

from tinygrad_edu.core.base import Array
from tinygrad_edu.explain.formulas import notation

GRID = (8, 8)
_MOST_CELLS_A_SIDE = 48
_MOST_ASKED = 16


class Arrays:
    """Each array is written once, however often it is shown."""

    def __init__(self) -> None:
        self.described: list[dict[str, Any]] = []
        # Each array is held here too, so that its id stays its own.
        self._numbers: dict[int, tuple[int, Array]] = {}

    def number_of(self, array: Array) -> int:
        if id(array) not in self._numbers:
            self._numbers[id(array)] = len(self.described), array
            self.described.append(_describe(array))
        return self._numbers[id(array)][0]


def _describe(array: Array) -> dict[str, Any]:
    shape, table = notation.shape_text(array.shape), notation.as_table(array)
    if notation.fits_grid(array.shape, *GRID):
        return {"shape": shape, "cells": [[notation.number(x) for x in row] for row in table]}
    strides = [max(math.ceil(size / _MOST_CELLS_A_SIDE), 1) for size in table.shape]
    sample = table[:: strides[0], :: strides[1]].astype(np.float64)
    finite = np.isfinite(sample)
    largest = np.abs(sample[finite]).max(initial=0)
    levels = np.where(finite, np.round(99 * (sample / (largest or 1))), 100)
    note = "\n".join([*notation.summary(array), *["sampled"] * (strides != [1, 1])])
    return {"shape": shape, "heat": levels.astype(int).tolist(), "note": note}


def question(answer: Array, scale: float) -> list[list[dict[str, Any]]] | None:
    """Each element with how far off an answer may be, if they are few enough to type."""
    if not (answer.size <= _MOST_ASKED and notation.fits_grid(answer.shape, *GRID)):
        return None
    if not np.isfinite(answer).all():
        return None
    return [
        [{"value": float(x), "slack": _slack(float(x), scale)} for x in row]
        for row in notation.as_table(answer)
    ]


def _slack(value: float, scale: float) -> float:
    """Half a unit of the third digit, and a little for working from numbers shown to four.

    What is tiny beside `scale` is rounding error, so 0 is right for it.
    """
    unit = 10.0 ** (math.floor(math.log10(abs(value))) - 2) if value else 0
    return max(0.5 * unit + 4e-4 * abs(value), 1e-6 * scale)
