"""Check a backward against the slope that small nudges of the input show."""

import warnings
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from tinygrad_edu._tensor import Tensor
from tinygrad_edu.autograd.differentiation import grad
from tinygrad_edu.core.base import Array, wrap
from tinygrad_edu.core.recording.grad_mode import enable_grad
from tinygrad_edu.operations.gradients import as_list

_PROBE = 2.5  # an upstream gradient that is not 1, so that leaving it out shows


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

    The inputs should be float64. A failure names the element, and guesses at the cause. Two runs
    of backward may differ by `nondet_tol`. The engine itself sees to missing gradients and to
    dtypes, so the checks of those always hold, and `fast_mode` only affects PyTorch's speed.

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
                raise GradcheckError(f"Output {number} by input {position}: {complaint}")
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

    return gradcheck(first_derivatives, [*args, *upstream], **options)


def _tracked(values: Sequence[Any]) -> list[Tensor]:
    return [value for value in values if isinstance(value, Tensor) and value.requires_grad]


def _uneven(like: Tensor) -> Array:
    array = like._array
    return (1.5 + np.sin(np.arange(array.size))).astype(array.dtype).reshape(array.shape)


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


def _backward_jacobian(y: Tensor, x: Tensor, scale: float) -> Array:
    jacobian = np.zeros((y.numel(), x.numel()))
    for row in range(y.numel() if y.requires_grad else 0):
        upstream = np.zeros(y._array.shape, y._array.dtype)
        upstream.flat[row] = scale
        (found,) = grad(y, x, wrap(upstream), retain_graph=True, materialize_grads=True)
        jacobian[row] = found._array.ravel()
    return jacobian


def _compare(
    y: Tensor, x: Tensor, numerical: Array, atol: float, rtol: float, nondet_tol: float
) -> str | None:
    def agree(a: Array, b: Array) -> bool:
        return bool(np.allclose(a, b, rtol, atol))

    plain, scaled = _backward_jacobian(y, x, 1), _backward_jacobian(y, x, _PROBE)
    if not np.allclose(plain, _backward_jacobian(y, x, 1), 0, nondet_tol, equal_nan=True):
        return "two runs of backward differ. Does it draw random numbers, or change what it saved?"
    if agree(plain, numerical) and agree(scaled / _PROBE, numerical):
        return None
    upstream, found = (_PROBE, scaled) if agree(plain, numerical) else (1, plain)
    expected = numerical * upstream
    misses = np.nan_to_num(np.abs(found - expected) - rtol * np.abs(expected), nan=np.inf)
    # Show an element whose true slope is not zero if one fails: it says more than a stray.
    telling = np.where((misses > atol) & (np.abs(expected) > atol), misses, 0)
    row, column = np.unravel_index((telling if telling.any() else misses).argmax(), misses.shape)
    if agree(plain, scaled) and plain.any():
        hint = "It ignores the upstream gradient: multiply the local derivative by it."
    else:
        hint = _likely_cause(plain, numerical, agree)
    return (
        f"for ∂output{_element(row, y)}/∂input{_element(column, x)} with an upstream gradient of "
        f"{upstream}, backward gives {found[row, column]:.6g}, but finite differences give "
        f"{expected[row, column]:.6g}.\n{hint}"
    ).rstrip()


def _element(flat: Any, tensor: Tensor) -> str:
    return str([int(i) for i in np.unravel_index(flat, tensor.shape)]) if tensor.ndim else ""


def _likely_cause(found: Array, true: Array, agree: Callable[[Array, Array], bool]) -> str:
    if not found.any():
        return "Backward gives only zeros: is the gradient None, or the graph cut?"
    if agree(-found, true):
        return "Every element has the wrong sign."
    factor = np.vdot(found, true) / np.vdot(true, true) if true.any() else 0
    if factor and found.size > 1 and agree(found / factor, true):
        return f"Every element is {factor:.4g} times the true one: check a constant factor."
    if found.size == 1 and factor:
        return f"That is {factor:.4g} times the true one: check for a constant factor."
    # A missing transpose gives the right numbers in the wrong places.
    if agree(np.sort(found, None), np.sort(true, None)):
        return "The right numbers are in the wrong places: is a transpose missing?"
    return ""
