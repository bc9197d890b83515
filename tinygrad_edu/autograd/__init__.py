"""Differentiation as functions, and operations of your own."""

from tinygrad_edu.autograd import functional
from tinygrad_edu.autograd.anomaly import detect_anomaly, set_detect_anomaly
from tinygrad_edu.autograd.checking import GradcheckError, gradcheck, gradgradcheck
from tinygrad_edu.autograd.differentiation import Variable, backward, grad
from tinygrad_edu.autograd.function import Function
from tinygrad_edu.core.messages.missing import explain_missing_names
from tinygrad_edu.core.recording.grad_mode import (
    enable_grad,
    inference_mode,
    no_grad,
    set_grad_enabled,
)

__all__ = [
    "Function",
    "GradcheckError",
    "Variable",
    "backward",
    "detect_anomaly",
    "enable_grad",
    "functional",
    "grad",
    "gradcheck",
    "gradgradcheck",
    "inference_mode",
    "no_grad",
    "set_detect_anomaly",
    "set_grad_enabled",
]

explain_missing_names(__name__)
