"""Inputs, outputs and targets may each be one value, or several in a tuple or a dict."""

import dataclasses
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np

type Parts = Any


def each(function: Callable[..., Any], parts: Parts, *others: Parts) -> Parts:
    """Apply a function to each part, together with the same part of the `others`."""
    if isinstance(parts, tuple):
        return tuple(map(function, parts, *others, strict=True))
    if isinstance(parts, dict):
        return {key: function(part, *(o[key] for o in others)) for key, part in parts.items()}
    return function(parts, *others)


def by_key(parts: Parts) -> dict[Any, Any]:
    """The parts by position or name. The key of a lone value is None."""
    if isinstance(parts, tuple):
        return dict(enumerate(parts))
    return parts if isinstance(parts, dict) else {None: parts}


def like(parts: Parts, values: Iterable[Any]) -> Parts:
    """The values, in the same container as the parts."""
    remaining = iter(values)
    return each(lambda _: next(remaining), parts)


def first(parts: Parts) -> Any:
    return next(iter(by_key(parts).values()))


def named(stem: str, parts: Parts) -> Parts:
    """What an error calls each part: `X`, or `X[0]` and `X[1]`."""
    is_alone = len(by_key(parts)) == 1
    return like(parts, (stem if is_alone else f"{stem}[{key!r}]" for key in by_key(parts)))


def parts_of(output: Any) -> Parts:
    """What a model returned, with a list as a tuple, and a dataclass as a dict."""
    if dataclasses.is_dataclass(output):
        return dict(vars(output))
    if isinstance(output, Mapping):
        return dict(output)
    return tuple(output) if isinstance(output, list) else output


def joined(batches: list[Parts]) -> Parts:
    """The rows of several batches, part by part. A part that some batch lacks is None."""
    return each(
        lambda *arrays: None if any(a is None for a in arrays) else np.concatenate(arrays), *batches
    )


def call(model: Callable[..., Any], inputs: Parts) -> Any:
    return model(**inputs) if type(inputs) is dict else model(*inputs)
