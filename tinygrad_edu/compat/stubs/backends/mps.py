"""Apple's GPU, which we never use."""

from typing import TYPE_CHECKING

from tinygrad_edu.core.messages.missing import no_such_name

__all__ = ["is_available", "is_built"]


def is_available() -> bool:
    """Whether Apple's GPU can be used: never."""
    return False


is_built = is_available

if not TYPE_CHECKING:

    def __getattr__(name):
        raise no_such_name(__name__, name, __all__)
