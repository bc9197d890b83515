"""What layers check of their input, and what they say when it is wrong."""

import functools
import sys
import warnings
from collections.abc import Callable
from typing import Any, cast

from tinygrad_edu._tensor import Tensor
from tinygrad_edu.core.messages.errors import in_layer, require_tensor
from tinygrad_edu.core.observers.provenance import composite, is_ours


def layer[Function: Callable[..., Any]](function: Function) -> Function:
    """A `composite` whose first argument must be a tensor."""
    boxed = composite(function)

    @functools.wraps(function)
    def checked(*args: Any, **kwargs: Any) -> Any:
        if args:
            require_tensor(args[0], function.__name__.strip("_"))
        return boxed(*args, **kwargs)

    return cast(Function, checked)


def warn(message: str) -> None:
    """A warning that points at the user's line, however many of our calls lie between."""
    frame, level = sys._getframe(), 1
    while is_ours(frame.f_code) and frame.f_back is not None:
        frame, level = frame.f_back, level + 1
    warnings.warn(message, stacklevel=level)


def require_dtype_of(
    weight: Tensor | None, input: Tensor, name: str, error: type[Exception] = RuntimeError
) -> None:
    """Layers do not convert: a mix of float32 and float64 is nearly always an accident."""
    if weight is None or input._array.dtype == weight._array.dtype:
        return
    convert = {"float64": "double", "float16": "half"}.get(weight._array.dtype.name, "float")
    cause = "NumPy and pandas make float64. " if input._array.dtype == "float64" else ""
    raise error(
        in_layer(
            f"{name} holds weights of {weight.dtype}, but got an input of {input.dtype}. "
            f"{cause}Convert the input with `.{convert}()`."
        )
    ) from None


def require_layout(
    input: Tensor, name: str, *layouts: str, error: type[Exception] = RuntimeError
) -> None:
    """Refuse a wrong number of dimensions. A layout reads like ``"batch, channels, length"``."""
    require_tensor(input, name)
    counts = [layout.count(",") + 1 for layout in layouts]
    if input._array.ndim not in counts:
        expected = " or ".join(f"[{layout}]" for layout in layouts)
        fix = (
            "Add the missing dimensions with `unsqueeze`, or undo a flatten with `view`."
            if input.ndim < max(counts)
            else "Remove the extra dimensions with `squeeze` or `flatten`."
        )
        raise error(
            in_layer(f"{name} expects {expected}, but got shape {list(input.shape)}. {fix}")
        )
