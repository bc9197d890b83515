"""Changing a tensor's own shape, as ``x.unsqueeze_(0)`` does."""

import functools
import math
from collections.abc import Callable
from typing import Concatenate

from tinygrad_edu.core.base import Tensor, wrap
from tinygrad_edu.core.recording.grad_mode import grad_enabled
from tinygrad_edu.core.values.shapes import Sizes
from tinygrad_edu.operations.arranging.joining import cat
from tinygrad_edu.operations.making.creation import new_shape


def reshapes_in_place[**Params](
    operation: Callable[Concatenate[Tensor, Params], Tensor],
) -> Callable[Concatenate[Tensor, Params], Tensor]:
    """Make ``x.unsqueeze_(0)`` out of ``x.unsqueeze(0)``: the tensor becomes that view."""

    def method(self: Tensor, /, *args: Params.args, **kwargs: Params.kwargs) -> Tensor:
        if self.grad_fn is None:
            refused = self._requires_grad and grad_enabled.on
        else:
            refused = operation in (resize, resize_as) or not grad_enabled.on
        if refused:
            name = operation.__name__
            raise RuntimeError(
                f"{name}_ cannot change the shape of a tensor that is part of a graph. "
                f"Write `x = x.{name}(...)`."
            )
        old = wrap(self._array, self._version, self._node)
        old._view = self._view
        new = operation(old, *args, **kwargs)
        self._array, self._version, self._grad = new._array, new._version, None
        is_weight = self._requires_grad and self._node is None
        self._node, self._view = new._node, None if is_weight else new._view
        return self

    functools.update_wrapper(method, operation)
    method.__name__ += "_"
    method.__doc__ = f"`{operation.__name__}`, done to the tensor itself."
    return method


def resize(input: Tensor, *sizes: Sizes, size: Sizes | None = None) -> Tensor:
    """The first elements, row by row, in any shape. If there are too few, zeros follow."""
    shape, flat = new_shape(sizes, size), input.reshape(-1)
    missing = math.prod(shape) - len(flat)
    flat = cat([flat, flat.new_zeros(missing)]) if missing > 0 else flat[: math.prod(shape)]
    return flat.reshape(shape)


def resize_as(input: Tensor, the_template: Tensor) -> Tensor:
    """`resize` to the shape of another tensor."""
    return resize(input, the_template.shape)


resize_ = reshapes_in_place(resize)
