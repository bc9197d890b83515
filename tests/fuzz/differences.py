"""The differences from PyTorch that a program may show. Each is a topic of docs/coverage.md.

`run` is the `Comparison` under way. None of these lets a finite gradient of ours differ from
PyTorch's where there is a derivative and PyTorch has it right.
"""

import re
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from tests.fuzz.programs import array_of, is_write, made_by, variables_in

LENIENT = "Inputs that PyTorch refuses"
STRICT = "Inputs that only PyTorch takes"
ERROR_TYPE = "The type of an exception"
ODD_DTYPES = "Odd dtypes"
OVERWRITTEN = "A write to a value that backward may need"
OVERLAP = "A write whose source overlaps its target"
NO_GRAD_VIEW = "A view taken under `no_grad` of a tensor that requires grad"
LAYOUT = "Memory layout"
ZERO_SLOPE = "A slope of 0 everywhere"
NO_DERIVATIVE = "Where there is no derivative"
INFINITIES = "Infinite operands"
THEIR_GRADIENT = "Gradients that PyTorch gets wrong"
TIES = "Tied values in `topk`, `kthvalue`, `median` and `mode`"
TOPICS = [text for name, text in list(vars().items()) if name.isupper()]

LOST = "modified by an inplace operation"
NO_ERROR, AN_ERROR = "^None$", "^(?!None$)"


class Known(NamedTuple):
    """A disagreement is this one if each pattern is found in that part of it, and `when` holds."""

    topic: str
    what: str
    line: str = ""
    ours: str = ""
    theirs: str = ""
    when: Callable = lambda run: True


def has_empty_operand(run):
    return any(not x.size for x in run.given)


def has_bare_operand(run):
    return any(not x.size or not x.ndim for x in run.given)


def has_infinite_operand(run):
    return any(np.isinf(x).any() for x in run.given)


def has_scattered_operand(run):
    names = [name for name in variables_in(run.line) if name != made_by(run.line)]
    return not all(side[name].is_contiguous() for side in run.sides for name in names)


def has_unsigned_operand(run):
    return any(x.dtype == np.uint8 for x in run.given)


def is_root_of_an_edge(run):
    """A power of ±0.5 may be taken as a square root, which differs at -0.0 and -inf."""
    base = run.given[0]
    is_root = "0.5" in run.line or (np.abs(run.given[-1]) == 0.5).any()
    return is_root and (np.signbit(base) & ((base == 0) | np.isinf(base))).any()


def overlaps_its_target(run):
    target, *sources = (array_of(run.theirs[name]) for name in variables_in(run.line))
    if "masked_scatter_" not in run.line:  # the others read each element before they write it
        sources = [x for x in sources if x.__array_interface__ != target.__array_interface__]
    return is_write(run.line) and any(np.shares_memory(target, x) for x in sources)


def asks_about_a_written_view(run):
    """As in PyTorch, a write makes a view's views start again from the base."""
    asked = run.ours[variables_in(run.line)[2]]
    return asked._view is not None and any(map(is_write, run.lines))


def saves_other_values(run):
    """These save an input where PyTorch's save their result, or a copy."""
    names = "l1_loss|erfinv|exp2|float_power|kron|tensordot|inner|reciprocal"
    if run.has_gradient_line:
        names += "|cross_entropy"
    if re.search("matmul| @ |F.linear", run.program):
        names += "|\\[\\[\\[|unsqueeze|None|stack"  # a batch, which PyTorch may copy
    return re.search(
        rf"{names}|inverse|\.tan\(|matrix_power|= [^v]+ / v|tensor\((True|False)", run.program
    )


def other_gives_zeros(run):
    (made,) = (side[made_by(run.line)] for side in run.sides if made_by(run.line) in side)
    return not np.nan_to_num(array_of(made)).any()


PYTORCHS_REFUSALS = [
    "not implemented for '",
    "derivative for .* is not implemented",
    "is a view and .* modified inplace",
    "A view was created in no_grad mode",
    "Boolean alpha|[Bb]ool.* not supported|does not support bool|received a bool input",
    "value cannot be converted to type|Integer division with addcdiv|Unsupported input type",
    "more than one element of the written-to tensor",
    "INTERNAL ASSERT",
]
FAILURES_OF_PYTORCHS_BACKWARD = "be cast|broadcast shape|a bool|cannot reshape tensor of 0"

KNOWN = [
    Known(LENIENT, "error", theirs="|".join(PYTORCHS_REFUSALS)),
    Known(LENIENT, "error", "backward|autograd", NO_ERROR, FAILURES_OF_PYTORCHS_BACKWARD),
    Known(LENIENT, "error", r"(squeeze|\bt|transpose)_\(", NO_ERROR, "view of a leaf"),
    Known(LENIENT, "error", "index_put", NO_ERROR, "too many indices for tensor of dimension 0"),
    Known(LENIENT, "error", "", NO_ERROR, "shape of the mask|be cast", has_empty_operand),
    Known(STRICT, "error", r"logical_\w+_\(", "leaf Variable", NO_ERROR),
    Known(STRICT, "error", "take_along_dim", "out of range", NO_ERROR),
    Known(STRICT, "error", "no_grad", "cannot change the shape", NO_ERROR),
    Known(STRICT, "error", "", "More than one element of the written-to", NO_ERROR),
    Known(
        STRICT, "error", "", "ZeroDivision|needs floats|out of|float", NO_ERROR, has_empty_operand
    ),
    Known(ERROR_TYPE, "error", "", AN_ERROR, "leaf Variable"),
    Known(ERROR_TYPE, "error", "", "leaf Variable", "out of bounds|shape"),
    Known(ERROR_TYPE, "error", "index_select", "out of range", "out of DATA bounds"),
    Known(ERROR_TYPE, "error", "", "Dimension out of range", "floating point"),
    Known(ERROR_TYPE, "error", "", AN_ERROR, AN_ERROR, has_bare_operand),
    Known(ODD_DTYPES, "dtype", r"\*\*|pow", theirs="bool"),
    Known(
        ODD_DTYPES,
        "values",
        r"fmod_?\(\(-|trapezoid",
        when=has_unsigned_operand,
    ),
    Known(ODD_DTYPES, "dtype", "trapezoid", when=has_empty_operand),
    Known(ODD_DTYPES, "error", r"\*\*|pow|cum(sum|prod)_", "in a tensor of torch.bool", NO_ERROR),
    Known(OVERWRITTEN, "error", "", NO_ERROR, LOST),  # our gradient is checked all the same
    Known(OVERWRITTEN, "error", "", LOST, NO_ERROR, saves_other_values),
    Known(OVERWRITTEN, "error", "", LOST, NO_ERROR, lambda run: run.saves_copies),
    Known(OVERLAP, "error", theirs="some elements of the input tensor and the written-to tensor"),
    Known(OVERLAP, "values", when=overlaps_its_target),
    Known(LAYOUT, "error", "autograd", "allow_unused", NO_ERROR, asks_about_a_written_view),
    Known(NO_GRAD_VIEW, "requires_grad", "requires_grad_", theirs="True"),
    Known(NO_GRAD_VIEW, "is_leaf", ours="True", when=lambda run: "requires_grad_" in run.program),
    Known(LAYOUT, "layout", ours="True"),
    Known(LAYOUT, "layout", "autograd"),
    Known(LAYOUT, "layout", "^(?!.*(softmax|cumsum|masked_fill))", when=has_scattered_operand),
    Known(LAYOUT, "error", "kron|isin", NO_ERROR, "view size is not compatible"),
    Known(ZERO_SLOPE, "missing gradient"),  # the other side's has been found to be all zeros
    Known(ZERO_SLOPE, "error", "autograd", "allow_unused", NO_ERROR, other_gives_zeros),
    Known(ZERO_SLOPE, "error", "autograd", NO_ERROR, "allow_unused", other_gives_zeros),
    Known(ZERO_SLOPE, "requires_grad", r"\.(eq|ne|lt|le|gt|ge)_\(", theirs="True"),
    Known(ZERO_SLOPE, "requires_grad|is_leaf", r"diff|trapezoid|\] .?= ", when=has_empty_operand),
    Known(INFINITIES, "values", theirs=r"^\[(\s*nan)+\]$", when=has_infinite_operand),
    Known(INFINITIES, "values", "hypot", theirs=r"^\[(\s*inf)+\]$", when=has_infinite_operand),
    Known(INFINITIES, "values", r"\*\*|pow", when=is_root_of_an_edge),
    Known(INFINITIES, "values", "trapezoid", theirs=r"^\[(\s*nan)+\]$", ours=r"^\[(\s*0\.)+\]$"),
    Known(INFINITIES, "values", r"alpha=\(?-?(inf|nan)", when=has_empty_operand),
    Known(INFINITIES, "values", r"alpha=\(?-?0(\.0)?\)", ours=r"^\[(\s*nan)+\]$"),
]


def topic_of(found, run):
    """The topic of a disagreement, or None if it is not a documented one."""
    parts = found.what, found.line, str(found.ours), str(found.theirs)
    for topic, *patterns, when in KNOWN:
        if all(map(re.search, patterns, parts, strict=False)) and when(run):
            return topic
    return None


def cannot_go_on(run):
    """The topic under which PyTorch is no guide once the present line has run, or None."""
    line, given = run.line, run.given
    result, *others = (run.theirs[name] for name in variables_in(line))
    if "no_grad" in line and made_by(line) and result.requires_grad and result not in set(others):
        return NO_GRAD_VIEW
    if ".mode(" in line and (np.isnan(given[0]).any() or max(given[0].shape, default=0) > 16):
        return TIES
    if re.search(r"median\([-\d]", line) and has_awkward_ties(others[0]):
        return TIES
    if "quantile" in line and result.requires_grad and has_ties(given[0]):
        return TIES
    if "copysign" in run.program and run.has_gradient_line and (abs(array_of(result)) > 1e6).any():
        return THEIR_GRADIENT  # its second derivative is a - a, where a large a swallows the rest
    if re.search(r"logical_\w+_\(", line) and any(x.requires_grad for x in (result, *others)):
        return THEIR_GRADIENT  # it does not record the write
    if re.search("atan2|addc", line) and result.requires_grad and has_unsigned_operand(run):
        return THEIR_GRADIENT  # it negates the unsigned operand
    if "digamma" in line and result.requires_grad and given[0].dtype == np.float32:
        gap = np.abs(given[0] - np.round(given[0]))
        if ((given[0] < -0.5) & (gap > 0) & (gap < 2e-3)).any():
            return THEIR_GRADIENT  # beside a pole, it loses digits to the rounding of πx
    if "fmod" in line and len(given) == 2 and result.requires_grad:
        times = (given[0] - array_of(result)) / given[1]
        if (np.abs(np.trunc(given[0] / given[1]) - times) > 0.5).any():
            return THEIR_GRADIENT  # 1 / 0.1 rounds up to 10, although 0.1 fits only 9 times
    if "autograd" in run.program and is_at_a_seam(line, given):
        return NO_DERIVATIVE
    return None


def has_ties(array):
    return len(np.unique(array)) < array.size


def has_awkward_ties(tensor):
    array = array_of(tensor)
    return has_ties(array) and (np.isnan(array).any() or not tensor.is_contiguous())


def is_at_a_seam(line, given):
    """Where two smooth pieces meet, there is a first derivative but no second."""
    if "F." in line and np.isnan(given[0]).any():
        return True
    if re.search(r"F\.[cs]?elu", line):
        return (given[0] == 0).any()
    return re.search("huber|smooth_l1", line) and (np.abs(given[0] - given[1]) == 1).any()


def has_no_derivative(ours, theirs, run, name):
    """The elements of a gradient that PyTorch has no number for, or that come by way of a NaN."""
    neither_is_finite = ~np.isfinite(ours) & ~np.isfinite(theirs)
    undefined = np.isnan(theirs) | neither_is_finite | run.passes_through("nan", name)
    if run.has_gradient_line and not run.is_finite:
        return undefined | ~np.isfinite(ours)
    if sinc_meets_an_infinite_gradient(run):
        return undefined | np.isnan(ours)
    if re.search("xlogy|prod", run.program):
        return undefined | (np.isnan(ours) & run.passes_through("inf", name))
    return undefined


def sinc_meets_an_infinite_gradient(run):
    """Its slope at 0 is 0, and we take ∞ · 0 and NaN · 0 to be NaN there as anywhere else."""
    theirs = run.theirs
    results = [theirs.get(variables_in(line)[0]) for line in run.lines if "sinc" in line]
    results = [result for result in results if result is not None and result.requires_grad]
    if not results or "loss" not in theirs:
        return False
    grads = theirs["torch"].autograd.grad(theirs["loss"], results, None, True, allow_unused=True)
    return any(grad is not None and not grad.isfinite().all() for grad in grads)
