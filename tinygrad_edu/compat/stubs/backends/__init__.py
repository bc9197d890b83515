"""The switches of PyTorch's GPU libraries. With no GPU they can be set, and change nothing."""

from typing import TYPE_CHECKING

from tinygrad_edu.compat.stubs.backends import cuda, cudnn, mps
from tinygrad_edu.core.messages.missing import no_such_name

__all__ = ["cuda", "cudnn", "mps"]

if not TYPE_CHECKING:

    def __getattr__(name):
        raise no_such_name(__name__, name, __all__)
