"""The random stream. From one seed it gives the same numbers as PyTorch on the CPU."""

import ctypes
import math
import operator
import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cached_property
from typing import Any

import numpy as np

from tinygrad_edu.core.base import Array, Tensor, read, wrap
from tinygrad_edu.core.values.devices import CPU, Device, require_cpu

_BLOCK = 16  # PyTorch makes normal numbers in blocks of this many
_STATE = np.dtype([("seed", "<u8"), ("key", "<u4", 624), ("position", "<u4"), ("spare", "<f8")])


class Generator:
    """A stream of random numbers of its own, from the Mersenne Twister.

    >>> tg.rand(2, generator=tg.Generator().manual_seed(0))
    tensor([0.4963, 0.7682])
    """

    device = CPU

    def __init__(self, device: Device = None) -> None:
        require_cpu(device)
        self.manual_seed(67280421310721)  # where PyTorch's new generators start

    def manual_seed(self, seed: int) -> Generator:
        """Start the stream again from `seed`."""
        self._seed = operator.index(seed) % 2**64
        self._spare_normal = math.nan
        self.__dict__.pop("_twister", None)
        return self

    def seed(self) -> int:
        """Start again from a seed that the operating system picks, and return it."""
        return self.manual_seed(int.from_bytes(os.urandom(8))).initial_seed()

    def initial_seed(self) -> int:
        return self._seed

    def get_state(self) -> Tensor:
        """The point that the stream has reached, as bytes for `set_state`."""
        state: Any = self._twister.get_state()
        record = np.array([(self._seed, state[1], state[2], self._spare_normal)], _STATE)
        return wrap(record.view(np.uint8))

    def set_state(self, new_state: Tensor) -> Generator:
        data = read(new_state)
        if data.dtype != np.uint8 or data.shape != (_STATE.itemsize,):
            raise RuntimeError("This is not a state that `get_state` made.")
        seed, key, position, spare = data.copy().view(_STATE)[0]
        if position > len(key):
            raise RuntimeError("This random state is damaged.")
        self.manual_seed(int(seed))._twister.set_state(("MT19937", key, int(position), 0, 0.0))
        self._spare_normal = float(spare)
        return self

    @cached_property
    def _twister(self) -> np.random.RandomState:
        return np.random.RandomState(self._seed % 2**32)

    def addresses(self) -> tuple[int, int]:
        """For compiled code: NumPy's C function that gives the next 64 bits, and its argument."""
        interface: Any = self._twister._bit_generator.ctypes
        function = ctypes.cast(interface.next_uint64, ctypes.c_void_p).value
        return function or 0, interface.state_address

    def words(self, count: int, bits: int) -> Array:
        """Whole numbers of 32 or 64 random bits."""
        return self._twister.randint(0, 2**bits, count, np.uint32 if bits == 32 else np.uint64)  # type: ignore[arg-type]

    def uniform(self, count: int, dtype: np.dtype[Any]) -> Array:
        """Numbers in [0, 1), with as many random bits as the dtype has digits."""
        digits = np.finfo(dtype).nmant + 1
        bits, signed = (64, np.int64) if digits > 32 else (32, np.int32)
        whole = (self.words(count, bits) & (2**digits - 1)).view(signed)
        return whole.astype(dtype) * 2.0**-digits  # type: ignore[no-any-return]

    def normal(self, count: int, dtype: np.dtype[Any]) -> Array:
        """Standard normal numbers, by the Box-Muller transform of pairs of uniform ones."""
        if count < _BLOCK:
            return np.array([self.one_normal() for _ in range(count)], dtype)
        out = self.uniform(count, dtype)
        whole = count - count % _BLOCK
        out[:whole] = _box_muller(out[:whole])
        if whole < count:
            out[-_BLOCK:] = _box_muller(self.uniform(_BLOCK, dtype))
        return out

    def skip(self, count: int, dtype: np.dtype[Any]) -> None:
        """Move on as far as `uniform` would, without making the numbers."""
        self._twister._bit_generator.random_raw(count * (2 if dtype.itemsize > 4 else 1), False)

    def one_uniform(self) -> float:
        """What `uniform` gives for one float64, without the cost of an array."""
        word: Any = self._twister._bit_generator.random_raw
        return float((word() << 32 | word()) % 2**53 / 2**53)

    def one_normal(self) -> float:
        spare, self._spare_normal = self._spare_normal, math.nan
        if not math.isnan(spare):
            return spare
        turn, depth = self.one_uniform(), self.one_uniform()
        radius, angle = math.sqrt(-2 * math.log1p(-depth)), 2 * math.pi * turn
        self._spare_normal = radius * math.sin(angle)
        return radius * math.cos(angle)

    def integers(self, count: int, low: int, high: int) -> Array:
        """Whole numbers from `low` up to, but not including, `high`."""
        span = high - low
        return (self.words(count, 32 if span < 2**28 else 64) % span).astype(np.int64) + low

    def permutation(self, count: int) -> Array:
        """The numbers below `count`, in the order of a Fisher-Yates shuffle."""
        order = list(range(count))
        first = np.arange(max(count - 1, 0))
        partners = first + self.words(len(first), 32) % (count - first)
        for i, j in enumerate(partners.tolist()):
            order[i], order[j] = order[j], order[i]
        return np.array(order, np.int64)

    def shuffled(self, count: int) -> Array:
        """Like `permutation` and far faster, for where the order need not be PyTorch's."""
        return self._twister.permutation(count)


def _box_muller(uniform: Array) -> Array:
    halves = uniform.reshape(-1, 2, _BLOCK // 2)
    radius, angle = np.sqrt(-2 * np.log(1 - halves[:, 0])), 2 * np.pi * halves[:, 1]
    return np.stack([radius * np.cos(angle), radius * np.sin(angle)], axis=1).ravel()


default_generator = Generator()
default_generator.seed()

_current: ContextVar[Generator] = ContextVar("generator", default=default_generator)


def current_generator(given: Generator | None = None) -> Generator:
    """The generator that a draw uses: the one given, or else the one in force."""
    return given or _current.get()


@contextmanager
def using_generator(generator: Generator) -> Iterator[None]:
    """Draw from `generator` inside the block. Other threads and the global stream see nothing."""
    token = _current.set(generator)
    try:
        yield
    finally:
        _current.reset(token)
