"""The switches of NVIDIA's library of layers. Our results repeat whatever they are set to."""

from typing import TYPE_CHECKING

from tinygrad_edu.core.messages.missing import no_such_name

__all__ = ["allow_tf32", "benchmark", "deterministic", "enabled", "is_available", "version"]

allow_tf32 = True
benchmark = False
deterministic = False
enabled = True


def is_available() -> bool:
    """Whether cuDNN can be used: never."""
    return False


def version() -> None:
    """The version of cuDNN: there is none."""


if not TYPE_CHECKING:

    def __getattr__(name):
        raise no_such_name(__name__, name, __all__)
