"""Lengths of vectors, and how far apart two are."""

from tinygrad_edu._tensor import Tensor
from tinygrad_edu.core.values.shapes import Dims
from tinygrad_edu.nn.functional.checks import layer
from tinygrad_edu.operations.arranging.reshaping import broadcast_tensors


@layer
def normalize(
    input: Tensor, p: float = 2.0, dim: Dims = 1, eps: float = 1e-12, out: Tensor | None = None
) -> Tensor:
    """Scale each vector along `dim` to length 1.

    >>> F.normalize(tg.tensor([[3.0, 4.0]]))
    tensor([[0.6000, 0.8000]])
    """
    result = input / input.norm(p, dim, True).clamp(min=eps)
    return result if out is None else out.copy_(result)


@layer
def cosine_similarity(x1: Tensor, x2: Tensor, dim: int = 1, eps: float = 1e-8) -> Tensor:
    """The cosine of the angle between the vectors along `dim`: 1 if they point the same way."""
    a, b = (normalize(x, 2, dim, eps) for x in broadcast_tensors(x1, x2))
    return (a * b).sum(dim)


@layer
def pairwise_distance(
    x1: Tensor, x2: Tensor, p: float = 2.0, eps: float = 1e-6, keepdim: bool = False
) -> Tensor:
    """The distance from each row of `x1` to the same row of `x2`."""
    return (x1 - x2 + eps).norm(p, -1, keepdim)
