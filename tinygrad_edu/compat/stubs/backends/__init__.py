"""The switches of PyTorch's GPU libraries. With no GPU they can be set, and change nothing."""

from tinygrad_edu.compat.stubs import accelerator as mps
from tinygrad_edu.compat.stubs.backends import cuda, cudnn
from tinygrad_edu.core.messages.missing import explain_missing_names

__all__ = ["cuda", "cudnn", "mps"]

explain_missing_names(__name__)
