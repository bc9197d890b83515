"""The switches of NVIDIA's library of layers. Our results repeat whatever they are set to."""

from tinygrad_edu.core.messages.missing import explain_missing_names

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


explain_missing_names(__name__)
