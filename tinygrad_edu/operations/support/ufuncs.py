"""What NumPy's element-wise functions, and so its operators, do when they meet a tensor."""

from typing import Any

import numpy as np

from tinygrad_edu.core.base import Tensor, TensorBase

# For each operator, the method that Python would ask its right operand for.
_FROM_THE_RIGHT = {
    np.add: "__radd__", np.subtract: "__rsub__", np.multiply: "__rmul__",
    np.divide: "__rtruediv__", np.floor_divide: "__rfloordiv__", np.remainder: "__rmod__",
    np.power: "__rpow__", np.matmul: "__rmatmul__",
    np.bitwise_and: "__rand__", np.bitwise_or: "__ror__", np.bitwise_xor: "__rxor__",
    np.left_shift: "__rlshift__", np.right_shift: "__rrshift__",
    np.equal: "__eq__", np.not_equal: "__ne__",
    np.less: "__gt__", np.less_equal: "__ge__", np.greater: "__lt__", np.greater_equal: "__le__",
}  # fmt: skip


def run_ufunc(self: Tensor, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
    """``array * tensor`` keeps the graph, and ``array -= tensor`` changes the array."""
    is_operator = method == "__call__" and ufunc in _FROM_THE_RIGHT and not options
    if is_operator and isinstance(inputs[0], np.ndarray | np.generic):
        return getattr(self, _FROM_THE_RIGHT[ufunc])(inputs[0])
    if any(isinstance(target, TensorBase) for target in options.get("out", ())):
        return NotImplemented
    options = {name: _as_array(value) for name, value in options.items()}
    result = getattr(ufunc, method)(*map(_as_array, inputs), **options)
    if "out" in options or result is None:
        return result
    if isinstance(result, tuple):
        return tuple(map(self.__array_wrap__, result))
    return self.__array_wrap__(result)


def _as_array(value: Any) -> Any:
    return np.asarray(value) if isinstance(value, TensorBase) else value
