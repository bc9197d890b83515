"""What `import torch` finds in a worker process whose parent has the alias."""

import sys
from importlib import import_module

del sys.modules[__name__]  # the import gives whatever stands there when this file ends
import_module("tinygrad_edu").alias_torch()
