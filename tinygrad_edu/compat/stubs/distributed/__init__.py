"""What `torch.distributed` answers in a PyTorch that was built for one process only."""

from typing import TYPE_CHECKING

from tinygrad_edu.core.messages.missing import no_such_name

__all__ = ["is_available", "is_initialized"]


def is_available() -> bool:
    """Whether processes can train a model together: never."""
    return False


is_initialized = is_available

if not TYPE_CHECKING:

    def __getattr__(name):
        raise no_such_name(__name__, name, __all__)
