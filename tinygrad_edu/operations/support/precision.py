"""Keep a composed function as accurate as a primitive, although each of its steps rounds."""

import functools
from collections.abc import Callable
from typing import Any

from tinygrad_edu.core.base import Tensor, TensorBase, raw
from tinygrad_edu.core.messages.errors import require_tensor
from tinygrad_edu.core.observers.provenance import composite
from tinygrad_edu.core.values import dtypes
from tinygrad_edu.core.values.promotion import result_type


def as_floating(input: Tensor, operation: str) -> Tensor:
    """Integers and bools become the default floats, as they do for `exp`."""
    require_tensor(input, operation)
    return input if input.is_floating_point() else input.to(dtypes.get_default_dtype())


def promoted(*operands: Any) -> list[Tensor]:
    """The tensors in the dtype of their sum, so that no step rounds or wraps in a narrower one."""
    dtype = dtypes.dtype_of(result_type([raw(operand) for operand in operands]))
    return [x.to(dtype) if isinstance(x, TensorBase) else x for x in operands]  # type: ignore[attr-defined]


def scaled(input: Tensor, factor: float) -> Tensor:
    """Multiply by an `alpha` or the like. As in PyTorch, it takes the tensor's dtype."""
    if not input.is_floating_point():
        factor = bool(factor) if input.dtype is dtypes.bool else int(factor)
    return input if isinstance(factor, int) and factor == 1 else input * factor


def in_float64[**Params](function: Callable[Params, Tensor]) -> Callable[Params, Tensor]:
    """Make a `composite` that works in float64, and rounds once, to the floats of its inputs."""

    def widened(value: Any) -> Any:
        return value.double() if isinstance(value, TensorBase) else value  # type: ignore[attr-defined]

    @functools.wraps(function)
    def precise(*args: Params.args, **kwargs: Params.kwargs) -> Tensor:
        given = (*args, *kwargs.values())
        arrays = [value._array for value in given if isinstance(value, TensorBase)]
        if not arrays:
            require_tensor(given[0] if given else None, function.__name__)
        wide = function(*map(widened, args), **{k: widened(v) for k, v in kwargs.items()})
        return wide.to(dtypes.dtype_of(result_type([*arrays, 1.0])))

    return composite(precise)
