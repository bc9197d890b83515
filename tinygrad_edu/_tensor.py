"""The Tensor class. Its methods are the functions in `operations`, bound here a line each."""

from __future__ import annotations

import builtins
import copy
import warnings
from collections.abc import Callable, Iterator
from typing import Any, overload

import numpy as np

from tinygrad_edu.core import devices, dtypes
from tinygrad_edu.core.base import Array, TensorBase, Version, read, wrap
from tinygrad_edu.core.node import Node
from tinygrad_edu.core.shapes import Size, as_axis
from tinygrad_edu.operations import (
    arithmetic,
    comparison,
    conversion,
    creation,
    elementwise,
    gradients,
    indexing,
    inplace,
    joining,
    matrices,
    printing,
    reductions,
    reshaping,
    sampling,
)
from tinygrad_edu.operations.inplace import in_place

_COMPARABLE = (TensorBase, int, float, np.number, np.bool_, np.ndarray)


def _reflected(operation: Callable[[Any, Any], Tensor]) -> Callable[[Tensor, Any], Tensor]:
    """Make the method that Python calls for ``2 - x``."""
    return lambda self, other: operation(other, self)


class Tensor(TensorBase):
    """An array of numbers that remembers how it was computed, so that it can be differentiated.

    Make one with `tensor`, `zeros`, `randn` and the like.

    >>> w = tg.tensor([1.0, 2.0], requires_grad=True)
    >>> loss = (w * w).sum()
    >>> loss.backward()
    >>> w.grad
    tensor([2., 4.])
    """

    def __init__(self, *args: Any) -> None:
        """The old spellings ``Tensor(data)`` and ``Tensor(*sizes)``, which always give floats."""
        if all(isinstance(arg, int | np.integer | Size) for arg in args):
            self._array = creation.zeros(*args or [0])._array
        else:
            (data,) = args
            self._array = conversion.array_from(data, dtypes.get_default_dtype())
        self._version = Version()

    # What it is

    @property
    def shape(self) -> Size:
        """The size of each dimension."""
        return Size(self._array.shape)

    @property
    def ndim(self) -> builtins.int:
        """The number of dimensions."""
        return self._array.ndim

    @property
    def dtype(self) -> dtypes.dtype:
        """The type of the elements."""
        return dtypes.dtype_of(self._array.dtype)

    device = devices.CPU
    is_cuda = False

    @overload
    def size(self, dim: None = None) -> Size: ...
    @overload
    def size(self, dim: builtins.int) -> builtins.int: ...
    def size(self, dim: builtins.int | None = None) -> Size | builtins.int:
        """The shape, or the size of one dimension."""
        return self.shape if dim is None else self._array.shape[as_axis(dim, self.ndim)]

    def dim(self) -> builtins.int:
        """The number of dimensions."""
        return self._array.ndim

    def numel(self) -> builtins.int:
        """The number of elements."""
        return self._array.size

    def is_floating_point(self) -> builtins.bool:
        """Whether the elements are floats."""
        return self._array.dtype.kind == "f"

    # Its place in the graph

    @property
    def grad_fn(self) -> Node | None:
        """The operation that made this tensor, or None for a leaf."""
        return gradients.grad_fn(self)

    @property
    def is_leaf(self) -> builtins.bool:
        """Whether the graph starts here. Backward fills in `.grad` for leaves only."""
        return self.grad_fn is None

    @property
    def requires_grad(self) -> builtins.bool:
        """Whether operations on this tensor are recorded for backward."""
        return self.grad_fn is not None or self._requires_grad

    @requires_grad.setter
    def requires_grad(self, value: builtins.bool) -> None:
        self.requires_grad_(value)

    @property
    def grad(self) -> Tensor | None:
        """The sum of the gradients that backward passes have brought, or None."""
        if self._grad is None and self._node is not None and self._node.retained_by is None:
            warnings.warn(
                "This tensor is not a leaf, so backward does not fill in its .grad. "
                "If you want it to, call .retain_grad() on the tensor first.",
                stacklevel=2,
            )
        return self._grad

    @grad.setter
    def grad(self, value: Tensor | None) -> None:
        gradients.set_grad(self, value)

    @property
    def data(self) -> Tensor:
        """The same memory with no history. Backward cannot see writes to it, so prefer `detach`."""
        return gradients.get_data(self)

    @data.setter
    def data(self, value: Tensor) -> None:
        gradients.set_data(self, value)

    backward = gradients.backward
    detach = conversion.detach
    detach_ = gradients.detach_
    register_hook = gradients.register_hook
    requires_grad_ = gradients.requires_grad_
    retain_grad = gradients.retain_grad

    # Arithmetic

    add = __add__ = arithmetic.add
    sub = __sub__ = arithmetic.sub
    mul = __mul__ = arithmetic.mul
    div = __truediv__ = arithmetic.div
    floor_divide = __floordiv__ = arithmetic.floor_divide
    remainder = __mod__ = arithmetic.remainder
    pow = __pow__ = arithmetic.pow
    neg = __neg__ = arithmetic.neg
    matmul = __matmul__ = matrices.matmul
    __radd__ = _reflected(arithmetic.add)
    __rsub__ = _reflected(arithmetic.sub)
    __rmul__ = _reflected(arithmetic.mul)
    __rtruediv__ = _reflected(arithmetic.div)
    __rfloordiv__ = _reflected(arithmetic.floor_divide)
    __rmod__ = _reflected(arithmetic.remainder)
    __rpow__ = _reflected(arithmetic.pow)
    __rmatmul__ = _reflected(matrices.matmul)
    maximum = arithmetic.maximum
    minimum = arithmetic.minimum
    clamp = arithmetic.clamp
    mm = matrices.mm
    mv = matrices.mv
    bmm = matrices.bmm
    dot = matrices.dot
    outer = matrices.outer

    # Element by element

    abs = __abs__ = elementwise.abs
    cos = elementwise.cos
    erf = elementwise.erf
    exp = elementwise.exp
    floor = elementwise.floor
    log = elementwise.log
    log1p = elementwise.log1p
    reciprocal = elementwise.reciprocal
    relu = elementwise.relu
    sigmoid = elementwise.sigmoid
    sign = elementwise.sign
    sin = elementwise.sin
    sqrt = elementwise.sqrt
    square = elementwise.square
    tanh = elementwise.tanh

    # Comparisons and masks

    eq = comparison.eq
    ne = comparison.ne
    lt = __lt__ = comparison.lt
    le = __le__ = comparison.le
    gt = __gt__ = comparison.gt
    ge = __ge__ = comparison.ge
    bitwise_and = __and__ = __rand__ = comparison.bitwise_and
    bitwise_or = __or__ = __ror__ = comparison.bitwise_or
    bitwise_xor = __xor__ = __rxor__ = comparison.bitwise_xor
    bitwise_not = __invert__ = comparison.bitwise_not
    allclose = comparison.allclose
    equal = comparison.equal
    isclose = comparison.isclose
    isfinite = comparison.isfinite
    isinf = comparison.isinf
    isnan = comparison.isnan
    masked_fill = comparison.masked_fill
    nonzero = comparison.nonzero

    def __eq__(self, other: Any) -> Tensor:  # type: ignore[override]
        return self.eq(other) if isinstance(other, _COMPARABLE) else NotImplemented  # type: ignore[arg-type]

    def __ne__(self, other: Any) -> Tensor:  # type: ignore[override]
        return self.ne(other) if isinstance(other, _COMPARABLE) else NotImplemented  # type: ignore[arg-type]

    __hash__ = object.__hash__

    # Along dimensions

    all = reductions.all
    amax = reductions.amax
    amin = reductions.amin
    any = reductions.any
    argmax = reductions.argmax
    argmin = reductions.argmin
    cumsum = reductions.cumsum
    log_softmax = reductions.log_softmax
    logsumexp = reductions.logsumexp
    max = reductions.max
    mean = reductions.mean
    min = reductions.min
    prod = reductions.prod
    softmax = reductions.softmax
    std = reductions.std
    sum = reductions.sum
    var = reductions.var

    # Shapes and pieces

    clone = reshaping.clone
    contiguous = reshaping.contiguous
    expand = reshaping.expand
    expand_as = reshaping.expand_as
    flatten = reshaping.flatten
    flip = reshaping.flip
    is_contiguous = reshaping.is_contiguous
    movedim = reshaping.movedim
    permute = reshaping.permute
    repeat = reshaping.repeat
    reshape = reshaping.reshape
    reshape_as = reshaping.reshape_as
    squeeze = reshaping.squeeze
    t = reshaping.t
    transpose = reshaping.transpose
    unflatten = reshaping.unflatten
    unsqueeze = reshaping.unsqueeze
    view = reshaping.view
    view_as = reshaping.view_as
    chunk = joining.chunk
    split = joining.split_method
    unbind = joining.unbind
    __getitem__ = indexing.getitem
    gather = indexing.gather
    index_select = indexing.index_select

    @property
    def T(self) -> Tensor:
        """The transpose: a view with the dimensions in reverse order."""
        return self.permute(*reversed(range(self.ndim)))

    @property
    def mT(self) -> Tensor:
        """A view with the last two dimensions swapped."""
        return self.transpose(-2, -1)

    # In place

    __setitem__ = inplace.setitem
    copy_ = inplace.copy_
    fill_ = inplace.fill_
    zero_ = inplace.zero_
    normal_ = sampling.normal_
    uniform_ = sampling.uniform_
    add_ = __iadd__ = in_place(arithmetic.add)
    sub_ = __isub__ = in_place(arithmetic.sub)
    mul_ = __imul__ = in_place(arithmetic.mul)
    div_ = __itruediv__ = in_place(arithmetic.div)
    floor_divide_ = __ifloordiv__ = in_place(arithmetic.floor_divide)
    remainder_ = __imod__ = in_place(arithmetic.remainder)
    pow_ = __ipow__ = in_place(arithmetic.pow)
    bitwise_and_ = __iand__ = in_place(comparison.bitwise_and)
    bitwise_or_ = __ior__ = in_place(comparison.bitwise_or)
    bitwise_xor_ = __ixor__ = in_place(comparison.bitwise_xor)
    clamp_ = in_place(arithmetic.clamp)
    exp_ = in_place(elementwise.exp)
    masked_fill_ = in_place(comparison.masked_fill)
    neg_ = in_place(arithmetic.neg)
    relu_ = in_place(elementwise.relu)
    sigmoid_ = in_place(elementwise.sigmoid)
    tanh_ = in_place(elementwise.tanh)

    # Other dtypes, NumPy and Python

    to = conversion.to
    type_as = conversion.type_as
    half = conversion.converter(dtypes.float16)
    float = conversion.converter(dtypes.float32)
    double = conversion.converter(dtypes.float64)
    byte = conversion.converter(dtypes.uint8)
    short = conversion.converter(dtypes.int16)
    int = conversion.converter(dtypes.int32)
    long = conversion.converter(dtypes.int64)
    bool = conversion.converter(dtypes.bool)
    new_ones = creation.new_ones
    new_zeros = creation.new_zeros
    item = conversion.item
    numpy = conversion.numpy
    tolist = conversion.tolist
    __repr__ = printing.describe

    def cpu(self) -> Tensor:
        """The tensor itself: it is on the CPU already."""
        return self

    __array_priority__ = 1000  # so that `array * tensor` comes to us, and keeps the graph

    def __array__(self, dtype: Any = None, copy: builtins.bool | None = None) -> Array:
        return np.array(self.numpy(), dtype, copy=copy)

    def __array_wrap__(self, array: Array, *_: Any) -> Tensor:
        return creation.from_numpy(np.asarray(array))

    def __bool__(self) -> builtins.bool:
        if self._array.size != 1:
            raise RuntimeError(
                f"The truth of a tensor with {self._array.size} elements is ambiguous. "
                "Ask for `.any()` or `.all()`."
            )
        return bool(self.item())

    def __float__(self) -> builtins.float:
        return float(self._only_element())

    def __int__(self) -> builtins.int:
        return int(self._only_element())

    def _only_element(self) -> Any:
        if self._array.size != 1:
            raise ValueError(f"A tensor with {self._array.size} elements is not one number.")
        return self.item()

    def __index__(self) -> builtins.int:
        if self._array.size != 1 or self.is_floating_point():
            raise TypeError("Only a tensor of one integer can be used as an index.")
        return int(self.item())

    def __format__(self, spec: str) -> str:
        return format(self.item(), spec) if self.ndim == 0 else object.__format__(self, spec)

    def __pos__(self) -> Tensor:
        return self

    def __len__(self) -> builtins.int:
        if self.ndim == 0:
            raise TypeError("A 0-d tensor has no len(). Its value is `.item()`.")
        return len(self._array)

    def __iter__(self) -> Iterator[Tensor]:
        if self.ndim == 0:
            raise TypeError("A 0-d tensor cannot be iterated over. Its value is `.item()`.")
        return iter(self.unbind(0))

    def __reversed__(self) -> Tensor:
        return self.flip(0)

    def __contains__(self, element: Any) -> builtins.bool:
        return bool(self.eq(element).any())

    def __getstate__(self) -> dict[str, Any]:
        """Copies and pickles hold the numbers and the user's own attributes, and no history."""
        own = {name: value for name, value in vars(self).items() if not hasattr(TensorBase, name)}
        fresh = {"_array": read(self), "_version": Version(), "_requires_grad": self.requires_grad}
        return own | fresh

    def __copy__(self) -> Tensor:
        return wrap(self._array, self._version).requires_grad_(self.requires_grad)

    def __deepcopy__(self, memo: dict[builtins.int, Any]) -> Tensor:
        if not self.is_leaf:
            raise RuntimeError("Only a leaf can be deep-copied. Use `.detach().clone()`.")
        twin = memo[id(self)] = object.__new__(type(self))
        state = self.__getstate__() | {"_array": self._array.view()}  # not shared with an alias
        vars(twin).update(copy.deepcopy(state, memo))
        if type(self) is Tensor:  # as in PyTorch, a copied Parameter starts with no gradient
            twin._grad = copy.deepcopy(self._grad, memo)
        return twin
