"""Batches of sequences that differ in length: padded to one length, or packed with no padding."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from tinygrad_edu._tensor import Tensor
from tinygrad_edu.core.messages.errors import require_tensor
from tinygrad_edu.core.messages.missing import explain_missing_names
from tinygrad_edu.core.observers.provenance import composite
from tinygrad_edu.operations.arranging.joining import cat, stack
from tinygrad_edu.operations.making.creation import arange, as_tensor, full

__all__ = [
    "PackedSequence",
    "pack_padded_sequence",
    "pack_sequence",
    "pad_packed_sequence",
    "pad_sequence",
    "unpack_sequence",
    "unpad_sequence",
]


class PackedSequence(NamedTuple):
    """The first step of every sequence, then the second step of those that have one, and so on.

    `batch_sizes` counts the sequences that are still going at each step. They are ordered from
    longest to shortest: `sorted_indices` led to that order, and `unsorted_indices` leads back.
    """

    data: Tensor
    batch_sizes: Tensor = None  # type: ignore[assignment]
    sorted_indices: Tensor | None = None
    unsorted_indices: Tensor | None = None

    def to(self, *args: Any, **kwargs: Any) -> PackedSequence:
        """The same sequences, with `Tensor.to` applied to the data."""
        return self._replace(data=self.data.to(*args, **kwargs))


@composite
def pad_sequence(
    sequences: Sequence[Tensor] | Tensor,
    batch_first: bool = False,
    padding_value: float = 0.0,
    padding_side: str = "right",
) -> Tensor:
    """Fill sequences up to the longest, and stack them as [time, batch, ...].

    >>> nn.utils.rnn.pad_sequence([tg.tensor([1, 2, 3]), tg.tensor([4])], batch_first=True)
    tensor([[1, 2, 3],
            [4, 0, 0]])
    """
    listed = list(sequences)
    if not listed:
        raise RuntimeError("pad_sequence needs at least one sequence.")
    if padding_side not in ("left", "right"):
        raise RuntimeError(f"padding_side must be 'left' or 'right', not {padding_side!r}.")
    longest, padded = max(map(len, listed)), []
    for sequence in listed:
        require_tensor(sequence, "pad_sequence")
        shape = (longest - len(sequence), *listed[0].shape[1:])
        parts = [sequence.to(listed[0].dtype), full(shape, padding_value, dtype=listed[0].dtype)]
        padded.append(cat(parts if padding_side == "right" else parts[::-1]))
    return stack(padded, 0 if batch_first else 1)


def unpad_sequence(
    padded_sequences: Tensor, lengths: Tensor, batch_first: bool = False
) -> list[Tensor]:
    """Each sequence, cut back to its own length."""
    sequences = padded_sequences.unbind(0 if batch_first else 1)
    return [sequence[:length] for sequence, length in zip(sequences, lengths, strict=True)]


@composite
def pack_padded_sequence(
    input: Tensor,
    lengths: Tensor | Sequence[int],
    batch_first: bool = False,
    enforce_sorted: bool = True,
) -> PackedSequence:
    """Drop the padding of [time, batch, ...], so that a recurrent layer stops at each true end.

    >>> padded = tg.tensor([[1, 2, 3], [4, 0, 0]])
    >>> nn.utils.rnn.pack_padded_sequence(padded, [3, 1], batch_first=True)[:2]
    (tensor([1, 4, 2, 3]), tensor([2, 1, 1]))
    """
    require_tensor(input, "pack_padded_sequence")
    padded, sizes = input.transpose(0, 1) if batch_first else input, as_tensor(lengths).long()
    _check_lengths(padded, sizes, enforce_sorted)
    order = back = None
    if not enforce_sorted:
        order = sizes.argsort(descending=True, stable=True)
        back = order.argsort()
        padded, sizes = padded[:, order], sizes[order]
    going = arange(int(sizes[0]))[:, None] < sizes
    return PackedSequence(padded[: len(going)][going], going.sum(1), order, back)


def _check_lengths(padded: Tensor, lengths: Tensor, enforce_sorted: bool) -> None:
    steps, batch = padded.shape[:2]
    if lengths.shape != (batch,) or lengths.max() > steps:
        raise RuntimeError(
            f"The input holds {batch} sequences of {steps} steps, which does not fit the lengths "
            f"{lengths.tolist()}. If its shape is [batch, time, ...], pass batch_first=True."
        )
    if lengths.min() < 1:
        raise RuntimeError("Every sequence needs a length of at least 1. Drop the empty ones.")
    if enforce_sorted and (lengths[1:] > lengths[:-1]).any():
        raise RuntimeError(
            "The lengths must run from longest to shortest. Pass enforce_sorted=False to have "
            "the sequences sorted for you."
        )


@composite
def pad_packed_sequence(
    sequence: PackedSequence,
    batch_first: bool = False,
    padding_value: float = 0.0,
    total_length: int | None = None,
) -> tuple[Tensor, Tensor]:
    """Undo `pack_padded_sequence`: the padded sequences in their first order, and their lengths."""
    data, batch_sizes, _, back = sequence
    steps = len(batch_sizes) if total_length is None else total_length
    if steps < len(batch_sizes):
        raise ValueError(f"total_length={steps} is below the longest length, {len(batch_sizes)}.")
    going = arange(int(batch_sizes[0])) < batch_sizes[:, None]
    padded = full((steps, going.shape[1], *data.shape[1:]), padding_value, dtype=data.dtype)
    padded[going.nonzero().unbind(1)] = data
    lengths = going.sum(0)
    if back is not None:
        padded, lengths = padded[:, back], lengths[back]
    return (padded.transpose(0, 1).contiguous() if batch_first else padded), lengths


def pack_sequence(sequences: Sequence[Tensor], enforce_sorted: bool = True) -> PackedSequence:
    """Pack a list of sequences."""
    lengths = [len(sequence) for sequence in sequences]
    return pack_padded_sequence(pad_sequence(sequences), lengths, enforce_sorted=enforce_sorted)


def unpack_sequence(packed_sequences: PackedSequence) -> list[Tensor]:
    """Undo `pack_sequence`."""
    return unpad_sequence(*pad_packed_sequence(packed_sequences))


explain_missing_names(__name__)
