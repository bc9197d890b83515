"""All the stages, from traces to a function that can be called."""

from __future__ import annotations

import ctypes
from collections.abc import Sequence

import numpy as np

from tinygrad_edu.codegen import native
from tinygrad_edu.codegen.emitting import Emitter, type_name
from tinygrad_edu.codegen.generalizing import generalize
from tinygrad_edu.codegen.planning import Plan
from tinygrad_edu.codegen.program import Program, given_n
from tinygrad_edu.codegen.simplifying import simplify


class Compiled:
    """It holds no memory to work in, so any number of runs can share it."""

    def __init__(self, traces: Sequence[Program], sizes: Sequence[int], largest_batch: int) -> None:
        self.program = program = simplify(generalize(traces, sizes))
        self.listing, self.largest_batch = str(program), largest_batch
        self.plan = Plan(program)
        self.emitter = emitter = Emitter(self.plan, largest_batch)
        self.source = emitter.source()
        self.draws = any(op.name in ("random", "call") for op in program.ops)
        products = [op.size * op.args[0].shape[1] for op in program.ops if op.name == "matmul"]
        self.work = given_n(sum(products) + sum(op.size for op in program.ops), largest_batch)

        data = {op.option: op.dtype for op in traces[0].ops if op.name == "input"}
        whole, real = np.dtype(np.int64), np.dtype(np.float64)
        pointers = [whole, whole, data["batch", "X"], data["batch", "y"], real, real, whole, real]
        pointers += [buffer.dtype for buffer in emitter.buffers]
        types = ["int64", "int64", *(f"{type_name(dtype)}*" for dtype in pointers)]
        arguments = [ctypes.c_int64] * 2 + [ctypes.c_void_p] * len(pointers)
        address = native.function_address(self.source, types)
        self.function = ctypes.CFUNCTYPE(ctypes.c_int64, *arguments)(address)
