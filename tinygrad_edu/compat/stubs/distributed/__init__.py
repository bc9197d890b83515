"""What `torch.distributed` answers in a PyTorch that was built for one process only."""

from tinygrad_edu.core.messages.missing import explain_missing_names

__all__ = ["is_available", "is_initialized"]


def is_available() -> bool:
    """Whether processes can train a model together: never."""
    return False


is_initialized = is_available

explain_missing_names(__name__)
