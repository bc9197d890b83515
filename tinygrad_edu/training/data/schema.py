"""Between the user's data and the model's tensors: what the first fit decided, as plain data."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from tinygrad_edu import nn
from tinygrad_edu._tensor import Tensor
from tinygrad_edu.core.base import Array, wrap
from tinygrad_edu.training.data import loaders, parts
from tinygrad_edu.training.data.batches import ROWS_AT_ONCE, Batch, Loaded, Rows
from tinygrad_edu.training.data.features import Features
from tinygrad_edu.training.data.parts import Parts, by_key, call, each, first, like, named, parts_of
from tinygrad_edu.training.data.reading import Data, fields_of, inputs_of
from tinygrad_edu.training.data.tasks import ManyClasses, Task, TwoClasses
from tinygrad_edu.training.modes import evaluating

_KINDS = {kind.__name__: kind for kind in (Features, Task, TwoClasses, ManyClasses)}


@dataclass
class Schema:
    features: Parts  # for each input
    tasks: Parts  # for each target
    output_keys: Parts  # for each target, the key of the output that predicts it

    def examples(self, data: Data) -> Rows | Loaded:
        if data.loader is not None:
            return Loaded(data.loader, self.batch)
        inputs = self.encode_inputs(data.inputs, f"X{data.suffix}")
        targets = self.encode_targets(data.targets, f"y{data.suffix}")
        _require_same_rows({f"X{data.suffix}": inputs, f"y{data.suffix}": targets})
        return Rows(inputs, targets)

    def encode_inputs(self, inputs: Parts, what: str = "X") -> Parts:
        return _encoded(self.features, inputs, what)

    def encode_targets(self, targets: Parts, what: str = "y") -> Parts:
        return _encoded(self.tasks, targets, what)

    def batch(self, batch: Any) -> Batch:
        inputs, targets = fields_of(batch)
        return as_arguments(self.encode_inputs(inputs)), each(wrap, self.encode_targets(targets))

    def scored(self, output: Any) -> Parts:
        """For each target, the output that predicts it."""
        return each(by_key(parts_of(output)).__getitem__, self.output_keys)

    def run(self, model: nn.Module, data: Data, read: Callable[[Task, Tensor], Array]) -> Parts:
        """What `read` makes of the model's outputs. One that predicts no target comes as it is."""
        pairs = zip(by_key(self.output_keys).values(), by_key(self.tasks).values(), strict=True)
        tasks, batches = dict(pairs), []

        def rows_of(key: Any, output: Any, count: int) -> Array | None:
            if key in tasks:
                is_squeezed = count == 1 and output.shape == tasks[key].output_shape
                return read(tasks[key], output[None] if is_squeezed else output)
            return output._array if getattr(output, "shape", ())[:1] == (count,) else None

        with evaluating(model):
            for inputs in self._input_batches(model, data):
                outputs = parts_of(call(model, inputs))
                found = [rows_of(*item, len(first(inputs))) for item in by_key(outputs).items()]
                batches.append(like(outputs, found))
        return parts.joined(batches)

    def _input_batches(self, model: nn.Module, data: Data) -> Iterator[Parts]:
        if data.loader is not None:
            loaders.require_fixed_order(data.loader)
            for batch in data.loader:
                yield as_arguments(self.encode_inputs(inputs_of(model, batch, len(self.features))))
            return
        inputs = self.encode_inputs(data.inputs)
        _require_same_rows({"X": inputs})
        for start in range(0, len(first(inputs)), ROWS_AT_ONCE):
            yield as_arguments(inputs, slice(start, start + ROWS_AT_ONCE))

    def as_plain_data(self) -> dict[str, Any]:
        def plain(part: Any) -> list[Any]:
            return [type(part).__name__, vars(part)]

        described = {"features": each(plain, self.features), "tasks": each(plain, self.tasks)}
        return described | {"output_keys": self.output_keys}

    @classmethod
    def from_plain_data(cls, data: dict[str, Any]) -> Schema:
        def made(part: list[Any]) -> Any:
            return _KINDS[part[0]](**part[1])

        return cls(each(made, data["features"]), each(made, data["tasks"]), data["output_keys"])


def as_arguments(inputs: Parts, rows: slice = slice(None)) -> Parts:
    """As tensors of their own, so that a model cannot change the user's data."""
    return each(lambda x: wrap(x[rows].copy()) if isinstance(x, np.ndarray) else x, inputs)


def _encoded(encoders: Parts, given: Parts, what: str) -> Parts:
    if by_key(encoders).keys() != by_key(given).keys():
        raise ValueError(
            f"The model was trained with {_form_of(encoders)} for {what}, but this is "
            f"{_form_of(given)}."
        )
    return each(lambda how, part, name: how.encode(part, name), encoders, given, named(what, given))


def _form_of(parts: Parts) -> str:
    if isinstance(parts, dict):
        return f"a dict of {list(parts)}"
    return f"a tuple of {len(parts)}" if len(by_key(parts)) > 1 else "one table"


def _require_same_rows(groups: dict[str, Parts]) -> None:
    (name, rows), *others = (
        (by_key(named(stem, parts))[key], len(part))
        for stem, parts in groups.items()
        for key, part in by_key(parts).items()
    )
    for other, other_rows in others:
        if other_rows != rows:
            raise ValueError(f"{name} has {rows} rows, but {other} has {other_rows}.")
