"""Decide how each value lies in memory, so that the matrix products can run along rows."""

from itertools import accumulate
from operator import mul
from typing import NamedTuple

from tinygrad_edu.compiler.cpu.scalars import ELEMENTWISE
from tinygrad_edu.compiler.program import VIEWS, N, Op, Program, connected
from tinygrad_edu.core.base import Shape
from tinygrad_edu.core.values.shapes import squeezed

_FEW_OUTPUTS = 16  # along fewer, the gradient of a weight would leave its vectors part empty
_DENSE = ("call", "random", "swap")  # these always give their result by rows


class Access(NamedTuple):
    """Element (i, j, …) of a value is at ``offset + i * strides[0] + …`` in its owner's buffer."""

    owner: Op
    offset: int
    strides: Shape


def row_major(shape: Shape) -> Shape:
    return tuple(accumulate(shape[:0:-1], mul, initial=1))[::-1][: len(shape)]


class Layouts:
    """It adds to the program the copies that a reshape or a product cannot do without."""

    def __init__(self, program: Program) -> None:
        self.transposed = _weights_to_transpose(program)
        ops, program.ops = program.ops, []
        for op in ops:
            args = list(op.args)
            for position in self._needing_a_copy(op):
                arg = args[position]
                args[position] = program.add("clone", [arg], arg.shape, arg.dtype)
                if op in self.transposed:
                    self.transposed.add(args[position])
            op.args = tuple(args)
            program.ops.append(op)

    def _needing_a_copy(self, op: Op) -> list[int]:
        if op.name == "reshape":
            only_adds_ones = squeezed(op.shape) == squeezed(op.args[0].shape)
            return [] if only_adds_ones or self._is_dense(op.args[0]) else [0]
        if op.name == "matmul":  # (a @ b)ᵀ = bᵀ @ aᵀ, so a transposed result runs along a's columns
            position, axis = (0, 0) if op in self.transposed else (1, 1)
            along_rows = self.access(op.args[position]).strides[axis] == 1 or op.shape[axis] == 1
            return [] if along_rows else [position]
        if op.name in ("call", "swap"):
            return [
                position
                for position, arg in enumerate(op.args)
                if not self._is_dense(arg) or arg.name in VIEWS
            ]
        return []

    def _is_dense(self, op: Op) -> bool:
        pairs = zip(self.access(op).strides, row_major(op.shape), op.shape, strict=True)
        return all(stride == dense or size == 1 for stride, dense, size in pairs)

    def access(self, op: Op) -> Access:
        if op.name not in VIEWS:
            is_turned = op in self.transposed
            return Access(
                op, 0, row_major(op.shape[::-1])[::-1] if is_turned else row_major(op.shape)
            )
        source = op.args[0]
        owner, offset, strides = self.access(source)
        if op.name == "permute":
            return Access(owner, offset, tuple(strides[axis] for axis in op.option))
        if op.name == "broadcast":
            return self.stretched(source, op.shape)
        if op.name == "slice":
            return cut(Access(owner, offset, strides), op.option)
        if squeezed(op.shape) != squeezed(source.shape):
            return Access(owner, offset, row_major(op.shape))
        real = iter(
            [stride for stride, size in zip(strides, source.shape, strict=True) if size != 1]
        )
        return Access(owner, offset, tuple(0 if size == 1 else next(real) for size in op.shape))

    def stretched(self, op: Op, shape: Shape) -> Access:
        """The access of a value that is broadcast to `shape`."""
        owner, offset, strides = self.access(op)
        own = [0 if size == 1 else stride for stride, size in zip(strides, op.shape, strict=True)]
        return Access(owner, offset, (*[0] * (len(shape) - len(own)), *own))


def cut(access: Access, cuts: tuple[tuple[int, int], ...]) -> Access:
    pairs = list(zip(cuts, access.strides, strict=True))
    offset = access.offset + sum(start * stride for (start, _), stride in pairs)
    return Access(access.owner, offset, tuple(step * stride for (_, step), stride in pairs))


def _weights_to_transpose(program: Program) -> set[Op]:
    """Each W of an ``x @ W.T``, with all that meets it element by element: its gradient, say."""
    pairs = [(op, arg) for op in program.ops if op.name in ELEMENTWISE for arg in op.args]
    links = [
        (a, b)
        for a, b in [*pairs, *program.writes.items()]
        if a.shape == b.shape and not {a.name, b.name}.intersection((*VIEWS, *_DENSE))
    ]
    turned = [
        op.args[1] for op in program.ops if op.name == "matmul" and op.args[1].name == "permute"
    ]
    weights = {op.args[0] for op in turned if op.args[0].name == "input" and op.size < N // 2}
    weights = {op for op in weights if op.shape[0] >= _FEW_OUTPUTS}
    return weights.union(*(group for group in connected(links) if weights.intersection(group)))
