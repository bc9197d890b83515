"""What `import torchviz` finds under the alias."""

from tinygrad_edu.compat.tools.torchviz import make_dot

__all__ = ["make_dot"]
