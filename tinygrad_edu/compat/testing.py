"""Checking results in a test, as in ``torch.testing``."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

import tinygrad_edu as tg
from tinygrad_edu.core.messages.missing import explain_missing_names

__all__ = ["assert_close"]

_TOLERANCES = {tg.float16: (1e-3, 1e-5), tg.float32: (1.3e-6, 1e-5), tg.float64: (1e-7, 1e-7)}


def assert_close(
    actual: Any,
    expected: Any,
    *,
    allow_subclasses: bool = True,
    rtol: float | None = None,
    atol: float | None = None,
    equal_nan: bool = False,
    check_device: bool = True,
    check_dtype: bool = True,
    check_layout: bool = True,
    check_stride: bool = False,
    msg: str | Callable[[str], str] | None = None,
) -> None:
    """Raise an AssertionError unless ``|actual − expected| ≤ atol + rtol · |expected|`` everywhere.

    It takes tensors, arrays, numbers, and lists and dicts of them. The default tolerances follow
    the dtype.

    >>> assert_close(tg.tensor(0.1) * 3, tg.tensor(0.3))
    """
    if (rtol is None) != (atol is None):
        raise ValueError("Give both `rtol` and `atol`, or neither.")

    def fail(place: str, problem: str) -> None:
        text = f"Item {place}: {problem}" if place else problem
        raise AssertionError(msg(text) if callable(msg) else msg or text)

    def compare(a: Any, b: Any, place: str) -> None:
        if any(isinstance(a, kind) and isinstance(b, kind) for kind in (Mapping, list | tuple)):
            a, b = (x if isinstance(x, Mapping) else dict(enumerate(x)) for x in (a, b))
            if unpaired := a.keys() ^ b.keys():
                fail(place, f"Only one side has the items {sorted(unpaired, key=str)}.")
            for key in a:
                compare(a[key], b[key], f"{place}[{key!r}]")
        elif a is not None and b is not None:
            compare_tensors(*_as_tensors(a, b, allow_subclasses), place)
        elif a is not b:
            fail(place, "Only one side is None.")

    def compare_tensors(a: tg.Tensor, b: tg.Tensor, place: str) -> None:
        if a.shape != b.shape:
            fail(place, f"The shape is {list(a.shape)}, but {list(b.shape)} was expected.")
        if check_dtype and a.dtype != b.dtype:
            fail(place, f"The dtype is {a.dtype}, but {b.dtype} was expected.")
        if check_stride and a.stride() != b.stride():
            fail(place, f"The stride is {a.stride()}, but {b.stride()} was expected.")
        usual = max(_TOLERANCES.get(x.dtype, (0, 0)) for x in (a, b))
        limits = usual if rtol is None or atol is None else (rtol, atol)
        x, y = a.numpy(force=True), b.numpy(force=True)
        is_wrong = ~np.isclose(x, y, *limits, equal_nan) if any(limits) or equal_nan else x != y
        if is_wrong.any():
            first = tuple(np.argwhere(is_wrong)[0].tolist())
            fail(
                place,
                f"{is_wrong.sum()} of {x.size} values are not close (rtol={limits[0]}, "
                f"atol={limits[1]}). At {list(first)}, found {x[first]} but expected {y[first]}.",
            )

    compare(actual, expected, "")


def _as_tensors(a: Any, b: Any, allow_subclasses: bool) -> tuple[tg.Tensor, tg.Tensor]:
    a, b = (x.item() if isinstance(x, np.generic) else x for x in (a, b))
    if allow_subclasses or type(a) is type(b):
        if isinstance(a, tg.Tensor) and isinstance(b, tg.Tensor):
            return a, b
        if any(isinstance(a, kind) and isinstance(b, kind) for kind in (np.ndarray, int | float)):
            return tg.tensor(np.array(a)), tg.tensor(np.array(b))
    raise TypeError(f"Cannot compare {type(a).__name__} with {type(b).__name__}. Convert one.")


explain_missing_names(__name__)
