"""A speed-up that changes no result: update many small parameters with one call.

On a small array, a NumPy call costs more than its arithmetic. An update that treats every element
alike gives the same numbers on the parameters laid end to end, in a fraction of the calls.
"""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from tinygrad_edu._tensor import Tensor
from tinygrad_edu.core.base import Array, Version, wrap

type States = Mapping[Tensor, dict[str, Any]]

_MOST_ELEMENTS = 2**15  # past this, the copying costs more than the calls


def elementwise[Update: Callable[..., None]](update: Update) -> Update:
    """Mark an `update` that treats each element alone, and changes its state only in place."""
    vars(update)["is_elementwise"] = True
    return update


def can_pack(params: list[Tensor], states: States) -> bool:
    """Whether the parameters are small, apart in memory, and have no state yet.

    State that exists is never moved, since someone may hold a view of it.
    """
    if len(params) < 2 or any(states[param] for param in params):
        return False
    arrays = [param._array for param in params]
    memories = {id(array if array.base is None else array.base) for array in arrays}
    is_small = sum(array.size for array in arrays) <= _MOST_ELEMENTS
    return is_small and len(memories) == len(params) and len({a.dtype for a in arrays}) == 1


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
        self._steps = np.zeros(len(params), np.float32)  # each parameter has a count of its own
        self._shared: list[tuple[Version, dict[str, Array]]] = [(p._version, {}) for p in params]

    def fits(self, params: list[Tensor], states: States) -> bool:
        """Whether these are the packed parameters, and their state still looks into the pack."""
        if len(params) != len(self.params):
            return False
        for param, (memory, pieces) in zip(params, self._shared, strict=True):
            state = states[param]
            if param._version is not memory or len(state) != len(pieces):
                return False
            for name, piece in pieces.items():
                if getattr(state.get(name), "_array", None) is not piece:
                    return False
        self.states = states
        return "step" not in self.state or len(set(self._steps.tolist())) == 1

    def update(self, update: Callable[..., None], settings: dict[str, Any]) -> None:
        for param, value, grad in self.pieces:
            value[...], grad[...] = param._array, param._grad._array
        entries = len(self.state)
        if "step" in self.state:
            self.state["step"][...] = self._steps[0]
        update(self.values, self.grads, self.state, settings)
        for param, value, _ in self.pieces:
            param._array[...] = value
        if "step" in self.state:
            self._steps[...] = self.state["step"]
        for name in list(self.state)[entries:]:
            self._share(name)

    def _share(self, name: str) -> None:
        """Make each parameter's own state look into the flat array."""
        if name == "step":
            pieces = [self._steps[i, ...] for i in range(len(self.params))]
        else:
            pieces = self._split(self.state[name])
        for param, piece, (_, shared) in zip(self.params, pieces, self._shared, strict=True):
            self.states[param][name], shared[name] = wrap(piece), piece

    def _split(self, flat: Array) -> list[Array]:
        ends = np.cumsum([param._array.size for param in self.params])
        pieces = zip(np.split(flat, ends[:-1]), self.params, strict=True)
        return [piece.reshape(param._array.shape) for piece, param in pieces]
