"""Between the user's data and the model's tensors."""

import reprlib
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from tinygrad_edu import nn
from tinygrad_edu._tensor import Tensor
from tinygrad_edu.core.base import Array, wrap
from tinygrad_edu.core.values.dtypes import get_default_dtype
from tinygrad_edu.training.data import tables
from tinygrad_edu.training.data.batches import ROWS_AT_ONCE, Batch, Rows, fields_of, is_loader
from tinygrad_edu.training.data.features import Features
from tinygrad_edu.training.data.tasks import Loss, choose_task
from tinygrad_edu.training.modes import evaluating


class Coding:
    """The form of the features and the meaning of the targets, found by trying the model once."""

    def __init__(self, model: nn.Module, loss: Loss, X: Any, y: Any, *more_inputs: Any) -> None:
        problems = []
        for features in _possible_features(model, X):
            inputs = features.encode(X)
            self.features, self.float_dtype = features, _float_dtype(model)
            sample = (
                [wrap(inputs.copy()), *more_inputs] if more_inputs else [wrap(inputs[:2].copy())]
            )
            try:
                with evaluating(model):
                    output = model(*map(self._as_argument, sample))
            except (RuntimeError, IndexError, TypeError) as problem:
                problem.add_note(_describe(inputs, features.names))
                problems.append(problem)
                continue
            _require_row_for_row(output, len(sample[0]))
            if inputs.ndim == 2 and features.dtype.kind == "f" and not more_inputs:
                features.columns = inputs.shape[1]
            self.task = choose_task(loss, output._array, y)
            return
        raise problems[0]

    def rows(self, X: Any, y: Any, names: tuple[str, str] = ("X", "y")) -> Rows:
        inputs, targets = self.features.encode(X, names[0]), self.task.encode(y, names[1])
        if len(inputs) != len(targets):
            raise ValueError(
                f"{names[0]} has {len(inputs)} rows, but {names[1]} has {len(targets)}."
            )
        return Rows(inputs, targets)

    def batch(self, batch: Any) -> Batch:
        *inputs, y = fields_of(batch)
        return self.arguments(inputs), wrap(self.task.encode(y))

    def arguments(self, inputs: list[Any]) -> tuple[Any, ...]:
        first = wrap(np.array(self.features.encode(inputs[0])))
        return first, *map(self._as_argument, inputs[1:])

    def run(self, model: nn.Module, X: Any, read: Callable[[Tensor], Array]) -> Array:
        """What `read` makes of the model's output for each row of `X`."""
        parts = []
        with evaluating(model):
            for inputs in self._input_batches(X):
                output = model(*inputs)
                is_squeezed = len(inputs[0]) == 1 and output.shape == self.task.row_shape
                parts.append(read(output[None] if is_squeezed else output))
        return np.concatenate(parts)

    def _input_batches(self, X: Any) -> Iterator[tuple[Any, ...]]:
        """The model's arguments for each part of `X`. A loader's targets are left out."""
        if is_loader(X):
            if "Random" in type(getattr(X, "sampler", None)).__name__:
                raise ValueError(
                    "This loader shuffles, so nothing would tell which prediction is for which "
                    "row. Pass one with shuffle=False."
                )
            yield from (self.arguments(inputs_of(batch)) for batch in X)
            return
        inputs = self.features.encode(X)
        for start in range(0, len(inputs), ROWS_AT_ONCE):
            yield (wrap(inputs[start : start + ROWS_AT_ONCE].copy()),)

    def _as_argument(self, value: Any) -> Any:
        if isinstance(value, Tensor) and value.is_floating_point():
            return wrap(value._array.astype(self.float_dtype, copy=False))
        return value


def _describe(inputs: Array, names: list[Any] | None) -> str:
    columns = f" and the columns {reprlib.repr(names)}" if names else ""
    return (
        f"The model was tried on the first rows of X, which has shape {[*inputs.shape]}{columns}."
    )


def inputs_of(batch: Any) -> list[Any]:
    return list(batch[:-1] or batch) if isinstance(batch, list | tuple) else [batch]


def all_targets(loader: Iterable[Any]) -> Array:
    """Every target that a loader serves, so that no class is missed."""
    parts = [tables.as_array(fields_of(batch)[-1], "y") for batch in loader]
    if not parts:
        raise ValueError("The loader gave no batches.")
    if len({part.shape[1:] for part in parts}) > 1:  # sequences of different lengths
        return max(parts, key=np.size)
    return np.concatenate(parts)


def _float_dtype(model: nn.Module) -> np.dtype[Any]:
    floats = (p._array.dtype for p in model.parameters() if p.is_floating_point())
    return next(floats, get_default_dtype().numpy)


def _possible_features(model: nn.Module, X: Any) -> list[Features]:
    """Whole numbers are measurements to most models, and indices to one that looks them up."""
    names = tables.column_names(X)
    measurements, indices = Features(_float_dtype(model), names), Features(np.dtype("int64"), names)
    if not tables.holds_integers(X):
        return [measurements]
    looks_up = any("Embedding" in type(module).__name__ for module in model.modules())
    return [indices, measurements] if looks_up else [measurements, indices]


def _require_row_for_row(output: Any, rows: int) -> None:
    if not isinstance(output, Tensor):
        raise TypeError(f"The Trainer needs a model that returns one tensor, not {type(output)}.")
    if output.shape[:1] != (rows,) and (rows, output.ndim) != (1, 0):
        raise ValueError(
            f"For {rows} rows the model gave an output of shape {list(output.shape)}. The Trainer "
            "needs one row of output for each row of input."
        )
