"""Fuse operations into loops, and give a buffer to each value that outlives its loop."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from tinygrad_edu.compiler.cpu.scalars import ELEMENTWISE
from tinygrad_edu.compiler.passes.layouts import Layouts
from tinygrad_edu.compiler.program import REDUCTIONS, VIEWS, Op, Program
from tinygrad_edu.core.base import Shape

GIVEN = ("input", "constant", "number", "size")
_FUSES = (*ELEMENTWISE, "positions", "gather")
_COSTLY = ("exp", "sigmoid", "tanh")


@dataclass(eq=False)
class Kernel:
    """One nest of loops over `shape`, or one product. A reduction can only come last."""

    shape: Shape | None  # None if nothing can join it
    ops: list[Op] = field(default_factory=list)
    writes: dict[Op, Op] = field(default_factory=dict)

    def takes(self, op: Op) -> bool:
        fits = op.name in _FUSES and op.shape == self.shape
        return fits and not _stands_alone(op) and not _stands_alone(self.ops[-1])


@dataclass(eq=False)
class Buffer:
    name: str
    dtype: np.dtype[Any]
    values: list[Op]  # that live in it, one after the other


def _stands_alone(op: Op) -> bool:
    """Alone, a costly function runs as one long loop, which short rows would keep from vectors."""
    return op.name in _COSTLY and op.size > op.shape[-1] if op.shape else False


def _loop_shape(op: Op) -> Shape | None:
    """What the loops of a kernel that ends in this operation run over, if others can join them."""
    if op.name in (*REDUCTIONS, "check"):
        return op.args[0].shape
    return op.shape if op.name in _FUSES else None


class Plan:
    def __init__(self, program: Program) -> None:
        self.program, self.layouts = program, Layouts(program)
        self.owners = {op: self.layouts.access(op).owner for op in program.ops}
        # A write may land on a value that is still needed, so it goes through an operation.
        position = {op: number for number, op in enumerate(program.ops)}
        targets = sorted(program.writes, key=lambda old: position[program.writes[old]])
        # One input's old value may be another's new one. That is copied ahead of all the writes.
        handed_on = [old for old in targets if self.owners[program.writes[old]] in program.writes]
        for old in handed_on + targets:
            copy = program.add("clone", [program.writes[old]], old.shape, old.dtype)
            program.writes[old] = self.owners[copy] = copy
            if old in self.layouts.transposed:
                self.layouts.transposed.add(copy)
        pinned: set[Op] = set()
        self.kernels = self._fuse(pinned)
        while late := self._reads_after_a_write():
            pinned |= late
            self.kernels = self._fuse(pinned)
        self.buffers: dict[Op, Buffer] = {}
        self._share_out_buffers()

    def _fuse(self, pinned: set[Op]) -> list[Kernel]:
        """Go backward. An operation joins the first loop that uses it, if it has that shape."""
        kernels: list[Kernel] = []  # the last to run comes first
        uses: dict[Op, list[tuple[int, bool]]] = defaultdict(list)  # (kernel, element for element)
        targets = {new: old for old, new in self.program.writes.items()}
        for op in reversed(self.program.ops):
            if op.name in GIVEN or op.name in VIEWS:
                continue
            first = max((number for number, _ in uses[op]), default=len(kernels) - 1)
            is_wanted = bool(uses[op]) or (op in targets and bool(kernels))
            is_read_in_step = all(is_direct for number, is_direct in uses[op] if number == first)
            if op in pinned or not (is_wanted and is_read_in_step and kernels[first].takes(op)):
                first = len(kernels)
                kernels.append(Kernel(_loop_shape(op)))
            kernels[first].ops.insert(0, op)
            if op in targets:
                kernels[first].writes[targets[op]] = op
            for position, arg in enumerate(op.args):
                is_direct = arg.name not in VIEWS and not (op.name == "gather" and position == 0)
                uses[self.owners[arg]].append((first, is_direct))
        return kernels[::-1]

    def _reads_after_a_write(self) -> set[Op]:
        """Fusing delays an operation, which must not take it past a write to what it reads."""
        written: set[Op] = set()
        late = set()
        for kernel in self.kernels:
            for op in kernel.ops:
                for arg in op.args:
                    is_safe_here = arg.name not in VIEWS and op.name != "gather"
                    owner = self.owners[arg]
                    if owner in written or (owner in kernel.writes and not is_safe_here):
                        late.add(op)
            written.update(kernel.writes)
        return late

    def _share_out_buffers(self) -> None:
        """A buffer is free again once its value has been read for the last time."""
        home = {op: kernel for kernel in self.kernels for op in kernel.ops}
        last_read: dict[Op, Kernel] = {}
        in_memory = set()  # a lone number can stay in a variable, unless a product or call reads it
        for kernel in self.kernels:
            for op in kernel.ops:
                for owner in (self.owners[arg] for arg in op.args):
                    if home.get(owner) is not kernel:
                        last_read[owner] = kernel
                    if op.name in ("matmul", "call", "gather", "swap"):
                        in_memory.add(owner)
        self.stored = set(last_read) | {self.owners[self.program.loss]}  # type: ignore[index]
        for op in self.program.ops:
            if op.name in ("input", "constant") or (op.name in GIVEN and op in in_memory):
                self.buffers[op] = Buffer(f"{op.name}{len(self.buffers)}", op.dtype, [op])
        free: dict[Any, list[Buffer]] = defaultdict(list)
        for kernel in self.kernels:
            for op in kernel.ops:
                needs_memory = op.size != 1 or op in in_memory or kernel.shape is None
                if needs_memory and (op in self.stored or kernel.shape is None):
                    spare = free[op.dtype]
                    name = f"buffer{len(set(self.buffers.values()))}"
                    self.buffers[op] = spare.pop() if spare else Buffer(name, op.dtype, [])
                    self.buffers[op].values.append(op)
            for op, reader in last_read.items():
                is_loss = op is self.owners[self.program.loss]  # type: ignore[index]
                if reader is kernel and op in self.buffers and op.name not in GIVEN and not is_loss:
                    free[op.dtype].append(self.buffers[op])
