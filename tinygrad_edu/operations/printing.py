"""A tensor's printed form, which is PyTorch's to the character."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from tinygrad_edu.core.base import Array, Tensor
from tinygrad_edu.core.values import dtypes

_OPENING = "tensor("


@dataclass
class _Style:
    precision: int = 4
    threshold: float = 1000
    edgeitems: int = 3
    linewidth: int = 80
    sci_mode: bool | None = None


_PROFILES = {
    "default": _Style(),
    "short": _Style(precision=2, edgeitems=2),
    "full": _Style(threshold=float("inf")),
}
_style = _Style()


def set_printoptions(
    precision: int | None = None,
    threshold: float | None = None,
    edgeitems: int | None = None,
    linewidth: int | None = None,
    profile: str | None = None,
    sci_mode: bool | None = None,
) -> None:
    """Choose how tensors print. Above `threshold` elements, only `edgeitems` at each end show."""
    global _style
    given: dict[str, Any] = dict(
        precision=precision, threshold=threshold, edgeitems=edgeitems, linewidth=linewidth
    )
    changes = {name: value for name, value in given.items() if value is not None}
    _style = replace(_PROFILES[profile] if profile else _style, sci_mode=sci_mode, **changes)


def describe(tensor: Tensor) -> str:
    """The text of ``print(tensor)``."""
    array = tensor._array
    usual = [dtypes.get_default_dtype()] + ([dtypes.int64, dtypes.bool] if array.size else [])
    notes = [f"size={array.shape}"] if array.size == 0 and array.ndim != 1 else []
    if tensor.dtype not in usual:
        notes.append(f"dtype={tensor.dtype}")
    if tensor.grad_fn is not None:
        notes.append(f"grad_fn=<{tensor.grad_fn.name()}>")
    elif tensor.requires_grad:
        notes.append("requires_grad=True")

    text = _OPENING + (_elements(array) if array.size else "[]")
    used = len(text) - text.rfind("\n") + 1
    for note in notes:
        if used + len(note) + 2 > _style.linewidth:
            text, used = f"{text},\n{' ' * len(_OPENING)}{note}", len(_OPENING) + len(note)
        else:
            text, used = f"{text}, {note}", used + len(note) + 2
    return text + ")"


def _elements(array: Array) -> str:
    edge = _style.edgeitems
    shortened = [array.size > _style.threshold and size > 2 * edge for size in array.shape]
    for axis, size in enumerate(array.shape):
        if shortened[axis]:
            array = array.take([*range(edge), *range(size - edge, size)], axis)
    show, width = _number_format(array)

    def nested(part: Array, axis: int) -> str:
        indent = " " * (len(_OPENING) + axis + 1)
        if part.ndim == 1:
            items = [show(number).rjust(width) for number in part.tolist()]
            if shortened[axis]:
                items.insert(edge, " ..." if edge else "...")
            fit = max(1, (_style.linewidth - len(indent) + 1) // (width + 2))
            lines = [", ".join(items[i : i + fit]) for i in range(0, len(items), fit)]
        else:
            lines = [nested(row, axis + 1) for row in part]
            if shortened[axis]:
                lines.insert(edge, "...")
        return "[" + ("," + "\n" * max(part.ndim - 1, 1) + indent).join(lines) + "]"

    return nested(array, 0) if array.ndim else show(array.item())


def _number_format(array: Array) -> tuple[Callable[[Any], str], int]:
    """One way to write all these numbers, and the width that lines them up."""
    if array.dtype.kind != "f":
        return str, max((len(str(number)) for number in array.ravel().tolist()), default=1)
    telling = array[np.isfinite(array) & (array != 0)].astype(np.float64)
    whole = bool(np.all(telling == np.ceil(telling)))
    low, high = np.abs(telling).min(initial=np.inf), np.abs(telling).max(initial=0)
    scientific = high / 1000 > low or high > 1e8 or low < 1e-4
    if _style.sci_mode is not None and telling.size:
        scientific = _style.sci_mode

    def show(number: float) -> str:
        if scientific:
            return f"{number:.{_style.precision}e}"
        if whole:
            return f"{number:.0f}" + "." * bool(np.isfinite(number))
        return f"{number:.{_style.precision}f}"

    return show, max((len(show(number)) for number in telling.tolist()), default=1)
