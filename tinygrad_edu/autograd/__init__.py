"""Differentiation as functions, and operations of your own."""

from tinygrad_edu.autograd.checking import GradcheckError, gradcheck, gradgradcheck
from tinygrad_edu.autograd.differentiation import Variable, grad
from tinygrad_edu.autograd.function import Function
from tinygrad_edu.core.grad_mode import enable_grad, no_grad, set_grad_enabled
from tinygrad_edu.operations.gradients import backward_from as backward

__all__ = [
    "Function",
    "GradcheckError",
    "Variable",
    "backward",
    "enable_grad",
    "grad",
    "gradcheck",
    "gradgradcheck",
    "no_grad",
    "set_grad_enabled",
]
