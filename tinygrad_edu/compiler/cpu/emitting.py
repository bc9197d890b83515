"""Write a plan as the Python source of one function, which runs the steps of an epoch."""

from typing import Any

import numpy as np

from tinygrad_edu.compiler.cpu.loops import Nest, indented
from tinygrad_edu.compiler.cpu.scalars import ELEMENTWISE
from tinygrad_edu.compiler.passes.layouts import Access, cut
from tinygrad_edu.compiler.passes.planning import Kernel, Plan
from tinygrad_edu.compiler.program import REDUCTIONS, N, Op, given_n, in_terms_of_n, multiplications
from tinygrad_edu.core.base import Shape
from tinygrad_edu.core.values.broadcasting import LONG_SUM

FIXED_PARAMETERS = [
    "first",
    "last",
    "bounds",
    "order",
    "X",
    "y",
    "settings",
    "numbers",
    "outside",
    "total",
]
DONE = -1
_COMBINE = {"sum": "{0} + {1}", "amax": "larger({0}, {1})", "amin": "smaller({0}, {1})"}
_BLAS_FROM = 100_000_000  # multiplications, at the batch size that is planned for


def suits_blas(op: Op, n: int) -> bool:
    """It is faster at a large product. It adds in blocks, so it is more exact at a long one."""
    is_long = op.name == "matmul" and given_n(op.args[0].shape[1], n) > LONG_SUM
    return is_long or multiplications(op, n) >= _BLAS_FROM


def type_name(dtype: np.dtype[Any]) -> str:
    return "uint8" if dtype.kind == "b" else dtype.name


def _typed(value: Any, dtype: np.dtype[Any]) -> str:
    return f"uint8(bool({value}))" if dtype.kind == "b" else f"{type_name(dtype)}({value})"


def _is_literal(number: Any) -> bool:
    """The other numbers come in an array of float64, which would round a huge integer."""
    return number in (0, 1) or (type(number) is int and 2**53 < abs(number) < 2**63)


def _unit_strides(access: Access, shape: Shape) -> Access:
    """Any stride is true of an axis of length 1, and 1 is what BLAS can take."""
    pairs = zip(access.strides, shape, strict=True)
    return access._replace(strides=tuple(1 if size == 1 else stride for stride, size in pairs))


class Emitter:
    def __init__(self, plan: Plan, batch_size: int) -> None:
        self.plan, self.layouts, self.batch_size = plan, plan.layouts, batch_size
        self.names = {op: f"v{number}" for number, op in enumerate(plan.program.ops)}
        self.buffers = list(dict.fromkeys(plan.buffers.values()))
        ops = plan.program.ops
        self.numbers = [op for op in ops if op.name == "number" and not _is_literal(op.option)]
        self.calls = [op for op in ops if op.name == "call"]
        self.settings = [op for op in ops if op.name == "input" and op.option[0] == "setting"]
        self.uses_blas = False

    def source(self) -> str:
        loss = self.plan.program.loss
        assert loss is not None
        step = ["start = bounds[step]", "n = bounds[step + 1] - start", *self._inputs()]
        for kernel in self.plan.kernels:
            step += ["", f"# {', '.join(op.name for op in kernel.ops)}", *self._kernel(kernel)]
        value = self._element(self.layouts.access(loss), Nest((), []))
        step += ["", f"if not math.isfinite({value}):", "    return step"]
        step += [f"total[0] += {value}", f"total[1] += float64({value}) * n"]
        body = ["buffers_do_not_overlap()", *self._numbers(), "for step in range(first, last):"]
        parameters = ", ".join([*FIXED_PARAMETERS, *(buffer.name for buffer in self.buffers)])
        lines = [f"def epoch({parameters}):", *indented([*body, *indented(step), f"return {DONE}"])]
        return "\n".join(lines) + "\n"

    def _numbers(self) -> list[str]:
        """Their values stay out of the source, so that other values can use the same code."""
        lines = []
        for op in self.plan.program.ops:
            if op.name == "number":
                value = (
                    f"numbers[{self.numbers.index(op)}]" if op in self.numbers else int(op.option)
                )
                lines.append(f"{self._variable(op)} = {_typed(value, op.dtype)}")
        return lines

    def _inputs(self) -> list[str]:
        lines = []
        for op in self.plan.program.ops:
            if op.name == "size":
                lines.append(f"{self._variable(op)} = {_typed(in_terms_of_n(op.option), op.dtype)}")
            elif op in self.settings:
                at = f"step * {len(self.settings)} + {self.settings.index(op)}"
                lines.append(f"{self._variable(op)} = settings[{at}]")
            elif op.name == "input" and op.option[0] == "batch":
                width, name = op.size // N, self.plan.buffers[op].name
                copy = f"{name}[i * {width} + j] = {op.option[1]}[order[start + i] * {width} + j]"
                lines += ["for i in range(n):", f"    for j in range({width}):", f"        {copy}"]
        return lines

    def _variable(self, op: Op) -> str:
        return self._element(Access(op, 0, ()), Nest((), []))

    def _element(self, access: Access, nest: Nest, further: str = "") -> str:
        buffer = self.plan.buffers.get(access.owner)
        if buffer is None:
            return self.names[access.owner]
        return f"{buffer.name}[{further}{nest.position(access)}]"

    def _kernel(self, kernel: Kernel) -> list[str]:
        if kernel.shape is not None:
            return self._fused(kernel, kernel.shape)
        (op,) = kernel.ops
        return getattr(self, f"_{op.name}")(op)  # type: ignore[no-any-return]

    # Element-wise work

    def _fused(self, kernel: Kernel, shape: Shape) -> list[str]:
        last = kernel.ops[-1]
        ops = kernel.ops[:-1] if last.name in (*REDUCTIONS, "check") else kernel.ops
        reads = {
            arg: self.layouts.stretched(arg, shape)
            for op in kernel.ops
            for arg in op.args[op.name == "gather" :]
        }
        stores = {
            op: self.layouts.stretched(op, shape) for op in kernel.ops if op in self.plan.buffers
        }
        writes = {old: self.layouts.stretched(old, shape) for old in kernel.writes}
        special = {
            op: self._special_access(op, shape) for op in ops if op.name in ("gather", "positions")
        }
        strides = [a.strides for part in (reads, stores, writes, special) for a in part.values()]
        nest = Nest(shape, strides, backward=any(op in self.layouts.transposed for op in ops))

        def read(arg: Op) -> str:
            return f"{self.names[arg]}_" if arg in ops else self._element(reads[arg], nest)

        body = []
        for op in ops:
            if op.name == "positions":
                text = nest.position(special[op])
            elif op.name == "gather":
                text = self._element(
                    special[op], nest, self._rows(op.args[0], list(map(read, op.args[1:])))
                )
            else:
                constants = {"zero": _typed(0, op.dtype), "one": _typed(1, op.dtype)}
                text = ELEMENTWISE[op.name].format(*map(read, op.args), **constants)
            is_right_type = op.dtype.kind == "f" and op.name not in ("cast", "positions")
            body.append(f"{read(op)} = {text if is_right_type else _typed(text, op.dtype)}")
        for op in ops:
            if op in self.plan.stored:
                body.append(
                    f"{self._element(self.layouts.stretched(op, shape), nest)} = {read(op)}"
                )
        body += [
            f"{self._element(writes[old], nest)} = {read(new)}"
            for old, new in kernel.writes.items()
        ]

        if last.name == "check":
            x, low, high = map(read, last.args)
            checking = nest.around([*body, f"fine &= ({low} <= {x}) & ({x} <= {high})"])
            return ["fine = True", *checking, "if not fine:", "    return step"]
        if last.name in REDUCTIONS:
            return self._reduce(last, nest, body, read(last.args[0]), shape)
        return nest.around(body)

    def _special_access(self, op: Op, shape: Shape) -> Access:
        if op.name == "positions":
            counts = [int(axis == op.option) for axis in range(len(op.shape))]
            return Access(op, 0, tuple(counts))
        owner, offset, strides = self.layouts.access(op.args[0] if op.name == "gather" else op)
        rest = strides[len(op.args) - 1 :]
        return Access(owner, offset, (0,) * (len(shape) - len(rest)) + rest)

    def _rows(self, table: Op, indices: list[str]) -> str:
        strides = map(in_terms_of_n, self.layouts.access(table).strides)
        return "".join(
            f"{index} * {stride} + " for index, stride in zip(indices, strides, strict=False)
        )

    def _reduce(self, op: Op, nest: Nest, body: list[str], term: str, shape: Shape) -> list[str]:
        limits: Any = np.iinfo(op.dtype) if op.dtype.kind in "iu" else None
        lowest, highest = (limits.min, limits.max) if limits else ("-math.inf", "math.inf")
        lowest, highest = (0, 1) if op.dtype.kind == "b" else (lowest, highest)
        start = _typed({"sum": 0, "amax": lowest, "amin": highest}[op.name], op.dtype)
        access = self.layouts.stretched(op, shape)
        target = self._element(access, nest)
        is_kept = [access.strides[axis] != 0 for axis in nest.axes]
        if is_kept == sorted(is_kept, reverse=True):  # the inner loops are the reduced ones
            so_far, outer = f"{self.names[op]}_", sum(is_kept)
            inner = nest.around(
                [*body, f"{so_far} = {_COMBINE[op.name].format(so_far, term)}"], outer
            )
            return nest.around([f"{so_far} = {start}", *inner, f"{target} = {so_far}"], 0, outer)
        return self._fill(op, start) + nest.around(
            [*body, f"{target} = {_COMBINE[op.name].format(target, term)}"]
        )

    def _fill(self, op: Op, text: str) -> list[str]:
        nest = Nest((op.size,), [])
        return nest.around([f"{self._element(Access(op, 0, (1,)), nest)} = {text}"])

    # Work that has a kernel to itself

    def _random(self, op: Op) -> list[str]:
        return self._fill(op, "uniform(outside)")

    def _call(self, op: Op) -> list[str]:
        return [
            f"if call_numpy(outside, {self.calls.index(op)}, n):  # {op.option[0].name}",
            "    return step",
        ]

    def _swap(self, op: Op) -> list[str]:
        mine, theirs = (self.plan.buffers[value].name for value in (*op.args, op))
        return [f"swap(outside, {in_terms_of_n(op.size)}, {mine}, {theirs})"]

    def _paste(self, op: Op) -> list[str]:
        is_covered = sum(part.size for part in op.args) == op.size
        lines = [] if is_covered else self._fill(op, _typed(0, op.dtype))
        for part, cuts in zip(op.args, op.option, strict=True):
            source, target = self.layouts.access(part), cut(self.layouts.access(op), cuts)
            nest = Nest(part.shape, [source.strides, target.strides])
            lines += nest.around([f"{self._element(target, nest)} = {self._element(source, nest)}"])
        return lines

    def _scatter(self, op: Op) -> list[str]:
        ranks = max(len(arg.shape) for arg in op.args)
        shapes = [(1,) * (ranks - len(arg.shape)) + arg.shape for arg in op.args]
        shape = tuple(max(sizes) for sizes in zip(*shapes, strict=True))
        reads = [self.layouts.stretched(arg, shape) for arg in op.args]
        target = self._special_access(op, shape)
        nest = Nest(shape, [access.strides for access in (*reads, target)])
        value, *indices = (self._element(access, nest) for access in reads)
        adding = f"{self._element(target, nest, self._rows(op, indices))} += {value}"
        return self._fill(op, _typed(0, op.dtype)) + nest.around([adding])

    def _matmul(self, op: Op) -> list[str]:
        a, b, c = map(self.layouts.access, (*op.args, op))
        (rows, columns), inner = op.shape, op.args[0].shape[1]
        a, b = _unit_strides(a, (rows, inner)), _unit_strides(b, (inner, columns))
        if op in self.layouts.transposed:
            a, b, c = (x._replace(strides=x.strides[::-1]) for x in (b, a, c))
            rows, columns = columns, rows
        if given_n(columns, 1) != columns:  # `product` has to know how wide its result is
            nest = Nest((rows, inner, columns), [(1, 0, 0), (0, 1, 0)])
            spread = [(a, (*a.strides, 0)), (b, (0, *b.strides)), (c, (c.strides[0], 0, 1))]
            x, y, z = (self._element(m._replace(strides=s), nest) for m, s in spread)
            return self._fill(op, _typed(0, op.dtype)) + nest.around([f"{z} += {x} * {y}"])
        sizes = ", ".join(map(in_terms_of_n, (rows, inner, columns)))
        operands = []
        for access, strides in ((a, a.strides), (b, b.strides[:1]), (c, ())):
            numbers = map(in_terms_of_n, (access.offset, *strides) if strides else ())
            operands.append(", ".join([self.plan.buffers[access.owner].name, *numbers]))
        if suits_blas(op, self.batch_size) and 1 in a.strides and 0 not in (*a.strides, *b.strides):
            self.uses_blas = True
            return [f"blas_product(outside, {sizes}, {', '.join(operands)})"]
        return [f"product({sizes}, {', '.join(operands)})"]
