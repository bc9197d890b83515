"""Apple's GPU, which we never use."""

from tinygrad_edu.core.messages.missing import explain_missing_names

__all__ = ["is_available", "is_built"]


def is_available() -> bool:
    """Whether Apple's GPU can be used: never."""
    return False


is_built = is_available

explain_missing_names(__name__)
