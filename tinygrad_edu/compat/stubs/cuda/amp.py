"""The older spellings of mixed precision, which take no device."""

from functools import partialmethod

from tinygrad_edu.compat.stubs import amp
from tinygrad_edu.core.values import dtypes

__all__ = ["GradScaler", "autocast"]


class GradScaler(amp.GradScaler):
    __init__ = partialmethod(amp.GradScaler.__init__, "cuda")


def autocast(
    enabled: bool = True, dtype: dtypes.dtype = dtypes.float16, cache_enabled: bool = True
) -> amp.autocast:
    return amp.autocast("cuda", dtype, enabled, cache_enabled)
