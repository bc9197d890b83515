"""Questions about dtypes: their limits, and what a mix of them gives."""

from typing import Any

import numpy as np

from tinygrad_edu.core.base import raw
from tinygrad_edu.core.values import dtypes, promotion
from tinygrad_edu.operations.pointwise.arithmetic import Operand


class finfo:
    """The limits of a floating-point dtype. `eps` is the gap between 1 and the next number.

    >>> tg.finfo(tg.float16).max
    65504.0
    """

    def __init__(self, type: dtypes.dtype | None = None) -> None:
        if dtypes.to_numpy(type).kind != "f":
            raise TypeError(f"finfo needs a floating-point dtype. For {type}, use `iinfo`.")
        info: Any = np.finfo(dtypes.to_numpy(type))
        self.resolution = 10.0 ** -int(info.precision)
        self.min, self.max, self.eps = float(info.min), float(info.max), float(info.eps)
        self.smallest_normal = self.tiny = float(info.tiny)
        self.dtype, self.bits = str(info.dtype), int(info.bits)

    def __repr__(self) -> str:
        limits = (f"{name}={value:g}" for name, value in vars(self).items() if type(value) is float)
        return f"finfo({', '.join(limits)}, dtype={self.dtype})"


class iinfo:
    """The limits of an integer dtype."""

    def __init__(self, type: dtypes.dtype) -> None:
        if dtypes.to_numpy(type).kind not in "iu":
            raise TypeError(f"iinfo needs an integer dtype, not {type}.")
        info = np.iinfo(dtypes.to_numpy(type))
        self.min, self.max, self.dtype, self.bits = info.min, info.max, str(info.dtype), info.bits

    def __repr__(self) -> str:
        return f"iinfo(min={self.min:g}, max={self.max:g}, dtype={self.dtype})"


def promote_types(type1: dtypes.dtype, type2: dtypes.dtype) -> dtypes.dtype:
    """The dtype that a mix of these two gives."""
    return dtypes.dtype_of(promotion.promote_types(type1.numpy, type2.numpy))


def result_type(tensor: Operand, other: Operand) -> dtypes.dtype:
    """The dtype of ``tensor + other``."""
    return dtypes.dtype_of(promotion.result_type([raw(tensor), raw(other)]))
