"""The Tensor class. Its methods are the functions in `operations`, bound here a line each."""

import builtins
import copy
import warnings
from collections.abc import Callable, Iterator
from typing import Any, overload

import numpy as np

from tinygrad_edu.core.base import Array, TensorBase, Version, read, wrap
from tinygrad_edu.core.messages import errors, missing
from tinygrad_edu.core.node import Node
from tinygrad_edu.core.values import devices, dtypes
from tinygrad_edu.core.values.shapes import Size, as_axis
from tinygrad_edu.operations import gradients, inplace, printing, properties
from tinygrad_edu.operations.algebra import linear_algebra, matrices
from tinygrad_edu.operations.along_dims import (
    counting,
    norms,
    reductions,
    scans,
    softmaxes,
    sorting,
    statistics,
)
from tinygrad_edu.operations.arranging import (
    diagonals,
    indexing,
    joining,
    repeating,
    reshaping,
    resizing,
    scattering,
)
from tinygrad_edu.operations.inplace import in_place
from tinygrad_edu.operations.making import (
    conversion,
    creation,
    random_fills,
    sampling,
    tensor_types,
)
from tinygrad_edu.operations.pointwise import (
    arithmetic,
    comparison,
    elementwise,
    logic,
    masking,
    rounding,
    special,
    trigonometry,
)
from tinygrad_edu.operations.support import ufuncs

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

    def __init__(self, *args: Any, device: devices.Device = None) -> None:
        """The old spellings ``Tensor(data)`` and ``Tensor(*sizes)``, which give floats."""
        given = args[0] if len(args) == 1 and isinstance(args[0], Tensor) else None
        dtype = dtypes.get_default_dtype() if given is None else given.dtype
        vars(self).update(vars(tensor_types.from_data_or_sizes(dtype, args, device)))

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

    @property
    def nbytes(self) -> builtins.int:
        """The bytes that the elements take."""
        return self._array.nbytes

    itemsize = property(properties.element_size)
    device = devices.CPU
    layout = properties.strided
    is_cpu = True
    is_cuda = is_mps = is_sparse = False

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

    ndimension = dim
    numel = nelement = properties.numel
    is_floating_point = properties.is_floating_point
    is_complex = properties.is_complex
    element_size = properties.element_size
    stride = properties.stride
    data_ptr = properties.data_ptr
    untyped_storage = properties.untyped_storage

    # Its place in the graph

    @property
    def grad_fn(self) -> Node | None:
        """The operation that made this tensor, or None for a leaf."""
        return gradients.grad_fn(self)

    @property
    def retains_grad(self) -> builtins.bool:
        """Whether `retain_grad` has been called on this tensor, which is no leaf."""
        return self._node is not None and self._node.retained_by is not None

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
            warnings.warn(errors.not_a_leaf(self._node), stacklevel=2)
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
    addcdiv = arithmetic.addcdiv
    addcmul = arithmetic.addcmul
    clamp = clip = arithmetic.clamp
    clamp_max = arithmetic.clamp_max
    clamp_min = arithmetic.clamp_min
    div = divide = __truediv__ = arithmetic.div
    float_power = arithmetic.float_power
    floor_divide = __floordiv__ = arithmetic.floor_divide
    fmax = arithmetic.fmax
    fmin = arithmetic.fmin
    fmod = arithmetic.fmod
    lerp = arithmetic.lerp
    maximum = arithmetic.maximum
    minimum = arithmetic.minimum
    mul = multiply = __mul__ = arithmetic.mul
    neg = negative = __neg__ = arithmetic.neg
    pow = __pow__ = arithmetic.pow
    remainder = __mod__ = arithmetic.remainder
    sub = subtract = __sub__ = arithmetic.sub
    true_divide = arithmetic.true_divide
    __radd__ = _reflected(arithmetic.add)
    __rsub__ = _reflected(arithmetic.sub)
    __rmul__ = _reflected(arithmetic.mul)
    __rtruediv__ = _reflected(arithmetic.div)
    __rfloordiv__ = _reflected(arithmetic.floor_divide)
    __rmod__ = _reflected(arithmetic.remainder)
    __rpow__ = _reflected(arithmetic.pow)

    # Products and linear algebra

    addmm = matrices.addmm
    addmv = matrices.addmv
    addr = matrices.addr
    baddbmm = matrices.baddbmm
    bmm = matrices.bmm
    cross = matrices.cross
    dot = matrices.dot
    inner = matrices.inner
    kron = matrices.kron
    matmul = __matmul__ = matrices.matmul
    mm = matrices.mm
    mv = matrices.mv
    outer = ger = matrices.outer
    det = linear_algebra.det_of_input
    inverse = linear_algebra.inverse
    logdet = linear_algebra.logdet
    matrix_power = linear_algebra.matrix_power
    pinverse = linear_algebra.pinverse
    slogdet = linear_algebra.slogdet_of_input
    svd = linear_algebra.svd_of_old
    dist = norms.dist
    norm = norms.norm
    renorm = norms.renorm
    __rmatmul__ = _reflected(matrices.matmul)

    # Element by element

    abs = absolute = __abs__ = elementwise.abs
    copysign = elementwise.copysign
    heaviside = elementwise.heaviside
    signbit = elementwise.signbit
    cos = elementwise.cos
    erf = elementwise.erf
    exp = elementwise.exp
    log = elementwise.log
    log1p = elementwise.log1p
    reciprocal = elementwise.reciprocal
    relu = elementwise.relu
    rsqrt = elementwise.rsqrt
    sigmoid = elementwise.sigmoid
    sign = sgn = elementwise.sign
    sin = elementwise.sin
    sqrt = elementwise.sqrt
    square = elementwise.square
    tanh = elementwise.tanh
    ceil = rounding.ceil
    floor = rounding.floor
    frac = rounding.frac
    round = rounding.round
    trunc = fix = rounding.trunc
    acos = arccos = trigonometry.acos
    acosh = arccosh = trigonometry.acosh
    asin = arcsin = trigonometry.asin
    asinh = arcsinh = trigonometry.asinh
    atan = arctan = trigonometry.atan
    atan2 = arctan2 = trigonometry.atan2
    atanh = arctanh = trigonometry.atanh
    cosh = trigonometry.cosh
    deg2rad = trigonometry.deg2rad
    hypot = trigonometry.hypot
    rad2deg = trigonometry.rad2deg
    sinc = trigonometry.sinc
    sinh = trigonometry.sinh
    tan = trigonometry.tan
    digamma = special.digamma
    erfc = special.erfc
    erfinv = special.erfinv
    exp2 = special.exp2
    expm1 = special.expm1
    lgamma = special.lgamma
    log10 = special.log10
    log2 = special.log2
    logaddexp = special.logaddexp
    logit = special.logit
    xlogy = special.xlogy

    # Comparisons and masks

    eq = comparison.eq
    ne = not_equal = comparison.ne
    lt = less = __lt__ = comparison.lt
    le = less_equal = __le__ = comparison.le
    gt = greater = __gt__ = comparison.gt
    ge = greater_equal = __ge__ = comparison.ge
    bitwise_and = __and__ = __rand__ = logic.bitwise_and
    bitwise_or = __or__ = __ror__ = logic.bitwise_or
    bitwise_xor = __xor__ = __rxor__ = logic.bitwise_xor
    bitwise_not = __invert__ = logic.bitwise_not
    bitwise_left_shift = __lshift__ = logic.bitwise_left_shift
    bitwise_right_shift = __rshift__ = logic.bitwise_right_shift
    logical_and = logic.logical_and
    logical_not = logic.logical_not
    logical_or = logic.logical_or
    logical_xor = logic.logical_xor
    allclose = comparison.allclose
    argwhere = masking.argwhere
    equal = comparison.equal
    isclose = comparison.isclose
    isfinite = comparison.isfinite
    isinf = comparison.isinf
    isnan = comparison.isnan
    isneginf = comparison.isneginf
    isposinf = comparison.isposinf
    masked_fill = masking.masked_fill
    masked_select = masking.masked_select
    nan_to_num = masking.nan_to_num
    nonzero = masking.nonzero
    where = masking.where_method
    __rlshift__ = _reflected(logic.bitwise_left_shift)
    __rrshift__ = _reflected(logic.bitwise_right_shift)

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
    cumsum = scans.cumsum
    log_softmax = softmaxes.log_softmax
    logsumexp = softmaxes.logsumexp
    max = reductions.max
    mean = reductions.mean
    min = reductions.min
    prod = reductions.prod
    softmax = softmaxes.softmax
    std = reductions.std
    sum = reductions.sum
    var = reductions.var
    aminmax = statistics.aminmax
    corrcoef = statistics.corrcoef
    cov = statistics.cov
    median = statistics.median
    mode = statistics.mode
    nanmean = statistics.nanmean
    nanmedian = statistics.nanmedian
    nanquantile = statistics.nanquantile
    nansum = statistics.nansum
    quantile = statistics.quantile
    cummax = scans.cummax
    cummin = scans.cummin
    cumprod = scans.cumprod
    diff = scans.diff
    logcumsumexp = scans.logcumsumexp
    argsort = sorting.argsort
    kthvalue = sorting.kthvalue
    sort = sorting.sort
    topk = sorting.topk
    bincount = counting.bincount
    count_nonzero = counting.count_nonzero
    histc = counting.histc
    histogram = counting.histogram
    unique = counting.unique
    unique_consecutive = counting.unique_consecutive

    # Shapes and pieces

    clone = reshaping.clone
    contiguous = reshaping.contiguous
    expand = broadcast_to = reshaping.expand
    expand_as = reshaping.expand_as
    flatten = reshaping.flatten
    flip = reshaping.flip
    is_contiguous = reshaping.is_contiguous
    movedim = moveaxis = reshaping.movedim
    permute = reshaping.permute
    ravel = reshaping.ravel
    repeat = reshaping.repeat
    reshape = reshaping.reshape
    reshape_as = reshaping.reshape_as
    squeeze = reshaping.squeeze
    swapaxes = reshaping.swapaxes
    t = reshaping.t
    transpose = swapdims = reshaping.transpose
    unflatten = reshaping.unflatten
    unfold = reshaping.unfold
    unsqueeze = reshaping.unsqueeze
    view = reshaping.view
    view_as = reshaping.view_as
    fliplr = repeating.fliplr
    flipud = repeating.flipud
    repeat_interleave = repeating.repeat_interleave
    roll = repeating.roll
    rot90 = repeating.rot90
    tile = repeating.tile
    diag = diagonals.diag
    diag_embed = diagonals.diag_embed
    diagflat = diagonals.diagflat
    diagonal = diagonals.diagonal
    trace = diagonals.trace
    tril = diagonals.tril
    triu = diagonals.triu
    chunk = joining.chunk
    hsplit = joining.hsplit
    split = joining.split_method
    tensor_split = joining.tensor_split
    unbind = joining.unbind
    vsplit = joining.vsplit

    @property
    def T(self) -> Tensor:
        """The transpose: a view with the dimensions in reverse order."""
        return self.permute(*reversed(range(self.ndim)))

    @property
    def mT(self) -> Tensor:
        """A view with the last two dimensions swapped."""
        return self.transpose(-2, -1)

    # Picking and placing

    __getitem__ = indexing.getitem
    gather = indexing.gather
    index_select = indexing.index_select
    narrow = indexing.narrow
    select = indexing.select
    take = indexing.take
    take_along_dim = indexing.take_along_dim
    index_add = scattering.index_add
    index_copy = scattering.index_copy
    index_fill = scattering.index_fill
    index_put = scattering.index_put
    masked_scatter = scattering.masked_scatter
    scatter = scattering.scatter
    scatter_add = scattering.scatter_add
    scatter_reduce = scattering.scatter_reduce

    # Random draws

    bernoulli = sampling.bernoulli
    multinomial = sampling.multinomial
    bernoulli_ = random_fills.bernoulli_
    cauchy_ = random_fills.cauchy_
    exponential_ = random_fills.exponential_
    geometric_ = random_fills.geometric_
    normal_ = random_fills.normal_
    random_ = random_fills.random_
    uniform_ = random_fills.uniform_

    # In place

    __setitem__ = inplace.setitem
    copy_ = inplace.copy_
    fill_ = inplace.fill_
    zero_ = inplace.zero_
    fill_diagonal_ = diagonals.fill_diagonal_
    apply_ = inplace.apply_
    resize_ = resizing.resize_
    resize_as_ = resizing.reshapes_in_place(resizing.resize_as)
    squeeze_ = resizing.reshapes_in_place(reshaping.squeeze)
    swapaxes_ = resizing.reshapes_in_place(reshaping.swapaxes)
    t_ = resizing.reshapes_in_place(reshaping.t)
    transpose_ = swapdims_ = resizing.reshapes_in_place(reshaping.transpose)
    unsqueeze_ = resizing.reshapes_in_place(reshaping.unsqueeze)
    add_ = __iadd__ = in_place(arithmetic.add)
    addcdiv_ = in_place(arithmetic.addcdiv)
    addcmul_ = in_place(arithmetic.addcmul)
    clamp_ = clip_ = in_place(arithmetic.clamp)
    clamp_max_ = in_place(arithmetic.clamp_max)
    clamp_min_ = in_place(arithmetic.clamp_min)
    div_ = divide_ = __itruediv__ = in_place(arithmetic.div)
    floor_divide_ = __ifloordiv__ = in_place(arithmetic.floor_divide)
    fmod_ = in_place(arithmetic.fmod)
    lerp_ = in_place(arithmetic.lerp)
    mul_ = multiply_ = __imul__ = in_place(arithmetic.mul)
    neg_ = negative_ = in_place(arithmetic.neg)
    pow_ = __ipow__ = in_place(arithmetic.pow)
    remainder_ = __imod__ = in_place(arithmetic.remainder)
    sub_ = subtract_ = __isub__ = in_place(arithmetic.sub)
    true_divide_ = in_place(arithmetic.true_divide)
    addmm_ = in_place(matrices.addmm)
    addmv_ = in_place(matrices.addmv)
    addr_ = in_place(matrices.addr)
    baddbmm_ = in_place(matrices.baddbmm)
    renorm_ = in_place(norms.renorm)
    abs_ = absolute_ = in_place(elementwise.abs)
    copysign_ = in_place(elementwise.copysign)
    heaviside_ = in_place(elementwise.heaviside)
    cos_ = in_place(elementwise.cos)
    erf_ = in_place(elementwise.erf)
    exp_ = in_place(elementwise.exp)
    log_ = in_place(elementwise.log)
    log1p_ = in_place(elementwise.log1p)
    reciprocal_ = in_place(elementwise.reciprocal)
    relu_ = in_place(elementwise.relu)
    rsqrt_ = in_place(elementwise.rsqrt)
    sigmoid_ = in_place(elementwise.sigmoid)
    sign_ = sgn_ = in_place(elementwise.sign)
    sin_ = in_place(elementwise.sin)
    sqrt_ = in_place(elementwise.sqrt)
    square_ = in_place(elementwise.square)
    tanh_ = in_place(elementwise.tanh)
    ceil_ = in_place(rounding.ceil)
    floor_ = in_place(rounding.floor)
    frac_ = in_place(rounding.frac)
    round_ = in_place(rounding.round)
    trunc_ = fix_ = in_place(rounding.trunc)
    acos_ = arccos_ = in_place(trigonometry.acos)
    acosh_ = arccosh_ = in_place(trigonometry.acosh)
    asin_ = arcsin_ = in_place(trigonometry.asin)
    asinh_ = arcsinh_ = in_place(trigonometry.asinh)
    atan_ = arctan_ = in_place(trigonometry.atan)
    atan2_ = arctan2_ = in_place(trigonometry.atan2)
    atanh_ = arctanh_ = in_place(trigonometry.atanh)
    cosh_ = in_place(trigonometry.cosh)
    deg2rad_ = in_place(trigonometry.deg2rad)
    hypot_ = in_place(trigonometry.hypot)
    rad2deg_ = in_place(trigonometry.rad2deg)
    sinc_ = in_place(trigonometry.sinc)
    sinh_ = in_place(trigonometry.sinh)
    tan_ = in_place(trigonometry.tan)
    digamma_ = in_place(special.digamma)
    erfc_ = in_place(special.erfc)
    erfinv_ = in_place(special.erfinv)
    exp2_ = in_place(special.exp2)
    expm1_ = in_place(special.expm1)
    lgamma_ = in_place(special.lgamma)
    log10_ = in_place(special.log10)
    log2_ = in_place(special.log2)
    logit_ = in_place(special.logit)
    xlogy_ = in_place(special.xlogy)
    eq_ = in_place(comparison.eq)
    ne_ = not_equal_ = in_place(comparison.ne)
    lt_ = less_ = in_place(comparison.lt)
    le_ = less_equal_ = in_place(comparison.le)
    gt_ = greater_ = in_place(comparison.gt)
    ge_ = greater_equal_ = in_place(comparison.ge)
    bitwise_and_ = __iand__ = in_place(logic.bitwise_and)
    bitwise_or_ = __ior__ = in_place(logic.bitwise_or)
    bitwise_xor_ = __ixor__ = in_place(logic.bitwise_xor)
    bitwise_not_ = in_place(logic.bitwise_not)
    bitwise_left_shift_ = __ilshift__ = in_place(logic.bitwise_left_shift)
    bitwise_right_shift_ = __irshift__ = in_place(logic.bitwise_right_shift)
    logical_and_ = in_place(logic.logical_and)
    logical_not_ = in_place(logic.logical_not)
    logical_or_ = in_place(logic.logical_or)
    logical_xor_ = in_place(logic.logical_xor)
    masked_fill_ = in_place(masking.masked_fill)
    nan_to_num_ = in_place(masking.nan_to_num)
    cumsum_ = in_place(scans.cumsum)
    cumprod_ = in_place(scans.cumprod)
    tril_ = in_place(diagonals.tril)
    triu_ = in_place(diagonals.triu)
    index_add_ = in_place(scattering.index_add)
    index_copy_ = in_place(scattering.index_copy)
    index_fill_ = in_place(scattering.index_fill)
    index_put_ = in_place(scattering.index_put)
    masked_scatter_ = in_place(scattering.masked_scatter)
    scatter_ = in_place(scattering.scatter)
    scatter_add_ = in_place(scattering.scatter_add)
    scatter_reduce_ = in_place(scattering.scatter_reduce)

    # Other dtypes, NumPy and Python

    to = conversion.to
    cuda = pin_memory = conversion.cuda  # memory is pinned for a GPU
    get_device = properties.get_device
    type = tensor_types.type
    type_as = conversion.type_as
    half = conversion.converter(dtypes.float16)
    bfloat16 = missing.refusing("bfloat16")
    float = conversion.converter(dtypes.float32)
    double = conversion.converter(dtypes.float64)
    byte = conversion.converter(dtypes.uint8)
    char = conversion.converter(dtypes.int8)
    short = conversion.converter(dtypes.int16)
    int = conversion.converter(dtypes.int32)
    long = conversion.converter(dtypes.int64)
    bool = conversion.converter(dtypes.bool)
    new = tensor_types.new
    new_empty = creation.new_empty
    new_full = creation.new_full
    new_ones = creation.new_ones
    new_tensor = creation.new_tensor
    new_zeros = creation.new_zeros
    item = conversion.item
    numpy = conversion.numpy
    tolist = conversion.tolist
    __repr__ = printing.describe

    def cpu(self) -> Tensor:
        """The tensor itself: it is on the CPU already."""
        return self

    __array_ufunc__ = ufuncs.run_ufunc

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
