"""What NumPy does on an overflow, a division by zero or a NaN. Left alone, it prints a warning.

It keeps that setting in a context variable. Setting the variable ourselves is several times cheaper
than `with np.errstate(...)`, which matters for something that every operation does.
"""

from contextvars import Context

import numpy as np

from tinygrad_edu.core.observers import events

QUIET = Context()
"""In a copy of this context, 1/0 is quietly inf, as in PyTorch."""
QUIET.run(np.seterr, all="ignore")


def _report(*_: object) -> None:
    for listener in events.bad_number:
        listener()


# In a backward pass, the listeners hear of it instead.
_reporting = Context()
_reporting.run(np.seterr, all="call", under="ignore")
_reporting.run(np.seterrcall, _report)
((numpy_setting, REPORTING),) = _reporting.items()
