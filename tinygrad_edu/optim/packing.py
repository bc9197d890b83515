"""A speed-up that changes no result: update many small parameters with one call.

On a small array, a NumPy call costs more than its arithmetic. An update that treats every element
alike gives the same numbers on the parameters laid end to end, in a fraction of the calls.
"""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from tinygrad_edu._tensor import Tensor
from tinygrad_edu.core.base import Array, wrap

type States = Mapping[Tensor, dict[str, Any]]

_MOST_ELEMENTS = 2**15  # past this, the copying costs more than the calls


def elementwise[Update: Callable[..., None]](update: Update) -> Update:
    """Mark an `update` that treats each element alone, and changes its state only in place."""
    vars(update)["is_elementwise"] = True
    return update


def can_pack(params: list[Tensor], states: States) -> bool:
    """Whether the parameters are small, apart in memory, and at the same point of training."""
    if len(params) < 2 or sum(param._array.size for param in params) > _MOST_ELEMENTS:
        return False
    kinds, memories = set(), set()
    for param in params:
        state = states[param]
        for name, value in state.items():
            if not isinstance(value, Tensor) or (name != "step" and value.shape != param.shape):
                return False
        kinds.add((param.dtype, tuple(state), float(state.get("step", 0))))
        memories.add(id(param._array if param._array.base is None else param._array.base))
    return len(kinds) == 1 and len(memories) == len(params)


class Pack:
    """The parameters' values, gradients and state, each as one flat array."""

    def __init__(self, params: list[Any], states: States) -> None:
        self.params, self.states = params, states
        self.values = np.concatenate([param._array for param in params], axis=None)
        self.grads = np.empty_like(self.values)
        self.pieces = list(
            zip(params, self._split(self.values), self._split(self.grads), strict=True)
        )
        self.state: dict[str, Array] = {}
        for name, first in states[params[0]].items():
            arrays = [states[param][name]._array for param in params]
            self.state[name] = first._array if name == "step" else np.concatenate(arrays, axis=None)
        self._share_state()

    def fits(self, params: list[Tensor], states: States) -> bool:
        """False if the parameters are other ones, or if anyone else has touched their state."""
        if states is not self.states or len(params) != len(self._marks):
            return False
        for param, (memory, state, size, entries) in zip(params, self._marks, strict=True):
            if param._version is not memory or states[param] is not state or len(state) != size:
                return False
            for name, version, touched_at in entries:
                now = getattr(state.get(name), "_version", None)
                if version.touched_at != touched_at or now is not version:
                    return False
        return True

    def update(self, update: Callable[..., None], settings: dict[str, Any]) -> None:
        for param, value, grad in self.pieces:
            value[...], grad[...] = param._array, param._grad._array
        entries = len(self.state)
        update(self.values, self.grads, self.state, settings)
        for param, value, _ in self.pieces:
            param._array[...] = value
        if len(self.state) > entries:
            self._share_state()
        elif "step" in self.state:
            self._steps[...] = self.state["step"]

    def _share_state(self) -> None:
        """Make each parameter's own state look into the flat arrays."""
        for name, flat in self.state.items():
            if name == "step":
                self._steps = np.full(len(self.params), flat)
                pieces = [self._steps[i, ...] for i in range(len(self.params))]
            else:
                pieces = self._split(flat)
            for param, piece in zip(self.params, pieces, strict=True):
                self.states[param].setdefault(name, wrap(piece))._array = piece
        self._marks = [self._marks_of(param) for param in self.params]

    def _marks_of(self, param: Tensor) -> tuple[Any, ...]:
        state = self.states[param]
        entries = [(name, t._version, t._version.touched_at) for name, t in state.items()]
        return param._version, state, len(state), entries

    def _split(self, flat: Array) -> list[Array]:
        ends = np.cumsum([param._array.size for param in self.params])
        pieces = zip(np.split(flat, ends[:-1]), self.params, strict=True)
        return [piece.reshape(param._array.shape) for piece, param in pieces]
