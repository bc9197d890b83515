"""The settings of a run that live on its objects: on parameter groups, layers and the loss.

A callback or a scheduler may change any of them, so a checkpoint holds each as it was at the start
and as it is now. A value that is neither was changed by the user.
"""

import copy
from collections.abc import Iterator
from numbers import Real
from typing import Any

import numpy as np

from tinygrad_edu import nn
from tinygrad_edu._tensor import Tensor
from tinygrad_edu.core.base import wrap
from tinygrad_edu.training.options import Options

type Settings = dict[str, Any]

GROUP = "the optimizer's "


def name_in_group(number: int, key: str) -> str:
    return f"{GROUP}{key} in group {number}" if number else f"{GROUP}{key}"


def _holders(options: Options) -> Iterator[tuple[str, dict[str, Any], list[str]]]:
    """(a pattern for the settings' names, the dict that holds them, their keys)."""
    for number, group in enumerate(options.optimizer.param_groups):
        yield name_in_group(number, "{}"), group, [key for key in group if _is_plain(group[key])]
    for owner, root in ("layers", options.model), ("loss options", options.loss):
        for path, part in root.named_modules() if isinstance(root, nn.Module) else [("", root)]:
            held = getattr(part, "keywords", None) or getattr(part, "__dict__", {})
            keys = [
                key
                for key, value in held.items()
                if key[0] != "_" and key != "training" and _is_setting(value, root is options.loss)
            ]
            yield f"{owner} ({path + '.' if path else ''}{{}})", held, keys


def _is_setting(value: Any, may_be_a_tensor: bool) -> bool:
    """A loss's tensors, such as class weights, are settings. A model's are among its weights."""
    if isinstance(value, Tensor):
        return may_be_a_tensor and not isinstance(value, nn.Parameter) and not value.requires_grad
    return _is_plain(value) and not isinstance(value, list)  # a list is usually a log


def _is_plain(value: Any) -> bool:
    if type(value) in (tuple, list):
        return all(isinstance(item, Real | str) for item in value)
    if isinstance(value, Tensor):
        return value.numel() == 1
    return type(value) in (str, type(None), bool, int, float) or isinstance(value, np.number)


def settings_of(options: Options) -> Settings:
    return {
        pattern.replace("{}", key): _copied(held[key])
        for pattern, held, keys in _holders(options)
        for key in keys
    }


def _copied(value: Any) -> Any:
    return value._array.copy() if isinstance(value, Tensor) else copy.copy(value)


def apply_settings(options: Options, settings: Settings) -> None:
    for pattern, held, keys in _holders(options):
        for key in keys:
            value = settings.get(pattern.replace("{}", key), held[key])
            if is_same(value, held[key]):
                continue
            if isinstance(held[key], Tensor) and np.shape(value) == held[key].shape:
                held[key]._array[...] = value
            else:
                held[key] = wrap(value) if isinstance(value, np.ndarray) else value


def is_same(first: Any, second: Any) -> bool:
    """Equality for nested settings, in which a list equals a tuple and NaN equals NaN."""
    if isinstance(first, dict) and isinstance(second, dict):
        return first.keys() == second.keys() and all(is_same(first[k], second[k]) for k in first)
    if isinstance(first, list | tuple) and isinstance(second, list | tuple):
        return len(first) == len(second) and all(map(is_same, first, second, strict=True))
    first, second = (x._array if isinstance(x, Tensor) else x for x in (first, second))
    if isinstance(first, np.ndarray | Real) and isinstance(second, np.ndarray | Real):
        return bool(np.array_equal(first, second, equal_nan=True))  # type: ignore[arg-type]
    return type(first) is type(second) and bool(first == second)
