"""What `import torch` finds in a worker process whose parent has the alias."""

import sys

del sys.modules[__name__]  # the import gives whatever stands there when this file ends

import tinygrad_edu

tinygrad_edu.alias_torch()
