"""Which dtype a mix of operands gives. NumPy's answer is often wider than PyTorch's."""

from collections.abc import Sequence
from functools import reduce
from typing import Any

import numpy as np

from tinygrad_edu.core.base import Array
from tinygrad_edu.core.values.dtypes import dtype_of, get_default_dtype

_RANK = {"b": 0, "u": 1, "i": 1, "f": 2}


def promote_types(a: np.dtype[Any], b: np.dtype[Any]) -> np.dtype[Any]:
    """A float beats an integer, which beats a bool. Within a kind, the wider one wins."""
    if _RANK[a.kind] == _RANK[b.kind]:
        return np.promote_types(a, b)
    return a if _RANK[a.kind] > _RANK[b.kind] else b


def scalar_dtype(number: Any) -> np.dtype[Any]:
    """The dtype that a Python or NumPy number stands for."""
    if isinstance(number, bool | np.bool_):
        return np.dtype(bool)
    if isinstance(number, int | np.integer):
        return np.dtype(np.int64)
    if isinstance(number, float | np.floating):
        return get_default_dtype().numpy
    raise TypeError(
        f"Expected a tensor or a number, but got {type(number).__name__}. "
        "A list becomes a tensor with `tg.tensor(...)`."
    )


def result_type(operands: Sequence[Any]) -> np.dtype[Any]:
    """Arrays with axes decide. 0-d arrays, and then numbers, count only if of a higher kind."""
    tiers: tuple[list[np.dtype[Any]], ...] = ([], [], [])
    for operand in operands:
        if isinstance(operand, np.ndarray):
            tiers[operand.ndim == 0].append(dtype_of(operand.dtype).numpy)
        else:
            tiers[2].append(scalar_dtype(operand))
    candidates = [reduce(promote_types, tier) for tier in tiers if tier]
    return max(candidates, key=lambda candidate: _RANK[candidate.kind])


def common(operands: list[Any]) -> list[Any]:
    """Bring the operands to one dtype."""
    return operands if _are_alike_floats(operands) else _cast(operands, result_type(operands))


def floating(operands: list[Any]) -> list[Any]:
    """Bring the operands to one floating-point dtype."""
    if _are_alike_floats(operands):
        return operands
    dtype = result_type(operands)
    return _cast(operands, dtype if dtype.kind == "f" else get_default_dtype().numpy)


def _are_alike_floats(operands: list[Any]) -> bool:
    """The usual case, in which there is nothing to do."""
    dtype = None
    for operand in operands:
        kind = type(operand)
        if kind is np.ndarray:
            if dtype is not None and operand.dtype is not dtype:
                return False
            dtype = operand.dtype
        elif kind is not float and kind is not int:
            return False
    return dtype is not None and dtype.kind == "f"


@np.errstate(all="ignore")
def _cast(operands: list[Any], dtype: np.dtype[Any]) -> list[Any]:
    if dtype.kind == "f" and any(isinstance(operand, np.ndarray) for operand in operands):
        return [
            converted(operand, dtype) if isinstance(operand, np.ndarray) else float(operand)
            for operand in operands
        ]
    return [converted(np.asarray(operand), dtype) for operand in operands]


def converted(x: Array, dtype: np.dtype[Any], copy: bool = False) -> Array:
    """`x` in this dtype. Left to itself, NumPy would lay out an expanded array by columns."""
    if x.dtype == dtype and not copy:
        return x
    return x.astype(dtype, "C" if 0 in x.strides else "K")
