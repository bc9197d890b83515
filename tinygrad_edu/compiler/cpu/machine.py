"""A compiled program, with the memory that it works in."""

import ctypes
from typing import Any

import numpy as np

from tinygrad_edu.compiler.compiling import Compiled
from tinygrad_edu.compiler.cpu.emitting import DONE
from tinygrad_edu.compiler.program import OUTSIDE, Op, given_n
from tinygrad_edu.core.base import Array
from tinygrad_edu.core.values.generator import Generator, current_generator

_ALIGNMENT = 64
_Callback = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_int64, ctypes.c_int64)


class Machine:
    """It runs steps on the rows of `X` and `y`. `inputs` has what they read and update, by key."""

    def __init__(self, compiled: Compiled, X: Array, y: Array) -> None:
        self.compiled, self._plan, emitter = compiled, compiled.plan, compiled.emitter
        self._memory = {}
        for buffer in emitter.buffers:
            size = max(given_n(op.size, compiled.largest_batch) for op in buffer.values)
            self._memory[buffer] = _aligned(size, buffer.dtype)
        self.inputs: dict[Any, Array] = {}
        for op in compiled.program.ops:
            if op.name == "constant":
                self._array(op)[...] = op.option
            elif op.name == "input" and op.option[0] not in ("batch", "setting"):
                self.inputs[op.option] = self._array(op)

        self._data = X, y
        self._numbers = np.array([op.option for op in emitter.numbers], np.float64)
        self._total, self.is_interrupted = np.zeros(2), False
        self._outside = np.zeros(len(OUTSIDE), np.uint64)
        if emitter.calls:
            self._callback = _Callback(self._call_numpy)
            self.connect(call_numpy=self._callback)
        if emitter.uses_blas:
            self.connect(sgemm=_from_blas("sgemm"), dgemm=_from_blas("dgemm"))
        fixed = [self._numbers, self._outside, self._total, *self._memory.values()]
        self._addresses = [ctypes.c_void_p(array.ctypes.data) for array in fixed]

    def connect(self, **addresses: Any) -> None:
        """Tell the machine code where something outside it is."""
        for name, address in addresses.items():
            self._outside[OUTSIDE.index(name)] = ctypes.cast(address, ctypes.c_void_p).value or 0

    def run(
        self,
        generator: Generator,
        first: int,
        last: int,
        bounds: Array,
        order: Array,
        settings: Array,
    ) -> Array | None:
        """The sum of the steps' losses, and of each times its batch size.

        None if a check failed or a loss was not finite. Plain steps can then tell why.
        """
        if self.compiled.draws:
            function, state = generator.addresses()
            self.connect(next_word=function, random_state=state)
        self._total[:] = 0
        given = (array.ctypes.data for array in (bounds, order, *self._data, settings))
        status = self.compiled.function(first, last, *given, *self._addresses)
        return self._total if status == DONE else None

    def _array(self, op: Op, n: int = 0) -> Array:
        shape = tuple(given_n(size, n) for size in op.shape)
        flat = self._memory[self._plan.buffers[op]][: given_n(op.size, n)]
        return (
            flat.reshape(shape[::-1]).T
            if op in self._plan.layouts.transposed
            else flat.reshape(shape)
        )

    def _call_numpy(self, number: int, n: int) -> int:
        op = self.compiled.emitter.calls[number]
        primitive, options = op.option
        arrays = (self._array(arg, n) for arg in op.args)
        try:
            inputs = [next(arrays) if option is Op else _filled_in(option, n) for option in options]
            with np.errstate(all="ignore"):
                self._array(op, n)[...] = primitive.forward(*inputs)
        except Exception:  # it cannot pass through the machine code
            return 1
        return int(self.is_interrupted)


def _filled_in(option: Any, n: int) -> Any:
    if isinstance(option, slice):
        return slice(*_filled_in((option.start, option.stop, option.step), n))
    if type(option) is tuple:
        return tuple(_filled_in(item, n) for item in option)
    if isinstance(option, str) and option == "generator":
        return current_generator()
    return given_n(option, n) if type(option) is int else option


def _aligned(size: int, dtype: np.dtype[Any]) -> Array:
    """A vector that straddles two cache lines takes twice as long to load."""
    spare = np.zeros(size * dtype.itemsize + _ALIGNMENT, np.uint8)
    start = -spare.ctypes.data % _ALIGNMENT
    return spare[start : start + size * dtype.itemsize].view(dtype)


def _from_blas(name: str) -> Any:
    from numba.extending import get_cython_function_address

    return get_cython_function_address("scipy.linalg.cython_blas", name)
