"""Seeding the global random stream."""

from tinygrad_edu._tensor import Tensor
from tinygrad_edu.core.values.generator import Generator, default_generator


def manual_seed(seed: int) -> Generator:
    """Make everything random repeat from here: weights, dropout and shuffling, as in PyTorch.

    >>> _ = tg.manual_seed(0)
    >>> tg.randn(2)
    tensor([ 1.5410, -0.2934])
    """
    return default_generator.manual_seed(int(seed))


def seed() -> int:
    """Start the stream from a seed that the operating system picks, and return it."""
    return default_generator.seed()


def initial_seed() -> int:
    """The seed that the stream last started from."""
    return default_generator.initial_seed()


def get_rng_state() -> Tensor:
    """The point that the stream has reached, for `set_rng_state`."""
    return default_generator.get_state()


def set_rng_state(new_state: Tensor) -> None:
    """Put the stream back to a point from `get_rng_state`."""
    default_generator.set_state(new_state)
