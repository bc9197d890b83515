"""Loading a state_dict into a module."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from tinygrad_edu._tensor import Tensor
from tinygrad_edu.core.observers import events
from tinygrad_edu.core.recording.grad_mode import no_grad
from tinygrad_edu.nn.parameter import Parameter, Uninitialized

if TYPE_CHECKING:
    from tinygrad_edu.nn.modules.module import Module


class IncompatibleKeys(NamedTuple):
    """The keys that the module wanted and did not get, and those it got and has no place for."""

    missing_keys: list[str]
    unexpected_keys: list[str]

    def __repr__(self) -> str:
        if not self.missing_keys and not self.unexpected_keys:
            return "<All keys matched successfully>"
        return f"_IncompatibleKeys(missing_keys={self[0]}, unexpected_keys={self[1]})"


def load_state(
    module: Module, given: Mapping[str, Any], strict: bool, assign: bool
) -> IncompatibleKeys:
    if not isinstance(given, Mapping):
        raise TypeError(
            f"Expected a state_dict, but got {type(given).__name__}. Pass `other.state_dict()` "
            "for a model, and `load(path)` for a file."
        )
    own, owner = module.state_dict(keep_vars=True), type(module).__name__
    offered, given = given, dict(given)
    for path, inner in module.named_modules(remove_duplicate=False):
        inner._load_from_state_dict(given, path and f"{path}.", {}, True, [], [], [])
    own = {key: value for key, value in own.items() if key in given or key not in offered}
    # Many published weights lack batch norm's counter, so PyTorch does without it.
    missing = [k for k in own if k not in given and not k.endswith("num_batches_tracked")]
    keys = IncompatibleKeys(missing, [k for k in given if k not in own])
    shared = [key for key in own if key in given and not isinstance(given[key], Uninitialized)]
    problems = _key_problems(keys) if strict else []
    for key in shared:
        if not isinstance(given[key], Tensor):
            problems.append(f"{key} should be a tensor, but is {type(given[key]).__name__}.")
        elif not isinstance(own[key], Uninitialized) and given[key].shape != own[key].shape:
            problems.append(
                f"size mismatch for {key}: the state_dict has {list(given[key].shape)}, and the "
                f"model has {list(own[key].shape)}."
            )
    if problems:
        raise RuntimeError("\n\t".join([f"Error(s) in loading state_dict for {owner}:", *problems]))
    if (own or given) and own.keys().isdisjoint(given):
        for listener in events.nothing_loaded:
            listener(module, given)
    with no_grad():
        for key in shared:
            if isinstance(own[key], Uninitialized):
                own[key].materialize(given[key].shape)
            if assign:
                _replace(module, key, own[key], given[key])
            else:
                own[key].copy_(given[key])
    return keys


def _replace(module: Module, key: str, old: Tensor, new: Tensor) -> None:
    path, _, name = key.rpartition(".")
    if isinstance(old, Parameter):
        new = Parameter(new, old.requires_grad)
    setattr(module.get_submodule(path), name, new)


def _key_problems(keys: IncompatibleKeys) -> list[str]:
    missing, unexpected = keys
    problems = []
    for kind, names in (("Missing", missing), ("Unexpected", unexpected)):
        if names:
            listed = ", ".join(f'"{name}"' for name in names)
            problems.append(f"{kind} key(s) in state_dict: {listed}.")
    if unexpected and all(str(name).removeprefix("module.") in missing for name in unexpected):
        problems.append("It was saved from a DataParallel: save `model.module.state_dict()`.")
    for name in unexpected[:5]:
        import difflib  # here, so that `import tinygrad_edu` stays quick

        for nearest in difflib.get_close_matches(str(name), missing, n=1):
            problems.append(f'The nearest name to "{name}" in the model is "{nearest}".')
    return problems
