"""Limit the size of gradients, so that one bad batch cannot throw the weights far off.

Clip after `backward()` and before `step()`. `foreach` only affects PyTorch's speed.
"""

import warnings
from collections.abc import Iterable
from types import GeneratorType

from tinygrad_edu._tensor import Tensor
from tinygrad_edu.core.recording.grad_mode import no_grad
from tinygrad_edu.core.values import dtypes
from tinygrad_edu.operations.arranging.joining import stack
from tinygrad_edu.operations.making.creation import zeros


def _gradients(parameters: Tensor | Iterable[Tensor]) -> list[Tensor]:
    listed = [parameters] if isinstance(parameters, Tensor) else list(parameters)
    if not listed and isinstance(parameters, GeneratorType):
        message = "These parameters were used up, so nothing is clipped. Call .parameters() again."
        warnings.warn(message, stacklevel=4)
    return [parameter.grad for parameter in listed if parameter.grad is not None]


@no_grad()
def get_total_norm(
    tensors: Tensor | Iterable[Tensor],
    norm_type: float = 2.0,
    error_if_nonfinite: bool = False,
    foreach: bool | None = None,
    dtype: dtypes.dtype | None = None,
) -> Tensor:
    """The length of all the tensors, taken together as one vector, and added up in `dtype`."""
    listed, p = [tensors] if isinstance(tensors, Tensor) else list(tensors), float(norm_type)
    if not listed:
        return zeros((), dtype=dtype)
    total = stack([tensor.norm(p, dtype=dtype) for tensor in listed]).norm(p)
    if error_if_nonfinite and not total.isfinite():
        raise RuntimeError(
            f"The total norm of the gradients is {total.item()}, which no scaling can mend. Find "
            "the operation that made it, or pass error_if_nonfinite=False."
        )
    return total


def clipping_factor(norm: Tensor, max_norm: float) -> Tensor:
    return (max_norm / (norm + 1e-6)).clamp(max=1.0)


@no_grad()
def clip_grad_norm_(
    parameters: Tensor | Iterable[Tensor],
    max_norm: float,
    norm_type: float = 2.0,
    error_if_nonfinite: bool = False,
    foreach: bool | None = None,
) -> Tensor:
    """Shrink all the gradients alike, to a length of at most `max_norm`. Returns the old length.

    >>> w = tg.zeros(2, requires_grad=True)
    >>> w.grad = tg.tensor([30.0, 40.0])
    >>> nn.utils.clip_grad_norm_([w], max_norm=5), w.grad
    (tensor(50.), tensor([3., 4.]))
    """
    gradients = _gradients(parameters)
    total = get_total_norm(gradients, norm_type, error_if_nonfinite)
    scale = clipping_factor(total, max_norm)
    for gradient in gradients:
        gradient.mul_(scale)
    return total


def clip_grad_norm(
    parameters: Tensor | Iterable[Tensor],
    max_norm: float,
    norm_type: float = 2.0,
    error_if_nonfinite: bool = False,
    foreach: bool | None = None,
) -> Tensor:
    """The old spelling of `clip_grad_norm_`."""
    warnings.warn("clip_grad_norm is an old spelling of clip_grad_norm_.", FutureWarning, 2)
    return clip_grad_norm_(parameters, max_norm, norm_type, error_if_nonfinite)


@no_grad()
def clip_grad_value_(
    parameters: Tensor | Iterable[Tensor], clip_value: float, foreach: bool | None = None
) -> None:
    """Move each element of each gradient into ±`clip_value`. This can change its direction."""
    for gradient in _gradients(parameters):
        gradient.clamp_(-clip_value, clip_value)
