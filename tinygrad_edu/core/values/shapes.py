"""Shapes and dimensions, as users write them."""

import functools
import math
import operator
from collections.abc import Callable, Sequence
from typing import Any, SupportsIndex, cast, overload

from tinygrad_edu.core.base import Shape

type Dims = int | Sequence[int] | None
type Sizes = int | Sequence[int]


class Size(tuple[int, ...]):
    """A tensor's shape: a tuple that prints as PyTorch's does."""

    __slots__ = ()

    def numel(self) -> int:
        return math.prod(self)

    @overload
    def __getitem__(self, index: SupportsIndex) -> int: ...
    @overload
    def __getitem__(self, index: slice) -> Size: ...
    def __getitem__(self, index: Any) -> Any:
        item = tuple.__getitem__(self, index)
        return Size(item) if isinstance(index, slice) else item

    def __add__(self, other: tuple[Any, ...]) -> Size:
        return Size(tuple.__add__(self, other))

    def __radd__(self, other: tuple[Any, ...]) -> Size:
        return Size(tuple.__add__(other, self)) if isinstance(other, tuple) else NotImplemented

    def __mul__(self, count: SupportsIndex) -> Size:
        return Size(tuple.__mul__(self, count))

    __rmul__ = __mul__

    def __repr__(self) -> str:
        return f"torch.Size({list(self)})"


def as_shape(sizes: Sequence[Any]) -> Shape:
    """Read ``f(2, 3)`` and ``f((2, 3))`` alike."""
    if len(sizes) == 1 and isinstance(sizes[0], tuple | list):
        sizes = sizes[0]
    try:
        return tuple(map(operator.index, sizes))
    except TypeError:
        raise TypeError(
            f"Sizes must be whole numbers, but got {tuple(sizes)}. To divide a size, use `//`."
        ) from None


def as_axis(dim: int, ndim: int) -> int:
    """Count a dimension from the front. A 0-d tensor answers to 0 and -1."""
    dim, count = operator.index(dim), max(ndim, 1)
    if not -count <= dim < count:
        raise IndexError(
            f"Dimension out of range (expected to be in range of [{-count}, {count - 1}], "
            f"but got {dim})"
        )
    return dim % count


def names_no_dims(dims: object) -> bool:
    """Whether it is an empty list. With ``==``, a NumPy integer would answer with an array."""
    return isinstance(dims, tuple | list) and not dims


def as_axes(dim: Dims, ndim: int) -> Shape:
    """The axes that a reduction runs over. None, or none at all, means every axis."""
    if dim is None or names_no_dims(dim):
        return tuple(range(ndim))
    dims: Any = dim if isinstance(dim, tuple | list) else (dim,)
    axes = sorted(as_axis(one, ndim) for one in dims)
    if len(set(axes)) < len(axes):
        raise RuntimeError(f"A dimension appears more than once in {list(dims)}.")
    return tuple(axes) if ndim else ()


def accepts_axis[Function: Callable[..., Any]](function: Function) -> Function:
    """Also take NumPy's `axis=` and `keepdims=`, as PyTorch does."""

    @functools.wraps(function)
    def respelled(*args: Any, **kwargs: Any) -> Any:
        if "axis" in kwargs and "dim" not in kwargs:
            kwargs["dim"] = kwargs.pop("axis")
        if "keepdims" in kwargs and "keepdim" not in kwargs:
            kwargs["keepdim"] = kwargs.pop("keepdims")
        return function(*args, **kwargs)

    return cast(Function, respelled)


def squeezed(shape: Shape) -> Shape:
    """The shape without its axes of size one."""
    return tuple(size for size in shape if size != 1)
