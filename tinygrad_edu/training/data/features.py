"""How a table becomes one input of the model. The first fit decides, and later data must agree."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from tinygrad_edu.core.base import Array
from tinygrad_edu.training.data import tables


@dataclass
class Features:
    dtype: str | None  # int64 for indices, bool for a mask, and None for what is no array
    names: list[Any] | None = None
    columns: int | None = None
    flat_is_a_column: bool = True

    def encode(self, X: Any, what: str = "X") -> Any:
        if self.dtype is None:
            return X
        if self.names and tables.column_names(X):
            X = tables.in_order(X, self.names, what)
        elif self.names and isinstance(X, list) and all(hasattr(row, "iloc") for row in X):
            X = [tables.in_order(row.to_frame().T, self.names, what).iloc[0] for row in X]
        if np.dtype(self.dtype).kind != "f":
            return self._whole_numbers(X, what)
        array = tables.as_numbers(X, what, np.dtype(self.dtype))
        is_flat = array.ndim == 1
        array = array[:, None] if is_flat and self.flat_is_a_column else array
        if self.columns is not None and array.shape[1:] != (self.columns,):
            hint = " For a single row, write `[row]`." if is_flat else ""
            raise ValueError(
                f"The model was trained on {self.columns} features, but {what} has shape "
                f"{[len(array)] if is_flat else list(array.shape)}.{hint}"
            )
        return array

    def _whole_numbers(self, X: Any, what: str) -> Array:
        numbers = tables.as_numbers(X, what, np.dtype(np.float64))
        with np.errstate(invalid="ignore"):
            whole = numbers.astype(self.dtype)
        if (whole != numbers).any():
            if self.dtype == "bool":
                raise ValueError(f"{what} is a mask to this model, so it must hold True and False.")
            raise ValueError(f"This model looks its inputs up, so {what} must hold whole numbers.")
        return whole
