"""The machines that run a compiled step: one, or two side by side if the step was split."""

import ctypes
import sys
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from typing import Any

import numpy as np

from tinygrad_edu._tensor import Tensor
from tinygrad_edu.compiler.compiling import Compiled
from tinygrad_edu.compiler.cpu.machine import Machine
from tinygrad_edu.compiler.passes.two_threads import SECOND_HALF
from tinygrad_edu.core.base import Array
from tinygrad_edu.core.values.generator import Generator, current_generator
from tinygrad_edu.operations.arranging.indexing import at_axis

if sys.platform == "win32":
    _give_way = ctypes.windll.kernel32.SwitchToThread
else:
    _give_way = ctypes.CDLL(None).sched_yield


class Team:
    """It runs steps on the rows of `X` and `y`, and on copies of the tensors that `load` gives."""

    def __init__(self, compiled: Compiled, X: Array, y: Array) -> None:
        self.compiled = compiled
        data = np.ascontiguousarray(X), np.ascontiguousarray(y)
        self.machines = [Machine(compiled, *data) for _ in range(2 if compiled.halved else 1)]
        self._threads = ThreadPoolExecutor(1), ThreadPoolExecutor(1)  # each starts at its first use
        if compiled.halved:
            self._notes = np.zeros((2, 32), np.int64)  # far enough apart to share no cache line
            for number, machine in enumerate(self.machines):
                machine.inputs.pop(SECOND_HALF)[...] = number
                mine, theirs = (self._notes[n].ctypes.data for n in (number, 1 - number))
                machine.connect(my_note=mine, their_note=theirs, give_way=_give_way)

    def load(self, tensors: Mapping[Any, Tensor]) -> None:
        for number, machine in enumerate(self.machines):
            for key, array in machine.inputs.items():
                array[...] = self._share(tensors, key, number)

    def store(self, tensors: Mapping[Any, Tensor]) -> None:
        """Write back what the steps have changed."""
        for key in self.compiled.updated:
            for number in reversed(range(len(self.machines))):  # what both hold, the first decides
                self._share(tensors, key, number)[...] = self.machines[number].inputs[key]
            tensors[key]._version.mark_written(None)

    def _share(self, tensors: Mapping[Any, Tensor], key: Any, number: int) -> Any:
        array, axis = tensors[key]._array, self.compiled.halved.get(key)
        if axis is None:
            return array
        size = self.machines[number].inputs[key].shape[axis]
        return array[at_axis(axis, slice(-size, None) if number else slice(size))]

    def run(self, *steps: Any) -> Array | None:
        """As `Machine.run`, with the current generator."""
        generator = current_generator()
        machine, aside = self.machines[0], self._threads[0]
        # Ctrl-C reaches only the main thread. If that ran a half, the other might wait for ever.
        if self.compiled.halved:
            return aside.submit(self._run_both, generator, steps).result()
        if not self.compiled.emitter.calls:
            return machine.run(generator, *steps)
        # If it ran a call back into Python, ctypes would swallow the Ctrl-C and skip that call.
        try:
            return aside.submit(copy_context().run, machine.run, generator, *steps).result()
        except KeyboardInterrupt:
            machine.is_interrupted = True
            raise

    def _run_both(self, generator: Generator, steps: tuple[Any, ...]) -> Array | None:
        twin = Generator().set_state(generator.get_state()) if self.compiled.draws else generator
        second = self._threads[1].submit(self.machines[1].run, twin, *steps)
        sums = self.machines[0].run(generator, *steps)
        second.result()
        return sums
