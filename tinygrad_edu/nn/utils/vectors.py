"""A model's parameters as one long vector, which is how optimization theory sees them."""

from collections.abc import Iterable

from tinygrad_edu._tensor import Tensor
from tinygrad_edu.core.messages.errors import require_tensor
from tinygrad_edu.operations.arranging.joining import cat


def parameters_to_vector(parameters: Iterable[Tensor]) -> Tensor:
    """The parameters, flattened and laid end to end.

    >>> nn.utils.parameters_to_vector(nn.Linear(4, 3).parameters()).shape
    torch.Size([15])
    """
    return cat([parameter.reshape(-1) for parameter in parameters])


def vector_to_parameters(vec: Tensor, parameters: Iterable[Tensor]) -> None:
    """Make each parameter look into its own stretch of `vec`."""
    require_tensor(vec, "vector_to_parameters")
    listed, start = list(parameters), 0
    needed = sum(parameter.numel() for parameter in listed)
    if len(vec) < needed:
        raise RuntimeError(f"The parameters hold {needed} numbers, but the vector has {len(vec)}.")
    for parameter in listed:
        parameter.data = vec.data[start : start + parameter.numel()].view_as(parameter)
        start += parameter.numel()
