"""A `load_state_dict(strict=False)` that loads nothing, and so leaves the model untrained."""

from collections import Counter
from collections.abc import Collection, Mapping
from typing import Any

from tinygrad_edu import nn
from tinygrad_edu.mistakes.warning import warn


def warn_of_nothing_loaded(model: nn.Module, given: Mapping[str, Any]) -> None:
    warn(
        "nothing loaded",
        f"This loaded nothing into {type(model).__name__}: no key of the state_dict is one of the "
        f"model's, and `strict=False` lets that pass. {_likely_cause(model.state_dict(), given)}",
    )


def _likely_cause(own: Mapping[str, Any], given: Mapping[str, Any]) -> str:
    if not given:
        return "The state_dict is empty. If you filtered it, the filter kept no key."
    if not own:
        return "The model has no parameters. Are its layers in a plain list, not an nn.ModuleList?"
    for key, value in given.items():
        if isinstance(value, Mapping) and not own.keys().isdisjoint(value):
            return f"The weights are one level down: pass `saved[{key!r}]`."
    if prefix := _extra_prefix(given, own):
        return (
            f"The saved keys have the prefix {prefix!r}. Remove it with "
            f"`{{k.removeprefix({prefix!r}): v for k, v in saved.items()}}`."
        )
    if prefix := _extra_prefix(own, given):
        return (
            f"The model's keys have the prefix {prefix!r}. Load into that part of it: "
            f"`model.get_submodule({prefix[:-1]!r}).load_state_dict(saved)`."
        )
    return (
        f"Its first key is {next(iter(given))!r}, and the model's is {next(iter(own))!r}. Rename "
        "the keys, or build the model as it was when it was saved."
    )


def _extra_prefix(longer: Collection[str], shorter: Collection[str]) -> str | None:
    """The path, such as "module.", whose removal makes the most keys match."""
    prefixes = Counter(
        key[: dot + 1]
        for key in map(str, longer)
        for dot, letter in enumerate(key)
        if letter == "." and key[dot + 1 :] in shorter
    )
    return max(prefixes, key=prefixes.__getitem__, default=None)
