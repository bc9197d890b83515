"""Adding a border."""

from collections.abc import Sequence

from tinygrad_edu._tensor import Tensor
from tinygrad_edu.core.messages.errors import in_layer
from tinygrad_edu.nn.functional.checks import layer
from tinygrad_edu.operations.arranging.indexing import at_axis
from tinygrad_edu.operations.arranging.joining import cat
from tinygrad_edu.operations.making.creation import full


@layer
def pad(
    input: Tensor, pad: Sequence[int], mode: str = "constant", value: float | None = None
) -> Tensor:
    """Pad by (left, right, top, bottom, ...): the last dimension comes first. Below 0, it crops.

    `mode` is "constant", "reflect", "replicate" or "circular".

    >>> F.pad(tg.tensor([[1, 2, 3]]), (2, 1)), F.pad(tg.tensor([[1, 2, 3]]), (2, 1), "reflect")
    (tensor([[0, 0, 1, 2, 3, 0]]), tensor([[3, 2, 1, 2, 3, 2]]))
    """
    if len(pad) % 2 or len(pad) > 2 * input.ndim:
        raise RuntimeError(
            f"pad takes two numbers for each of up to {input.ndim} dimensions, not {list(pad)}."
        )
    if mode not in ("constant", "reflect", "replicate", "circular"):
        raise NotImplementedError(
            f"mode must be 'constant', 'reflect', 'replicate' or 'circular', not {mode!r}."
        )
    if mode != "constant" and value:
        raise RuntimeError(f"Padding in mode {mode!r} takes no `value`.")
    if not len(pad):
        return input.clone()
    for pair in range(len(pad) // 2):
        before, after = int(pad[2 * pair]), int(pad[2 * pair + 1])
        input = _pad_along(input, input.ndim - 1 - pair, before, after, mode, value or 0)
    return input


def _pad_along(x: Tensor, axis: int, before: int, after: int, mode: str, value: float) -> Tensor:
    length = x.shape[axis]
    first, end = max(-before, 0), length + min(after, 0)  # what cropping leaves
    most = {"reflect": length - 1, "circular": end - first}.get(mode, max(before, after))
    if max(before, after) > most or first > end:
        raise RuntimeError(
            in_layer(
                f"Dimension {axis} of shape {list(x.shape)} is too short for a {mode} padding of "
                f"({before}, {after})."
            )
        )

    def part(start: int, stop: int) -> Tensor:
        return x[at_axis(axis, slice(start, stop))]

    def border(width: int, at_end: bool) -> Tensor:
        shape = (*x.shape[:axis], width, *x.shape[axis + 1 :])
        if mode == "constant":
            return full(shape, value, dtype=x.dtype)
        if mode == "replicate":
            return (part(length - 1, length) if at_end else part(0, 1)).expand(shape)
        if mode == "reflect":
            start = length - 1 - width if at_end else 1
            return part(start, start + width).flip(axis)
        return part(first, first + width) if at_end else part(end - width, end)

    parts = [x if min(before, after) >= 0 else part(first, end)]
    if before > 0:
        parts.insert(0, border(before, at_end=False))
    if after > 0:
        parts.append(border(after, at_end=True))
    return cat(parts, axis)
