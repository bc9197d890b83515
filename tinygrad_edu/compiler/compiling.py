"""All the stages, from traces to a function that can be called."""

import ctypes
import os
from collections.abc import Sequence

import numpy as np

from tinygrad_edu.compiler.cpu import native
from tinygrad_edu.compiler.cpu.emitting import Emitter, suits_blas, type_name
from tinygrad_edu.compiler.passes.generalizing import generalize
from tinygrad_edu.compiler.passes.planning import Plan
from tinygrad_edu.compiler.passes.simplifying import simplify
from tinygrad_edu.compiler.passes.two_threads import choose_axes, halve
from tinygrad_edu.compiler.passes.widening import widen_long_sums
from tinygrad_edu.compiler.program import Program, given_n, multiplications


class Compiled:
    """It holds no memory to work in, so any number of runs can share it."""

    def __init__(
        self,
        traces: Sequence[Program],
        sizes: Sequence[int],
        largest_batch: int,
        least_to_split: float,
    ) -> None:
        program = simplify(widen_long_sums(generalize(traces, sizes), largest_batch))
        products = [multiplications(op, largest_batch) for op in program.ops]
        self.work = sum(products) + sum(given_n(op.size, largest_batch) for op in program.ops)
        uses_blas = any(suits_blas(op, largest_batch) for op in program.ops)  # it has threads too
        can_split = (os.cpu_count() or 1) > 1 and not uses_blas
        axes = choose_axes(program, largest_batch, least_to_split) if can_split else {}
        self.halved = {op.option: axis for op, axis in axes.items() if op.name == "input"}
        self.program = program = halve(program, axes) if self.halved else program
        self.updated = [op.option for op in program.writes]
        self.listing, self.largest_batch = str(program), largest_batch
        self.plan = Plan(program)
        self.emitter = emitter = Emitter(self.plan, largest_batch)
        self.source = emitter.source()
        self.draws = any(op.name in ("random", "call") for op in program.ops)
        self.settings = [op.option for op in emitter.settings]

        data = {op.option: op.dtype for op in traces[0].ops if op.name == "input"}
        whole, real = np.dtype(np.int64), np.dtype(np.float64)
        pointers = [whole, whole, data["batch", "X"], data["batch", "y"], real, real, whole, real]
        pointers += [buffer.dtype for buffer in emitter.buffers]
        types = ["int64", "int64", *(f"{type_name(dtype)}*" for dtype in pointers)]
        arguments = [ctypes.c_int64] * 2 + [ctypes.c_void_p] * len(pointers)
        address = native.function_address(self.source, types)
        self.function = ctypes.CFUNCTYPE(ctypes.c_int64, *arguments)(address)
