"""Tools that work on a model's parameters and gradients."""

from tinygrad_edu.core.messages.missing import explain_missing_names
from tinygrad_edu.nn.utils import rnn
from tinygrad_edu.nn.utils.clipping import (
    clip_grad_norm,
    clip_grad_norm_,
    clip_grad_value_,
    get_total_norm,
)
from tinygrad_edu.nn.utils.vectors import parameters_to_vector, vector_to_parameters

__all__ = [
    "clip_grad_norm",
    "clip_grad_norm_",
    "clip_grad_value_",
    "get_total_norm",
    "parameters_to_vector",
    "rnn",
    "vector_to_parameters",
]

explain_missing_names(__name__)
