"""The switches of matrix products on NVIDIA's GPUs."""

from types import SimpleNamespace

from tinygrad_edu.core.messages.missing import explain_missing_names

__all__ = ["is_built", "matmul"]

matmul = SimpleNamespace(allow_tf32=False)


def is_built() -> bool:
    """Whether this package can run on CUDA: never."""
    return False


explain_missing_names(__name__)
