"""The functions that take ``out=``, a tensor to hold the result. The others refuse it."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from tinygrad_edu.core.grad_mode import grad_enabled
from tinygrad_edu.operations import arithmetic, creation, joining, matrices, sampling
from tinygrad_edu.operations.inplace import require_fit, write
from tinygrad_edu.operations.resizing import resize_

if TYPE_CHECKING:
    from tinygrad_edu._tensor import Tensor


def _accepts_out(function: Callable[..., Tensor], makes: bool = False) -> Callable[..., Tensor]:
    """A function that `makes` a tensor from nothing makes it in the dtype of `out`."""

    @functools.wraps(function)
    def with_out(*args: Any, out: Tensor | None = None, **kwargs: Any) -> Tensor:
        if out is None:
            return function(*args, **kwargs)
        result = function(*args, **({"dtype": out.dtype} if makes else {}) | kwargs)
        if grad_enabled.get() and (result.requires_grad or out.requires_grad):
            raise RuntimeError(
                f"{function.__name__} cannot record a gradient when it is given `out=`. "
                "Use what it returns."
            )
        require_fit(out if out.shape == result.shape else resize_(out, result.shape), result)
        return write(out, result)

    return with_out


add = _accepts_out(arithmetic.add)
sub = _accepts_out(arithmetic.sub)
mul = _accepts_out(arithmetic.mul)
div = _accepts_out(arithmetic.div)
matmul = _accepts_out(matrices.matmul)
mm = _accepts_out(matrices.mm)
cat = _accepts_out(joining.cat)
stack = _accepts_out(joining.stack)
zeros = _accepts_out(creation.zeros, makes=True)
ones = _accepts_out(creation.ones, makes=True)
arange = _accepts_out(creation.arange, makes=True)
rand = _accepts_out(sampling.rand, makes=True)
randn = _accepts_out(sampling.randn, makes=True)
