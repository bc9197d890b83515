"""How a table becomes the model's input. The first fit decides, and later data must agree."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from tinygrad_edu.core.base import Array
from tinygrad_edu.training.data import tables


@dataclass
class Features:
    dtype: np.dtype[Any]  # the model's float type, or int64 if the inputs are indices
    names: list[Any] | None = None
    columns: int | None = None

    def encode(self, X: Any, what: str = "X") -> Array:
        if self.names and tables.column_names(X):
            X = tables.in_order(X, self.names, what)
        elif self.names and isinstance(X, list) and all(hasattr(row, "iloc") for row in X):
            X = [tables.in_order(row.to_frame().T, self.names, what).iloc[0] for row in X]
        if self.dtype.kind == "i":
            return _as_indices(X, what)
        array = tables.as_numbers(X, what, self.dtype)
        is_flat = array.ndim == 1
        array = array[:, None] if is_flat else array
        if self.columns is not None and array.shape[1:] != (self.columns,):
            hint = " For a single row, write `[row]`." if is_flat else ""
            raise ValueError(
                f"The model was trained on {self.columns} features, but {what} has shape "
                f"{[len(array)] if is_flat else list(array.shape)}.{hint}"
            )
        return array


def _as_indices(X: Any, what: str) -> Array:
    numbers = tables.as_numbers(X, what, np.dtype(np.float64))
    if (numbers != numbers.round()).any():
        raise ValueError(f"This model looks its inputs up, so {what} must hold whole numbers.")
    return numbers.astype(np.int64)
