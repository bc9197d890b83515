"""The switches of matrix products on NVIDIA's GPUs."""

from types import SimpleNamespace
from typing import TYPE_CHECKING

from tinygrad_edu.core.messages.missing import no_such_name

__all__ = ["is_built", "matmul"]

matmul = SimpleNamespace(allow_tf32=False)


def is_built() -> bool:
    """Whether this package can run on CUDA: never."""
    return False


if not TYPE_CHECKING:

    def __getattr__(name):
        raise no_such_name(__name__, name, __all__)
