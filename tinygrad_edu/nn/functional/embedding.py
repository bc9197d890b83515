"""Turning whole numbers, such as the ids of words, into vectors."""

import numpy as np

from tinygrad_edu._tensor import Tensor
from tinygrad_edu.core.apply import apply
from tinygrad_edu.core.messages.errors import in_layer
from tinygrad_edu.core.observers.provenance import called
from tinygrad_edu.core.recording.grad_mode import no_grad
from tinygrad_edu.nn.functional.checks import layer
from tinygrad_edu.operations.pointwise.masking import where
from tinygrad_edu.primitives.comparison import check_range
from tinygrad_edu.primitives.indexing import INDEX, index, scatter_add
from tinygrad_edu.primitives.layers import losses


def _require_ids(name: str, ids: Tensor, count: int, option: str, error: type[Exception]) -> None:
    if ids._array.dtype.char not in "ilq":
        raise RuntimeError(
            in_layer(
                f"{name} takes whole-number ids, not {ids.dtype}. Convert them with `.long()`."
            )
        )
    try:
        apply(check_range, ids, 0, count - 1, error, f"{name} got the id {{found}}")
    except error as refusal:
        advice = f"Number them from 0, and make {option} one more than the largest."
        message = f"{refusal}, but with {option}={count}, ids run from 0 to {count - 1}. {advice}"
        raise error(in_layer(message)) from None


@layer
def one_hot(input: Tensor, num_classes: int = -1) -> Tensor:
    """A row of zeros for each id, with a 1 at the id's place.

    >>> F.one_hot(tg.tensor([0, 2]), 3)
    tensor([[1, 0, 0],
            [0, 0, 1]])
    """
    classes = int(input.max()) + 1 if num_classes == -1 else num_classes
    _require_ids("one_hot", input, classes, "num_classes", RuntimeError)
    rows = apply(losses.one_hot, input.reshape(-1), classes, np.dtype(np.int64))
    return rows if input.ndim == 1 else rows.reshape(*input.shape, classes)


@layer
def embedding(
    input: Tensor,
    weight: Tensor,
    padding_idx: int | None = None,
    max_norm: float | None = None,
    norm_type: float = 2.0,
    scale_grad_by_freq: bool = False,
    sparse: bool = False,
) -> Tensor:
    """``weight[input]``: the row of each id.

    The row `padding_idx` gets no gradient. Rows that are used and are longer than `max_norm` are
    shortened in place. `sparse` only saves PyTorch memory: here the gradient is always dense.
    """
    count = len(weight)
    _require_ids("embedding", input, count, "num_embeddings", IndexError)
    if max_norm is not None:
        with no_grad():
            used = weight[input]
            length = used.norm(norm_type, -1, True)
            weight[input] = where(length > max_norm, used * max_norm / (length + 1e-7), used)
    rows = apply(index, weight, (INDEX,), input)
    if padding_idx is None and not scale_grad_by_freq:
        return rows
    with no_grad():
        fixed = called("fixed_rows", rows.clone())
    if scale_grad_by_freq:
        uses = apply(scatter_add, rows.new_ones(input.shape), (count,), (INDEX,), input)[input]
        rows = fixed + (rows - fixed) / uses[..., None]  # the same values, and less gradient
    if padding_idx is None:
        return rows
    return where(input[..., None] == range(count)[padding_idx], fixed, rows)
