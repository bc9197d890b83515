"""Work a formula out on its numbers. This gives each defined symbol its value."""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from tinygrad_edu.core.base import Array
from tinygrad_edu.core.primitive import PRIMITIVES
from tinygrad_edu.explain.formulas.tree import Apply, Constant, Formula, Symbol

type Indices = dict[str, Array]


class NotKnown(Exception):
    """The formula has words in it, or needs a value that is no longer there."""


def _along(reduce: Callable[..., Any]) -> Callable[..., Any]:
    return lambda x, dim: reduce(x, dim, keepdims=True)


def _cancelling(reduce: Callable[..., Any]) -> Callable[..., Any]:
    """A sum whose terms cancel is 0, and not what rounding leaves of them."""

    def along(x: Array, dim: Any) -> Any:
        total, size = (reduce(terms, dim, keepdims=True) for terms in (x, np.abs(x)))
        rounding = 4 * np.finfo(np.result_type(x, np.float32)).eps * size
        return np.where(np.isfinite(size) & (np.abs(total) < rounding), 0, total)

    return along


def _softmax(x: Array, dim: Any) -> Any:
    powers = np.exp(x - x.max(dim, keepdims=True))
    return powers / powers.sum(dim, keepdims=True)


def _repeat(x: Array, dim: Any, shape: Any) -> Array:
    kept = [1 if axis in dim else size for axis, size in enumerate(shape)]
    return np.broadcast_to(np.reshape(x, kept), shape)


def _add_at(values: Array, shape: Any, key: Any) -> Array:
    np.add.at(total := np.zeros(shape), key, values)
    return total


def _put(x: Array, values: Array, key: Any) -> Array:
    (copy := np.array(x))[key] = values
    return copy


_COMPARE = dict(
    zip(
        "=≠<>≤≥",
        (np.equal, np.not_equal, np.less, np.greater, np.less_equal, np.greater_equal),
        strict=True,
    )
)
_MEANINGS: dict[str, Callable[..., Any]] = {
    "+": np.add,
    "−": np.subtract,
    "·": np.multiply,
    "/": np.divide,
    "^": np.float_power,
    "@": operator.matmul,
    "⊗": lambda a, b: a[..., None] * b[..., None, :],
    "mod": np.remainder,
    "neg": np.negative,
    "√": np.sqrt,
    "|": np.abs,
    "⌊": np.floor,
    "[": lambda x: np.not_equal(x, 0) * 1.0,
    "not": np.logical_not,
    "ᵀ": lambda x: x.mT if x.ndim > 1 else x,
    "⁻¹": np.linalg.inv,
    "⁻ᵀ": lambda x: np.linalg.inv(x).mT,
    "key": lambda *items: items,
    "Σ()": _cancelling(np.sum),
    "mean()": _cancelling(np.mean),
    "largest()": _along(np.max),
    "smallest()": _along(np.min),
    "softmax()": _softmax,
    "max()": np.maximum,
    "ln()": np.log,
    "σ()": lambda x: 1 / (1 + np.exp(-x)),
    "Φ()": np.vectorize(lambda x: math.erfc(-x / math.sqrt(2)) / 2, otypes=[float]),
    "onehot()": lambda labels, count: (labels[..., None] == np.arange(count)) * 1.0,
    "cat()": lambda *parts: np.concatenate(parts[:-1], parts[-1]),
    "diag()": lambda x: x[..., None] * np.eye(x.shape[-1]),
    "tril()": np.tril,
    "reciprocal_or_0()": lambda x: 1 / np.where(x == 0, np.inf, x),
    "repeat()": _repeat,
    "add_at()": _add_at,
    "put()": _put,
}


def value_of(formula: Formula) -> Array | None:
    try:
        with np.errstate(all="ignore"):
            return np.asarray(evaluate(formula, {}))
    except NotKnown, ValueError, TypeError, IndexError:  # a user's formula may be wrong
        return None


def evaluate(formula: Formula, indices: Indices) -> Any:
    if isinstance(formula, Constant):
        if formula.value is None and formula.text not in (*indices, "None"):
            raise NotKnown
        return indices.get(formula.text, formula.value)
    if isinstance(formula, Symbol) and formula.value is not None:
        return formula.value
    if not isinstance(formula, Apply) or formula.operator == "words":
        raise NotKnown
    name, operands = formula.operator, formula.operands
    if name in ("sum over", "max over", "at each"):
        return _over_indices(name, operands[0], operands[1:], indices)
    values: list[Any] = [x if isinstance(x, str) else evaluate(x, indices) for x in operands]
    if name == "keyword":
        return values[1]
    if name == "compare":
        tests = [
            _COMPARE[values[i]](values[i - 1], values[i + 1]) for i in range(1, len(values), 2)
        ]
        return np.logical_and.reduce(np.broadcast_arrays(*tests))
    if name == "index":
        return _elements(*values) if indices else values[0][values[1]]
    return (_MEANINGS.get(name) or _primitive_called(name))(*values)


def _primitive_called(name: str) -> Callable[..., Any]:
    """Any primitive can be used as a function, such as `exp` or one of the user's own."""
    for primitive in PRIMITIVES:
        if name == f"{primitive.forward.__name__}()":
            return primitive
    raise NotKnown


def _over_indices(name: str, body: Formula, ranges: Any, outer: Indices) -> Any:
    """Each index gets an axis of its own, in front of the others, so all values come at once."""
    sizes = {part.operands[0].text: evaluate(part.operands[2], {}) for part in ranges}
    depth = len(outer)
    grids = np.indices(tuple(sizes.values()), sparse=True)
    inner = {
        index: grid.reshape(grid.shape + (1,) * depth)
        for index, grid in zip(sizes, grids, strict=True)
    }
    values = evaluate(body, outer | inner)
    values = np.broadcast_arrays(values, *inner.values())[0]
    if name == "at each":
        return np.nan_to_num(values, nan=0)
    return (np.nansum if name == "sum over" else np.fmax.reduce)(values, tuple(range(len(sizes))))


def _elements(array: Array, key: tuple[Any, ...]) -> Array:
    """A place outside the array, or between two of its places, gives NaN. A sum leaves that out."""
    places = np.broadcast_arrays(*key)
    fits = [(at >= 0) & (at < n) & (at % 1 == 0) for at, n in zip(places, array.shape, strict=True)]
    exists = np.logical_and.reduce(fits)
    return np.where(
        exists, array[tuple(np.where(exists, at, 0).astype(int) for at in places)], np.nan
    )
