"""Record every primitive that runs, as the operations of a program."""

from typing import Any

import numpy as np

from tinygrad_edu._tensor import Tensor
from tinygrad_edu.compiler.lowering import lower
from tinygrad_edu.compiler.program import NotCompilable, Op, Program
from tinygrad_edu.core.base import Array, raw, wrap
from tinygrad_edu.core.observers.provenance import current_scope, place_within, user_place
from tinygrad_edu.core.primitive import Primitive
from tinygrad_edu.core.recording.grad_mode import no_grad
from tinygrad_edu.primitives.indexing import assign, index_put


class Tracer:
    """A tensor is known by its array, which is held here so that its id stays its own."""

    def __init__(self) -> None:
        self.program = Program()
        self._known: dict[int, tuple[Array, Op | None]] = {}

    def input(self, tensor: Tensor, key: Any) -> Op:
        array = tensor._array
        return self._bind(array, self.program.add("input", (), array.shape, array.dtype, key))

    def value_of(self, array: Array) -> Op:
        if id(array) not in self._known:
            constant = self.program.add("constant", (), array.shape, array.dtype, array.copy())
            constant.place = user_place()
            return self._bind(array, constant)
        op = self._known[id(array)][1]
        if op is None:
            raise NotCompilable("it writes to a tensor through a view of it", user_place())
        return op

    def _bind(self, array: Array, op: Op) -> Op:
        self._known[id(array)] = array, op
        return op

    def read(self, tensor: Any) -> None:
        raise NotCompilable(
            "it reads a tensor's value into Python, which would be frozen into the program",
            user_place(),
        )

    def computed(self, primitive: Primitive, args: tuple[Any, ...], result: Tensor) -> None:
        first = len(self.program.ops)
        values = self._promoted(primitive, args, result)
        if primitive.fused:  # its forward is written in other primitives, so trace that
            with no_grad():
                inner = primitive.forward(
                    *(wrap(v) if type(v) is np.ndarray else v for v in values)
                )
            op = self.value_of((inner[0] if primitive.keeps else inner)._array)
        else:
            inputs = [self.value_of(v) if type(v) is np.ndarray else v for v in values]
            if primitive is assign:
                self._forget_views_of(result._array)
            op = lower(
                self.program,
                index_put if primitive is assign else primitive,
                inputs,
                result._array,
            )
        self._bind(result._array, op)
        place = place_within(current_scope.get())
        for made in self.program.ops[first:]:
            made.place = made.place or place

    def _promoted(self, primitive: Primitive, args: tuple[Any, ...], result: Tensor) -> list[Any]:
        """The inputs in their common dtype. A node keeps those arrays, so they are bound too."""
        given = [raw(arg) for arg in args]
        values = primitive.promote(list(given)) if primitive.promote else given
        kept = values if result._node is None else result._node.values
        for old, new, saved in zip(given, values, kept, strict=False):
            if new is not old and type(new) is np.ndarray:
                if type(old) is np.ndarray:
                    op = self.program.add("cast", [self.value_of(old)], old.shape, new.dtype)
                else:
                    op = self.program.add("number", (), (), new.dtype, new.item())
                self._bind(new, op)
                if type(saved) is np.ndarray:
                    self._bind(saved, op)
        return values

    def _forget_views_of(self, written: Array) -> None:
        """A program has values and no memory, so it cannot show a write through another view."""
        owner = written if written.base is None else written.base
        for array, _ in list(self._known.values()):
            is_related = array is owner or array.base is owner
            if is_related and array is not written and np.may_share_memory(array, written):
                self._known[id(array)] = array, None
