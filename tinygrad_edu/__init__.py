"""A small deep learning framework: write models as in PyTorch, and see how they are trained."""

import typing as _typing
from math import e, inf, nan, pi

from tinygrad_edu import autograd, linalg, nn, optim, random
from tinygrad_edu._tensor import Tensor
from tinygrad_edu.compat.forwarding import forward_imports as _forward_imports
from tinygrad_edu.compat.stubs.settings import (
    are_deterministic_algorithms_enabled,
    get_default_device,
    get_float32_matmul_precision,
    get_num_threads,
    set_default_device,
    set_float32_matmul_precision,
    set_num_threads,
    use_deterministic_algorithms,
)
from tinygrad_edu.core.messages.missing import no_such_name as _no_such_name
from tinygrad_edu.core.recording.grad_mode import (
    enable_grad,
    inference_mode,
    is_grad_enabled,
    no_grad,
    set_grad_enabled,
)
from tinygrad_edu.core.values.devices import device
from tinygrad_edu.core.values.dtypes import (
    bool,
    dtype,
    float16,
    float32,
    float64,
    get_default_dtype,
    int8,
    int16,
    int32,
    int64,
    set_default_dtype,
    uint8,
)
from tinygrad_edu.core.values.dtypes import float16 as half
from tinygrad_edu.core.values.dtypes import float32 as float
from tinygrad_edu.core.values.dtypes import float64 as double
from tinygrad_edu.core.values.dtypes import int16 as short
from tinygrad_edu.core.values.dtypes import int32 as int
from tinygrad_edu.core.values.dtypes import int64 as long
from tinygrad_edu.core.values.generator import Generator, default_generator
from tinygrad_edu.core.values.shapes import Size
from tinygrad_edu.mistakes import MistakeWarning, check_mistakes
from tinygrad_edu.nn.functional import conv1d, conv2d, cosine_similarity, pairwise_distance
from tinygrad_edu.operations.algebra.einsum import einsum
from tinygrad_edu.operations.algebra.linear_algebra import det_of_input as det
from tinygrad_edu.operations.algebra.linear_algebra import inverse, logdet, matrix_power, pinverse
from tinygrad_edu.operations.algebra.linear_algebra import slogdet_of_input as slogdet
from tinygrad_edu.operations.algebra.linear_algebra import svd_of_old as svd
from tinygrad_edu.operations.algebra.matrices import (
    addmm,
    addmv,
    addr,
    baddbmm,
    bmm,
    cross,
    dot,
    inner,
    kron,
    matmul,
    mm,
    mv,
    outer,
    tensordot,
)
from tinygrad_edu.operations.algebra.matrices import outer as ger
from tinygrad_edu.operations.along_dims.counting import (
    bincount,
    count_nonzero,
    histc,
    histogram,
    unique,
    unique_consecutive,
)
from tinygrad_edu.operations.along_dims.norms import cdist, dist, norm, renorm
from tinygrad_edu.operations.along_dims.reductions import (
    all,
    amax,
    amin,
    any,
    argmax,
    argmin,
    max,
    mean,
    min,
    prod,
    std,
    sum,
    var,
)
from tinygrad_edu.operations.along_dims.scans import (
    cummax,
    cummin,
    cumprod,
    cumsum,
    diff,
    logcumsumexp,
    trapezoid,
)
from tinygrad_edu.operations.along_dims.scans import trapezoid as trapz
from tinygrad_edu.operations.along_dims.softmaxes import log_softmax, logsumexp, softmax
from tinygrad_edu.operations.along_dims.sorting import (
    argsort,
    bucketize,
    isin,
    kthvalue,
    searchsorted,
    sort,
    topk,
)
from tinygrad_edu.operations.along_dims.statistics import (
    aminmax,
    corrcoef,
    cov,
    median,
    mode,
    nanmean,
    nanmedian,
    nanquantile,
    nansum,
    quantile,
    std_mean,
    var_mean,
)
from tinygrad_edu.operations.arranging.diagonals import (
    block_diag,
    diag,
    diag_embed,
    diagflat,
    diagonal,
    trace,
    tril,
    tril_indices,
    triu,
    triu_indices,
)
from tinygrad_edu.operations.arranging.indexing import (
    gather,
    index_select,
    narrow,
    select,
    take,
    take_along_dim,
)
from tinygrad_edu.operations.arranging.joining import (
    cat,
    chunk,
    column_stack,
    dstack,
    hsplit,
    hstack,
    split,
    stack,
    tensor_split,
    unbind,
    vsplit,
    vstack,
)
from tinygrad_edu.operations.arranging.joining import cat as concat
from tinygrad_edu.operations.arranging.joining import cat as concatenate
from tinygrad_edu.operations.arranging.joining import vstack as row_stack
from tinygrad_edu.operations.arranging.repeating import (
    cartesian_prod,
    combinations,
    fliplr,
    flipud,
    meshgrid,
    repeat_interleave,
    roll,
    rot90,
    tile,
)
from tinygrad_edu.operations.arranging.reshaping import (
    atleast_1d,
    atleast_2d,
    atleast_3d,
    broadcast_shapes,
    broadcast_tensors,
    clone,
    flatten,
    flip,
    movedim,
    permute,
    ravel,
    reshape,
    squeeze,
    swapaxes,
    t,
    transpose,
    unflatten,
    unsqueeze,
)
from tinygrad_edu.operations.arranging.reshaping import expand as broadcast_to
from tinygrad_edu.operations.arranging.reshaping import movedim as moveaxis
from tinygrad_edu.operations.arranging.reshaping import transpose as swapdims
from tinygrad_edu.operations.arranging.scattering import (
    index_add,
    index_copy,
    index_fill,
    index_put,
    masked_scatter,
    scatter,
    scatter_add,
    scatter_reduce,
)
from tinygrad_edu.operations.making.conversion import detach
from tinygrad_edu.operations.making.creation import (
    arange,
    as_tensor,
    empty,
    empty_like,
    eye,
    from_numpy,
    full,
    full_like,
    linspace,
    logspace,
    ones,
    ones_like,
    tensor,
    zeros,
    zeros_like,
)
from tinygrad_edu.operations.making.creation import closed_range as range
from tinygrad_edu.operations.making.sampling import (
    bernoulli,
    multinomial,
    normal,
    rand,
    rand_like,
    randint,
    randint_like,
    randn,
    randn_like,
    randperm,
)
from tinygrad_edu.operations.making.tensor_types import (
    BoolTensor,
    ByteTensor,
    CharTensor,
    DoubleTensor,
    FloatTensor,
    HalfTensor,
    IntTensor,
    LongTensor,
    ShortTensor,
    set_default_tensor_type,
)
from tinygrad_edu.operations.pointwise.arithmetic import (
    add,
    addcdiv,
    addcmul,
    clamp,
    clamp_max,
    clamp_min,
    div,
    float_power,
    floor_divide,
    fmax,
    fmin,
    fmod,
    lerp,
    maximum,
    minimum,
    mul,
    neg,
    pow,
    remainder,
    sub,
    true_divide,
)
from tinygrad_edu.operations.pointwise.arithmetic import clamp as clip
from tinygrad_edu.operations.pointwise.arithmetic import div as divide
from tinygrad_edu.operations.pointwise.arithmetic import mul as multiply
from tinygrad_edu.operations.pointwise.arithmetic import neg as negative
from tinygrad_edu.operations.pointwise.arithmetic import sub as subtract
from tinygrad_edu.operations.pointwise.comparison import (
    allclose,
    eq,
    equal,
    ge,
    gt,
    isclose,
    isfinite,
    isinf,
    isnan,
    isneginf,
    isposinf,
    le,
    lt,
    ne,
)
from tinygrad_edu.operations.pointwise.comparison import ge as greater_equal
from tinygrad_edu.operations.pointwise.comparison import gt as greater
from tinygrad_edu.operations.pointwise.comparison import le as less_equal
from tinygrad_edu.operations.pointwise.comparison import lt as less
from tinygrad_edu.operations.pointwise.comparison import ne as not_equal
from tinygrad_edu.operations.pointwise.elementwise import (
    abs,
    copysign,
    cos,
    erf,
    exp,
    heaviside,
    log,
    log1p,
    reciprocal,
    relu,
    rsqrt,
    sigmoid,
    sign,
    signbit,
    sin,
    sqrt,
    square,
    tanh,
)
from tinygrad_edu.operations.pointwise.elementwise import abs as absolute
from tinygrad_edu.operations.pointwise.elementwise import sign as sgn
from tinygrad_edu.operations.pointwise.logic import (
    bitwise_and,
    bitwise_left_shift,
    bitwise_not,
    bitwise_or,
    bitwise_right_shift,
    bitwise_xor,
    logical_and,
    logical_not,
    logical_or,
    logical_xor,
)
from tinygrad_edu.operations.pointwise.masking import (
    argwhere,
    masked_fill,
    masked_select,
    nan_to_num,
    nonzero,
    where,
)
from tinygrad_edu.operations.pointwise.rounding import ceil, floor, frac, round, trunc
from tinygrad_edu.operations.pointwise.rounding import trunc as fix
from tinygrad_edu.operations.pointwise.special import (
    digamma,
    erfc,
    erfinv,
    exp2,
    expm1,
    lgamma,
    log2,
    log10,
    logaddexp,
    logit,
    xlogy,
)
from tinygrad_edu.operations.pointwise.trigonometry import (
    acos,
    acosh,
    asin,
    asinh,
    atan,
    atan2,
    atanh,
    cosh,
    deg2rad,
    hypot,
    rad2deg,
    sinc,
    sinh,
    tan,
)
from tinygrad_edu.operations.pointwise.trigonometry import acos as arccos
from tinygrad_edu.operations.pointwise.trigonometry import acosh as arccosh
from tinygrad_edu.operations.pointwise.trigonometry import asin as arcsin
from tinygrad_edu.operations.pointwise.trigonometry import asinh as arcsinh
from tinygrad_edu.operations.pointwise.trigonometry import atan as arctan
from tinygrad_edu.operations.pointwise.trigonometry import atan2 as arctan2
from tinygrad_edu.operations.pointwise.trigonometry import atanh as arctanh
from tinygrad_edu.operations.printing import set_printoptions
from tinygrad_edu.operations.properties import (
    contiguous_format,
    is_complex,
    is_floating_point,
    is_tensor,
    layout,
    memory_format,
    numel,
    preserve_format,
    strided,
)
from tinygrad_edu.operations.support.function_form import function_forms as _function_forms
from tinygrad_edu.operations.type_info import finfo, iinfo, promote_types, result_type
from tinygrad_edu.random import get_rng_state, initial_seed, manual_seed, seed, set_rng_state

__version__ = "0.1.0"

newaxis = None

# Written out, since editors and type checkers read this list without running the file.
__all__ = [
    "BoolTensor", "ByteTensor", "CharTensor", "DoubleTensor", "FloatTensor", "Generator",
    "HalfTensor", "IntTensor", "LongTensor", "MistakeWarning", "ShortTensor", "Size", "Tensor",
    "abs", "absolute", "acos", "acosh", "add", "addcdiv", "addcmul", "addmm", "addmv", "addr",
    "all", "allclose", "amax", "amin", "aminmax", "any", "arange", "arccos", "arccosh", "arcsin",
    "arcsinh", "arctan", "arctan2", "arctanh", "are_deterministic_algorithms_enabled", "argmax",
    "argmin", "argsort", "argwhere", "as_tensor", "asin", "asinh", "atan", "atan2", "atanh",
    "atleast_1d", "atleast_2d", "atleast_3d", "autograd", "baddbmm", "bernoulli", "bincount",
    "bitwise_and", "bitwise_left_shift", "bitwise_not", "bitwise_or", "bitwise_right_shift",
    "bitwise_xor", "block_diag", "bmm", "bool", "broadcast_shapes", "broadcast_tensors",
    "broadcast_to", "bucketize", "cartesian_prod", "cat", "cdist", "ceil", "check_mistakes",
    "chunk", "clamp", "clamp_max", "clamp_min", "clip", "clone", "column_stack", "combinations",
    "concat", "concatenate", "contiguous_format", "conv1d", "conv2d", "copysign", "corrcoef", "cos",
    "cosh", "cosine_similarity", "count_nonzero", "cov", "cross", "cummax", "cummin", "cumprod",
    "cumsum", "default_generator", "deg2rad", "det", "detach", "device", "diag", "diag_embed",
    "diagflat", "diagonal", "diff", "digamma", "dist", "div", "divide", "dot", "double", "dstack",
    "dtype", "e", "einsum", "empty", "empty_like", "enable_grad", "eq", "equal", "erf", "erfc",
    "erfinv", "exp", "exp2", "expm1", "eye", "finfo", "fix", "flatten", "flip", "fliplr", "flipud",
    "float", "float16", "float32", "float64", "float_power", "floor", "floor_divide", "fmax",
    "fmin", "fmod", "frac", "from_numpy", "full", "full_like", "gather", "ge", "ger",
    "get_default_device", "get_default_dtype", "get_float32_matmul_precision", "get_num_threads",
    "get_rng_state", "greater", "greater_equal", "gt", "half", "heaviside", "histc", "histogram",
    "hsplit", "hstack", "hypot", "iinfo", "index_add", "index_copy", "index_fill", "index_put",
    "index_select", "inf", "inference_mode", "initial_seed", "inner", "int", "int8", "int16",
    "int32", "int64", "inverse", "is_complex", "is_floating_point", "is_grad_enabled", "is_tensor",
    "isclose", "isfinite", "isin", "isinf", "isnan", "isneginf", "isposinf", "kron", "kthvalue",
    "layout", "le", "lerp", "less", "less_equal", "lgamma", "linalg", "linspace", "log", "log1p",
    "log2", "log10", "log_softmax", "logaddexp", "logcumsumexp", "logdet", "logical_and",
    "logical_not", "logical_or", "logical_xor", "logit", "logspace", "logsumexp", "long", "lt",
    "manual_seed", "masked_fill", "masked_scatter", "masked_select", "matmul", "matrix_power",
    "max", "maximum", "mean", "median", "memory_format", "meshgrid", "min", "minimum", "mm", "mode",
    "moveaxis", "movedim", "mul", "multinomial", "multiply", "mv", "nan", "nan_to_num", "nanmean",
    "nanmedian", "nanquantile", "nansum", "narrow", "ne", "neg", "negative", "newaxis", "nn",
    "no_grad", "nonzero", "norm", "normal", "not_equal", "numel", "ones", "ones_like", "optim",
    "outer", "pairwise_distance", "permute", "pi", "pinverse", "pow", "preserve_format", "prod",
    "promote_types", "quantile", "rad2deg", "rand", "rand_like", "randint", "randint_like", "randn",
    "randn_like", "random", "randperm", "range", "ravel", "reciprocal", "relu", "remainder",
    "renorm", "repeat_interleave", "reshape", "result_type", "roll", "rot90", "round", "row_stack",
    "rsqrt", "scatter", "scatter_add", "scatter_reduce", "searchsorted", "seed", "select",
    "set_default_device", "set_default_dtype", "set_default_tensor_type",
    "set_float32_matmul_precision", "set_grad_enabled", "set_num_threads", "set_printoptions",
    "set_rng_state", "sgn", "short", "sigmoid", "sign", "signbit", "sin", "sinc", "sinh", "slogdet",
    "softmax", "sort", "split", "sqrt", "square", "squeeze", "stack", "std", "std_mean", "strided",
    "sub", "subtract", "sum", "svd", "swapaxes", "swapdims", "t", "take", "take_along_dim", "tan",
    "tanh", "tensor", "tensor_split", "tensordot", "tile", "topk", "trace", "transpose",
    "trapezoid", "trapz", "tril", "tril_indices", "triu", "triu_indices", "true_divide", "trunc",
    "uint8", "unbind", "unflatten", "unique", "unique_consecutive", "unsqueeze",
    "use_deterministic_algorithms", "utils", "var", "var_mean", "vsplit", "vstack", "where",
    "xlogy", "zeros", "zeros_like",
]  # fmt: skip

globals().update(_function_forms(globals()))
_forward_imports()

# These load on first use, so that `import tinygrad_edu` stays quick.
_LAZY_NAMES = {
    "Backprop": "explain.step.stepper",
    "GradScaler": "compat.stubs.amp",
    "Trainer": "training",
    "alias_torch": "compat.alias",
    "autocast": "compat.stubs.amp",
    "bfloat16": "compat.stubs.amp",
    "cholesky": "compat.stubs.removed",
    "diagnose": "mistakes.diagnosis",
    "draw": "explain.draw.drawing",
    "is_autocast_enabled": "compat.stubs.amp",
    "load": "serialization",
    "poisson": "distributions.counts",
    "qr": "compat.stubs.removed",
    "save": "serialization",
    "symeig": "compat.stubs.removed",
}
_LAZY_MODULES = [
    "_C", "accelerator", "amp", "backends", "cuda", "datasets", "distributed", "distributions",
    "exercises", "experiments", "hub", "jit", "metrics", "models", "mps", "special", "testing",
    "torch_version", "training", "utils", "version", "xpu",
]  # fmt: skip

if _typing.TYPE_CHECKING:
    from tinygrad_edu import datasets as datasets
    from tinygrad_edu import distributions as distributions
    from tinygrad_edu import exercises as exercises
    from tinygrad_edu import experiments as experiments
    from tinygrad_edu import metrics as metrics
    from tinygrad_edu import models as models
    from tinygrad_edu import training as training
    from tinygrad_edu import utils as utils
    from tinygrad_edu.compat import hub as hub
    from tinygrad_edu.compat import testing as testing
    from tinygrad_edu.compat.alias import alias_torch as alias_torch
    from tinygrad_edu.compat.stubs import accelerator as accelerator
    from tinygrad_edu.compat.stubs import amp as amp
    from tinygrad_edu.compat.stubs import backends as backends
    from tinygrad_edu.compat.stubs import cuda as cuda
    from tinygrad_edu.compat.stubs.amp import autocast as autocast
    from tinygrad_edu.explain.draw.drawing import draw as draw
    from tinygrad_edu.explain.step.stepper import Backprop as Backprop
    from tinygrad_edu.mistakes.diagnosis import diagnose as diagnose
    from tinygrad_edu.serialization import load as load
    from tinygrad_edu.serialization import save as save
    from tinygrad_edu.training import Trainer as Trainer
else:

    def __getattr__(name):
        from tinygrad_edu.core.observers.interrupts import import_whole

        if name in _LAZY_MODULES:
            return import_whole(f"{__name__}.{name}")
        if name in _LAZY_NAMES:
            return getattr(import_whole(f"{__name__}.{_LAZY_NAMES[name]}"), name)
        raise _no_such_name(__name__, name, __dir__())

    def __dir__():
        return sorted({*globals(), *_LAZY_NAMES, *_LAZY_MODULES})
