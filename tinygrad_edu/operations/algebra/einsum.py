"""Einstein's notation, worked out as transposes, sums and matrix products."""

import math
import re
from collections.abc import Container, Sequence
from typing import Any

from tinygrad_edu.core.base import Tensor
from tinygrad_edu.core.messages.errors import require_tensor
from tinygrad_edu.core.observers.provenance import composite

type Labels = list[str]
_TERM = re.compile(r"([a-zA-Z]*)(\.\.\.)?([a-zA-Z]*)")


@composite
def einsum(equation: str, *operands: Any) -> Tensor:
    """Multiply tensors whose dimensions have letters, and sum over the letters that go missing.

    ``"ij,jk->ik"`` is the matrix product, and ``...`` stands for any other dimensions. With no
    arrow, the result has the letters that occur once, in alphabetical order.

    >>> tg.einsum("bi,bi->b", tg.ones(2, 3), tg.ones(2, 3))
    tensor([3., 3.])
    """
    if not isinstance(equation, str):
        raise NotImplementedError("einsum takes its equation as a string, such as 'ij,jk->ik'.")
    tensors = (
        operands[0] if len(operands) == 1 and isinstance(operands[0], list | tuple) else operands
    )
    terms, wanted = _parse(equation, tensors)
    _require_matching_sizes(tensors, terms)
    result, labels = _take_diagonals(tensors[0], terms[0])
    for turn in range(1, len(tensors)):
        needed = set(wanted).union(*terms[turn + 1 :])
        other = _take_diagonals(tensors[turn], terms[turn])
        result, labels = _contract(result, labels, *other, needed)
    result = _arrange(*_sum_out(result, labels, wanted), wanted)
    return result.contiguous() if len(tensors) > 1 else result  # of one tensor, it may be a view


def _parse(equation: str, tensors: Sequence[Tensor]) -> tuple[list[Labels], Labels]:
    """A label for each dimension of each operand, and the labels of the result."""
    left, arrow, right = equation.replace(" ", "").partition("->")
    texts = left.split(",")
    if len(texts) != len(tensors):
        raise RuntimeError(f"einsum: {equation!r} has {len(texts)} operands, not {len(tensors)}.")
    terms = []
    for text, tensor in zip(texts, tensors, strict=True):
        require_tensor(tensor, "einsum")
        terms.append(_labels(text, tensor.ndim - len(text) + len("...")))
        if len(terms[-1]) != tensor.ndim:
            raise RuntimeError(f"einsum: {text!r} does not fit the shape {list(tensor.shape)}.")
    every = [label for term in terms for label in term]
    if not arrow:
        right = "..." + "".join(sorted(x for x in every if x.isalpha() and every.count(x) == 1))
    wanted = _labels(right, len({label for label in every if not label.isalpha()}))
    if len(set(wanted).intersection(every)) != len(wanted):
        raise RuntimeError(f"einsum: {right!r} repeats a letter, or has one that no operand has.")
    return terms, wanted


def _labels(text: str, unnamed: int) -> Labels:
    """The dimensions under `...` are numbered from the right, which is how they broadcast."""
    match = _TERM.fullmatch(text)
    if match is None:
        raise RuntimeError(f"einsum: {text!r} may hold only letters, and one `...`.")
    before, dots, after = match.groups()
    return [*before, *map(str, range(-unnamed if dots else 0, 0)), *after]


def _require_matching_sizes(tensors: Sequence[Tensor], terms: list[Labels]) -> None:
    sizes: dict[str, int] = {}
    for tensor, term in zip(tensors, terms, strict=True):
        for label, size in zip(term, tensor.shape, strict=True):
            in_operand = tensor.shape[term.index(label)]
            known = in_operand if size == 1 or in_operand != size else sizes.setdefault(label, size)
            if known != size:
                name = repr(label) if label.isalpha() else "a dimension under `...`"
                raise RuntimeError(f"einsum: {name} has size {known}, and also size {size}.")


def _take_diagonals(x: Tensor, labels: Labels) -> tuple[Tensor, Labels]:
    """A letter that one operand has twice picks out the diagonal."""
    for second, label in enumerate(labels):
        if (first := labels.index(label)) != second:
            rest = [other for axis, other in enumerate(labels) if axis not in (first, second)]
            return _take_diagonals(x.diagonal(0, first, second), [*rest, label])
    return x, labels


def _sum_out(x: Tensor, labels: Labels, needed: Container[str]) -> tuple[Tensor, Labels]:
    axes = [axis for axis, label in enumerate(labels) if label not in needed]
    return x.sum(axes) if axes else x, [label for label in labels if label in needed]


def _arrange(x: Tensor, labels: Labels, order: Labels) -> Tensor:
    return x if labels == order else x.permute([labels.index(label) for label in order])


def _contract(
    a: Tensor, a_labels: Labels, b: Tensor, b_labels: Labels, needed: set[str]
) -> tuple[Tensor, Labels]:
    """[batch, rows, inner] times [batch, inner, columns], where each may be several dimensions."""
    a, a_labels = _sum_out(a, a_labels, needed.union(b_labels))
    b, b_labels = _sum_out(b, b_labels, needed.union(a_labels))
    sizes = dict(zip(a_labels, a.shape, strict=True))
    sizes |= {x: n for x, n in zip(b_labels, b.shape, strict=True) if sizes.get(x, 1) == 1}
    batch = [x for x in a_labels if x in b_labels and x in needed]
    inner = [x for x in a_labels if x in b_labels and x not in needed]
    rows = [x for x in a_labels if x not in b_labels]
    columns = [x for x in b_labels if x not in a_labels]

    def as_matrices(x: Tensor, labels: Labels, *groups: Labels) -> Tensor:
        order = [label for group in groups for label in group]
        x = _arrange(x, labels, order).expand([sizes[label] for label in order])
        return x.reshape([math.prod(sizes[label] for label in group) for group in groups])

    a = as_matrices(a, a_labels, batch, rows, inner)
    b = as_matrices(b, b_labels, batch, inner, columns)
    labels = batch + rows + columns
    return (a @ b if inner else a * b).reshape([sizes[label] for label in labels]), labels
