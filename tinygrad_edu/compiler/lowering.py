"""Write each base primitive in the operations that the later stages know."""

from typing import Any

import numpy as np

from tinygrad_edu.compiler.cpu.scalars import ELEMENTWISE
from tinygrad_edu.compiler.program import REDUCTIONS, NotCompilable, Op, Program
from tinygrad_edu.core.base import Array, Shape
from tinygrad_edu.core.observers.provenance import is_ours, user_place
from tinygrad_edu.core.primitive import Primitive
from tinygrad_edu.core.values.generator import Generator, current_generator
from tinygrad_edu.primitives.indexing import INDEX, Key

_INDEX_TYPE = np.dtype(np.int64)


def lower(program: Program, primitive: Primitive, inputs: list[Any], result: Array) -> Op:
    """A primitive with no form of its own here becomes a call back into its NumPy forward."""
    # One of the user's own may have the name of one of ours, and compute something else.
    name = primitive.forward.__name__ if is_ours(primitive.forward.__code__) else ""
    lowering = _Lowering(program, result)
    if any(isinstance(x, Op) and x.dtype == np.float16 for x in inputs):
        raise NotCompilable("it computes in float16", user_place())
    generator = current_generator()
    if any(isinstance(x, Generator) and x is not generator for x in inputs):
        raise NotCompilable("it draws from a generator of its own", user_place())
    is_masked = name == "index" and any(index.dtype == bool for index in inputs[2:])
    if is_masked or name == "nonzero":
        raise NotCompilable("the shape of a result depends on a tensor's values", user_place())
    if name in ELEMENTWISE and (name != "pow" or result.dtype.kind == "f"):
        return lowering.elementwise(name, *inputs[: 1 if name in ("cast", "clone") else None])
    if name in REDUCTIONS:
        return lowering.reduce(name, inputs[0], inputs[1])
    op = getattr(lowering, name)(*inputs) if hasattr(lowering, name) else None
    if op is not None:
        return op  # type: ignore[no-any-return]
    options = tuple(
        Op if isinstance(x, Op) else "generator" if x is generator else x for x in inputs
    )
    return lowering.make("call", [x for x in inputs if isinstance(x, Op)], (primitive, options))


class _Lowering:
    """A method for each primitive, with its inputs. It may give None, to have NumPy do it."""

    def __init__(self, program: Program, result: Array) -> None:
        self.add, self.shape, self.dtype = program.add, result.shape, result.dtype

    def make(self, name: str, args: Any, option: Any = None) -> Op:
        return self.add(name, args, self.shape, self.dtype, option)

    def operand(self, value: Any, dtype: Any) -> Op:
        if isinstance(value, Op):
            return value
        is_flag = isinstance(value, bool | np.bool_) and dtype != np.dtype(bool)
        return self.add("number", (), (), bool if is_flag else dtype, np.asarray(value).item())

    def elementwise(self, name: str, *inputs: Any) -> Op:
        is_choice = name in ("where", "keep")
        dtype = self.dtype if is_choice else next(x.dtype for x in inputs if isinstance(x, Op))
        return self.make(name, [self.operand(value, dtype) for value in inputs])

    def compare(self, name: str, a: Op, b: Any) -> Op:
        b = self.operand(b, a.dtype)
        return self.add(name, [a, b], np.broadcast_shapes(a.shape, b.shape), bool)

    def positions(self, shape: Shape, axis: int) -> Op:
        """0, 1, 2, … along one axis."""
        only = tuple(size if other == axis else 1 for other, size in enumerate(shape))
        return self.add("positions", (), only, _INDEX_TYPE, axis)

    def viewed(self, x: Op, shape: Shape) -> Op:
        return self.add("reshape", [x], shape, x.dtype)

    def full(self, shape: Shape, value: float, dtype: Any) -> Op:
        return self.make("broadcast", [self.add("number", (), (), dtype, value)])

    # Views

    def reshape(self, x: Op, shape: Shape) -> Op:
        return self.viewed(x, self.shape)

    def broadcast(self, x: Op, shape: Shape) -> Op:
        return self.make("broadcast", [x])

    def permute(self, x: Op, axes: Shape) -> Op:
        return self.make("permute", [x], tuple(axes))

    def subarray(self, x: Op, key: Key) -> Op:
        cuts, shape = _cuts(key, x.shape)
        return self.viewed(self.add("slice", [x], shape, x.dtype, cuts), self.shape)

    # Reductions and products

    def reduce(self, name: str, x: Op, axes: Shape) -> Op:
        kept = tuple(1 if axis in axes else size for axis, size in enumerate(x.shape))
        terms = self.add("cast", [x], x.shape, self.dtype)
        return self.viewed(self.add(name, [terms], kept, self.dtype), self.shape)

    def shift_for_exp(self, x: Op, axes: Shape) -> Op:
        return self.reduce("amax", x, axes)

    def matmul(self, a: Op, b: Op) -> Op | None:
        if len(b.shape) > 2 or self.dtype.kind != "f":
            return None
        rows = int(np.prod(a.shape[:-1]))
        columns = b.shape[1] if len(b.shape) == 2 else 1
        pair = self.viewed(a, (rows, b.shape[0])), self.viewed(b, (b.shape[0], columns))
        return self.viewed(self.add("matmul", pair, (rows, columns), self.dtype), self.shape)

    matrix_vector = vector_matrix = dot = matmul

    # Indexing

    def check_range(self, x: Op, low: float, high: float, *_: Any) -> Op:
        return self.add(
            "check", [x, self.operand(low, x.dtype), self.operand(high, x.dtype)], (), bool
        )

    def check_labels(self, labels: Op, classes: int, ignored: int | None) -> Op:
        counted = self.compare("ne", labels, 0 if ignored is None else ignored)
        self.check_range(
            self.add("keep", [labels, counted], labels.shape, labels.dtype), 0, classes - 1
        )
        return labels

    def one_hot(self, labels: Op, classes: int, dtype: Any) -> Op:
        column = self.viewed(labels, (*labels.shape, 1))
        return self.make("cast", [self.compare("eq", column, self.positions(self.shape, 1))])

    def pick(self, x: Op, labels: Op) -> Op:
        self.check_range(labels, 0, x.shape[1] - 1)
        return self.make("gather", [x, self.positions(self.shape, 0), labels])

    def index(self, x: Op, key: Key, *indices: Op) -> Op | None:
        lined_up = self._leading(key, indices, x.shape)
        return None if lined_up is None else self.make("gather", [x, *lined_up])

    def scatter_add(self, values: Op, shape: Shape, key: Key, *indices: Op) -> Op | None:
        if not indices:
            cuts, part = _cuts(key, shape)
            return self.make("paste", [self.viewed(values, part)], (cuts,))
        lined_up = self._leading(key, indices, shape)
        return None if lined_up is None else self.make("scatter", [values, *lined_up])

    def _leading(self, key: Key, indices: tuple[Op, ...], shape: Shape) -> list[Op] | None:
        """Indices into the first axes, checked, and shaped to broadcast against the result."""
        if key[: len(indices)] != (INDEX,) * len(indices) or key[len(indices) :] not in (
            (),
            (...,),
        ):
            return None
        if any(index.dtype == bool for index in indices):
            return None
        for index, size in zip(indices, shape, strict=False):
            self.check_range(index, 0, size - 1)
        rest = (1,) * (len(shape) - len(indices))
        return [self.viewed(index, index.shape + rest) for index in indices]

    def cat(self, axis: int, starts: Shape, *parts: Op) -> Op:
        cuts = [
            tuple((start * (other == axis), 1) for other in range(len(self.shape)))
            for start in starts[:-1]
        ]
        return self.make("paste", parts, tuple(cuts))

    def index_put(self, x: Op, values: Any, key: Key, *indices: Op) -> Op | None:
        if key != (...,):
            return None
        values = self.operand(values, self.dtype)
        return self.make("broadcast", [self.add("cast", [values], values.shape, self.dtype)])

    # Random draws

    def coin_flips(self, shape: Shape, p: float, dtype: Any, generator: Any) -> Op:
        draws = self.add("random", (), shape, np.float64)
        return self.make("cast", [self.compare("lt", draws, p)])


def _cuts(key: Key, shape: Shape) -> tuple[tuple[tuple[int, int], ...], Shape]:
    """A key of integers and slices as (start, step) for each axis, and the lengths taken."""
    items = [item for item in key if item is not None]
    at = items.index(...) if ... in items else len(items)
    items[at : at + 1] = [slice(None)] * (len(shape) - len(items) + (... in items))
    picked = [range(size)[item] for item, size in zip(items, shape, strict=True)]
    ranges = [range(p, p + 1) if isinstance(p, int) else p for p in picked]
    return tuple((r.start, r.step) for r in ranges), tuple(map(len, ranges))
