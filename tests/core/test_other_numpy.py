"""The package loads and is right even if NumPy keeps its error settings in another way."""

import pytest

from tests.compat.scripts import python

TODAY = "extra = None"
TWO_VARIABLES = "extra = contextvars.ContextVar('extra')"
PROGRAM = """
import contextlib, contextvars, warnings
import numpy as np
{change}
errstate = np.errstate

@contextlib.contextmanager
def changed(**settings):
    with errstate(**settings):
        extra and extra.set(1)
        yield

np.errstate = changed
np.seterr(all="raise")
import tinygrad_edu as tg
from tinygrad_edu.core.observers import events
from tinygrad_edu.core.values.float_errors import QUIET

heard = []
events.bad_number.append(lambda: heard.append(1))
x = tg.zeros(2, requires_grad=True)
print(type(QUIET).__name__, (1 / x).tolist(), heard)
tg.check_mistakes(False)
x.sqrt().sum().backward()
print(x.grad.tolist(), bool(heard), set(np.geterr().values()))
"""
NO_SAY = "extra = None; geterr = np.geterr; np.geterr = lambda: geterr() if 'x' in globals() else "
NO_SAY += "dict.fromkeys(geterr(), 'warn')"  # its variable no longer holds the settings


@pytest.mark.parametrize(
    ("change", "way"), [(TODAY, "Context"), (TWO_VARIABLES, "_ByErrstate"), (NO_SAY, "_ByErrstate")]
)
def test_bad_numbers_are_quiet_forward_and_heard_backward(change, way):
    expected = f"{way} [inf, inf] []\n[inf, inf] True {{'raise'}}\n"
    assert python("-W", "error", "-c", PROGRAM.format(change=change)) == (0, expected, "")
