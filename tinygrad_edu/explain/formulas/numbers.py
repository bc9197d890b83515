"""How numbers, shapes and names are written."""

import math
import re
from typing import Any

import numpy as np

from tinygrad_edu.core.base import Array, Shape

_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_SUPERSCRIPTS = str.maketrans("0123456789()r", "⁰¹²³⁴⁵⁶⁷⁸⁹⁽⁾ʳ")


def number(value: Any, digits: int = 4) -> str:
    """A number to so many significant digits.

    >>> number(-0.123456), number(2.0), number(1.5e-7)
    ('-0.1235', '2', '1.5e-7')
    """
    value = np.asarray(value).item()
    if isinstance(value, int):
        return str(value)
    if math.isnan(value):
        return "NaN"
    text = f"{value + 0.0:.{digits}g}"
    if 10**digits <= abs(float(text)) < 1e6:
        return f"{float(text):.0f}"
    return re.sub(r"e\+?(-?)0*(?=\d)", r"e\1", text)


def shape_text(shape: Shape) -> str:
    return f"[{'×'.join(map(str, shape))}]"


def as_table(array: Array) -> Array:
    """The elements in rows and columns. A vector is one row."""
    return array.reshape(math.prod(array.shape[:-1]), array.shape[-1] if array.ndim else 1)


def fits_grid(shape: Shape, rows: int, columns: int) -> bool:
    return 0 < math.prod(shape[:-1]) <= rows and 0 < (shape[-1] if shape else 1) <= columns


def planes_of(
    array: Array, grid: tuple[int, int], axes: tuple[str, ...] = ()
) -> list[tuple[str, Array]] | None:
    """A table for each channel or head, with its caption. None if they do not fit the grid.

    >>> [caption for caption, _ in planes_of(np.ones((1, 2, 2, 2)), (4, 4), ("example", "head"))]
    ['head 0', 'head 1']
    """
    if not fits_grid(array.shape, *grid):
        return None
    leading = array.shape[:-2]
    if math.prod(leading) == 1 or (array.ndim == 3 and array.shape[1] == 1 and not axes):
        return [("", as_table(array))]  # also a sequence with a batch of one: a row for each step
    return [(caption_of(index, leading, axes), array[index]) for index in np.ndindex(leading)]


def caption_of(index: Shape, sizes: Shape, axes: tuple[str, ...]) -> str:
    if len(axes) != len(index):
        return str(list(index))
    return ", ".join(
        f"{name} {i}" for name, i, size in zip(axes, index, sizes, strict=True) if size > 1
    )


def summary(array: Array) -> list[str]:
    """Two short lines about a tensor that is too large to show."""
    if not array.size:
        return ["empty", " "]
    if array.dtype.kind != "f":
        return [f"min {number(array.min())}", f"max {number(array.max())}"]
    if broken := np.count_nonzero(~np.isfinite(array)):
        return [f"{broken} of {array.size}", "are NaN" if np.isnan(array).any() else "are inf"]
    with np.errstate(all="ignore"):
        mean, spread = array.mean(dtype=np.float64), array.std(dtype=np.float64)
    is_rounding = abs(mean) < np.finfo(array.dtype).eps * spread
    return [f"mean {number(0 if is_rounding else mean, 3)}", f"std {number(spread, 3)}"]


def bracketed(text: str) -> str:
    """Brackets for what would mislead in a formula: a minus, or a path that starts as a number.

    >>> [bracketed(text) for text in ("-2", "0.weight", "fc1.weight", "0.5")]
    ['(-2)', '(0.weight)', 'fc1.weight', '0.5']
    """
    return f"({text})" if re.match(r"-|[\d.]+\.[^\W\d]", text) else text


def derivative(of: str, by: str) -> str:
    return f"∂{bracketed(of)}/∂{bracketed(by)}"


def subscripted(stem: str, index: int) -> str:
    return stem + str(index).translate(_SUBSCRIPTS)


def superscripted(stem: str, mark: object) -> str:
    return stem + f"({mark})".translate(_SUPERSCRIPTS)
