"""What `import torchvision` finds in a worker process whose parent has the alias."""

import sys
from importlib import import_module

sys.modules[__name__] = import_module("tinygrad_edu.compat.vision")
