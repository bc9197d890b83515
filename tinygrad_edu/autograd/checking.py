"""Check a backward against the slope that small nudges of the input show."""

import inspect
import warnings
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from tinygrad_edu._tensor import Tensor
from tinygrad_edu.autograd.differentiation import grad
from tinygrad_edu.autograd.function import Function
from tinygrad_edu.core.base import Array, wrap
from tinygrad_edu.core.recording.grad_mode import enable_grad
from tinygrad_edu.operations.gradients import as_list

_UPSTREAMS = 1, 2.5, -2.5  # with 1 alone, a backward could leave it out, clip it or drop its sign
_ONLY_MULTIPLY = (
    "Backward may only multiply the upstream gradient by local derivatives and add up the "
    "products. Does it clip it, or test its sign or size?"
)


class GradcheckError(RuntimeError):
    """Backward and finite differences disagree."""


@enable_grad()
def gradcheck(
    func: Callable[..., Any],
    inputs: Any,
    *,
    eps: float = 1e-6,
    atol: float = 1e-5,
    rtol: float = 1e-3,
    raise_exception: bool = True,
    nondet_tol: float = 0.0,
    check_undefined_grad: bool = True,
    check_grad_dtypes: bool = False,
    check_batched_grad: bool = False,
    check_batched_forward_grad: bool = False,
    check_forward_ad: bool = False,
    check_backward_ad: bool = True,
    fast_mode: bool = False,
    masked: bool | None = None,
) -> bool:
    """Compare backward with ``(f(x + eps) - f(x - eps)) / (2 eps)``, for every input and output.

    The inputs should be float64. Backward gets upstream gradients of both signs, for one element at
    a time and for all at once. A failure names the argument and the element, and guesses at the
    cause. Two runs of backward may differ by `nondet_tol`. The engine itself sees to missing
    gradients and to dtypes, so the checks of those always hold, and `fast_mode` only affects
    PyTorch's speed.

    >>> x = tg.tensor([0.5, -1.0], dtype=tg.float64, requires_grad=True)
    >>> tg.autograd.gradcheck(tg.tanh, x)
    True
    """
    if check_batched_grad or check_batched_forward_grad or masked:
        raise NotImplementedError("There are no batched or sparse gradients to check here.")
    if check_forward_ad or not check_backward_ad:
        raise NotImplementedError("Only backward can be checked: there is no forward mode here.")
    args = as_list(inputs)
    checked = [(i, x) for i, x in enumerate(args) if isinstance(x, Tensor) and x.requires_grad]
    if not checked:
        raise ValueError("gradcheck needs at least one input with requires_grad=True.")

    def run() -> list[Tensor]:
        return [y if isinstance(y, Tensor) else wrap(np.zeros(0)) for y in as_list(func(*args))]

    for position, x in checked:
        if x._array.dtype != np.float64:
            warnings.warn(
                f"Input {position} is not float64, so rounding may fail it.", stacklevel=3
            )
        outputs = run()
        for number, (y, numerical) in enumerate(zip(outputs, _nudged(run, x, eps), strict=True)):
            is_marked_constant = not y.requires_grad and any(one.requires_grad for one in outputs)
            if is_marked_constant or not y.is_floating_point():
                continue
            complaint = _compare(y, x, numerical, atol, rtol, nondet_tol)
            if complaint and raise_exception:
                names = _argument_names(func)
                name = f" (`{names[position]}`)" if position < len(names) else ""
                raise GradcheckError(f"Output {number} by input {position}{name}: {complaint}")
            if complaint:
                return False
    return True


def gradgradcheck(
    func: Callable[..., Any], inputs: Any, grad_outputs: Any = None, **options: Any
) -> bool:
    """`gradcheck` of the backward pass itself, which checks the second derivatives."""
    args = as_list(inputs)
    with enable_grad():
        outputs = _tracked(as_list(func(*args)))
    upstream = as_list(grad_outputs) or [wrap(_uneven(y)).requires_grad_() for y in outputs]

    def first_derivatives(*both: Any) -> Any:
        given = both[: len(args)]
        ys = _tracked(as_list(func(*given)))
        xs = _tracked(given)
        return grad(ys, xs, both[len(args) :], create_graph=True, materialize_grads=True)

    first_derivatives.argument_names = _argument_names(func)[: len(args)]  # type: ignore[attr-defined]
    return gradcheck(first_derivatives, [*args, *upstream], **options)


def _argument_names(func: Any) -> list[str]:
    """What `func` calls its positional arguments. For a `Function` or a module, ask `forward`."""
    if hasattr(func, "argument_names"):
        return list(func.argument_names)
    owner = getattr(func, "__self__", None)
    if isinstance(owner, type) and issubclass(owner, Function):
        return _argument_names(owner.forward)[0 if owner.setup_context else 1 :]  # less `ctx`
    try:
        parameters = inspect.signature(getattr(func, "forward", func)).parameters.values()
    except ValueError:  # some built-in functions do not tell
        return []
    return [p.name for p in parameters if p.kind in (p.POSITIONAL_ONLY, p.POSITIONAL_OR_KEYWORD)]


def _tracked(values: Sequence[Any]) -> list[Tensor]:
    return [value for value in values if isinstance(value, Tensor) and value.requires_grad]


def _uneven(like: Tensor) -> Array:
    """Numbers of many sizes, whose signs take turns."""
    array, places = like._array, np.arange(like.numel())
    return ((1.5 + np.sin(places)) * (-1) ** places).astype(array.dtype).reshape(array.shape)


def _nudged(run: Callable[[], list[Tensor]], x: Tensor, eps: float) -> list[Array]:
    """The Jacobian of each output by finite differences: a row for each output element."""
    jacobians = [np.zeros((y.numel(), x.numel())) for y in run()]
    for column, place in enumerate(np.ndindex(x._array.shape)):
        original = x._array[place]
        try:
            for direction in (1, -1):
                x._array[place] = original + direction * eps
                for jacobian, y in zip(jacobians, run(), strict=True):
                    jacobian[:, column] += direction * y._array.ravel().astype(float) / (2 * eps)
        finally:
            x._array[place] = original
    return jacobians


def _backward(y: Tensor, x: Tensor, upstream: Array) -> Array:
    (found,) = grad(y, x, wrap(upstream), retain_graph=True, materialize_grads=True)
    return np.ravel(found._array)


def _backward_jacobian(y: Tensor, x: Tensor, scale: float) -> Array:
    jacobian = np.zeros((y.numel(), x.numel()))
    for row in range(y.numel() if y.requires_grad else 0):
        upstream = np.zeros(y._array.shape, y._array.dtype)
        upstream.flat[row] = scale
        jacobian[row] = _backward(y, x, upstream)
    return jacobian


def _compare(
    y: Tensor, x: Tensor, numerical: Array, atol: float, rtol: float, nondet_tol: float
) -> str | None:
    def agree(a: Array, b: Array) -> bool:
        return bool(np.allclose(a, b, rtol, atol))

    jacobians = {upstream: _backward_jacobian(y, x, upstream) for upstream in _UPSTREAMS}
    plain = jacobians[1]
    if not np.allclose(plain, _backward_jacobian(y, x, 1), 0, nondet_tol, equal_nan=True):
        return "two runs of backward differ. Does it draw random numbers, or change what it saved?"
    failed = [u for u, found in jacobians.items() if not agree(found / u, numerical)]
    if not failed:
        return _compare_all_at_once(y, x, plain, atol + nondet_tol, rtol)
    upstream = failed[0]
    found, expected = jacobians[upstream], numerical * upstream
    misses = np.nan_to_num(np.abs(found - expected) - rtol * np.abs(expected), nan=np.inf)
    # Show an element whose true slope is not zero if one fails: it says more than a stray.
    telling = np.where((misses > atol) & (np.abs(expected) > atol), misses, 0)
    row, column = np.unravel_index((telling if telling.any() else misses).argmax(), misses.shape)
    if plain.any() and all(agree(plain, other) for other in jacobians.values()):
        hint = "It ignores the upstream gradient: multiply the local derivative by it."
    elif upstream != 1:
        hint = f"It is right for an upstream gradient of 1. {_ONLY_MULTIPLY}"
    else:
        hint = _likely_cause(plain, numerical, agree)
    return (
        f"for ∂output{_element(row, y)}/∂input{_element(column, x)} with an upstream gradient of "
        f"{upstream}, backward gives {found[row, column]:.6g}, but finite differences give "
        f"{expected[row, column]:.6g}.\n{hint}"
    ).rstrip()


def _compare_all_at_once(
    y: Tensor, x: Tensor, jacobian: Array, atol: float, rtol: float
) -> str | None:
    """Each row of the Jacobian is right. For a whole upstream gradient, the rows must add up."""
    if not y.requires_grad:
        return None
    weights = _uneven(y).ravel()
    found, expected = _backward(y, x, _uneven(y)), weights @ jacobian
    is_close = np.abs(found - expected) <= np.abs(weights) @ (atol + rtol * np.abs(jacobian))
    if is_close.all():
        return None
    column = is_close.argmin()
    return (
        f"for input{_element(column, x)} with upstream gradients of mixed signs, backward gives "
        f"{found[column]:.6g}, but should give {expected[column]:.6g}.\nIt is right for one "
        f"output element at a time. {_ONLY_MULTIPLY}"
    )


def _element(flat: Any, tensor: Tensor) -> str:
    return str([int(i) for i in np.unravel_index(flat, tensor.shape)]) if tensor.ndim else ""


def _likely_cause(found: Array, true: Array, agree: Callable[[Array, Array], bool]) -> str:
    if not found.any():
        return "Backward gives only zeros: is the gradient None, or the graph cut?"
    if agree(-found, true):
        return "Every element has the wrong sign."
    factor = np.vdot(found, true) / np.vdot(true, true) if true.any() else 0
    if factor and agree(found / factor, true):
        if f"{factor:.4g}" == "1":
            return "That is very close: is a constant rounded, or the tolerance too tight?"
        subject = "That" if found.size == 1 else "Every element"
        return f"{subject} is {factor:.4g} times the true one: check for a constant factor."
    # A missing transpose gives the right numbers in the wrong places.
    if agree(np.sort(found, None), np.sort(true, None)):
        return "The right numbers are in the wrong places: is a transpose missing?"
    return ""
