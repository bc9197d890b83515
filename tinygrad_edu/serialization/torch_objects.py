"""Unpickling a trusted file of PyTorch's, with our classes in the place of its own."""

import inspect
import io
import sys
from collections.abc import Callable
from importlib import import_module
from typing import Any

from tinygrad_edu import nn
from tinygrad_edu._tensor import Tensor
from tinygrad_edu.random import get_rng_state, set_rng_state
from tinygrad_edu.serialization.container import Unreadable
from tinygrad_edu.serialization.torch_reader import read_torch_file, torch_name

_ADVICE = "In PyTorch, save the `state_dict()` instead."


def read_trusted_file(data: bytes, pickle_module: Any, **options: Any) -> Any:
    """The value in a file of `torch.save`. Any code that the file names will run."""

    def unpickle(file: io.BytesIO, storage: Callable[..., Any]) -> Any:
        class Unpickler(pickle_module.Unpickler):  # type: ignore[misc]
            def find_class(self, module: str, name: str) -> Any:
                found = _ours(module, name)
                return super().find_class(module, name) if found is None else found

            def persistent_load(self, saved: tuple[Any, ...]) -> Any:
                # The older format keeps each module's class beside its source code.
                return saved[1] if saved[0] == "module" else storage(*saved)

        unpickler = Unpickler(file, **options)
        value = unpickler.load()
        for made in unpickler.memo.copy().values():
            if isinstance(made, nn.Module) and "_backward_hooks" in vars(made):
                _adopt(made)
        return value

    return read_torch_file(data, unpickle)


def _ours(module: str, name: str) -> Any:
    """Our own object for one of PyTorch's names. None for a name of another package."""
    package, *path = module.replace("torch._C._nn", "torch.nn.functional").split(".")
    if package == "torchvision" and sys.modules.get("torch") is not sys.modules["tinygrad_edu"]:
        raise Unreadable(f"it holds torchvision's {name}. Call `tg.alias_torch()` first.")
    if package != "torch":
        return None
    if (found := torch_name(f"{module}.{name}")) is not None:
        return found
    name = name.removeprefix("NonDynamicallyQuantizable")  # attention's Linear
    # PyTorch names the file that defines a class. Here it is in a namespace around that file.
    for length in range(len(path), -1, -1):
        try:
            return getattr(import_module(".".join(["tinygrad_edu", *path[:length]])), name)
        except ImportError, AttributeError:
            continue
    raise Unreadable(f"it holds a {module}.{name}, which tinygrad_edu lacks. {_ADVICE}")


def _adopt(module: nn.Module) -> None:
    """Turn the attributes that PyTorch's `Module` keeps into those that ours does."""
    theirs = dict(vars(module))
    vars(module).clear()
    nn.Module.__init__(module)
    for name in [name for name in theirs if name.startswith("_") and "_hook" in name]:
        if theirs.pop(name) and name.endswith(("forward_hooks", "pre_hooks", "backward_hooks")):
            raise Unreadable(f"its {type(module).__name__} has hooks. {_ADVICE}")
    unsaved = theirs.pop("_non_persistent_buffers_set", ())
    for name, parameter in theirs.pop("_parameters").items():
        module.register_parameter(name, parameter)
    for name, buffer in theirs.pop("_buffers").items():
        module.register_buffer(name, buffer, persistent=name not in unsaved)
    for name, child in theirs.pop("_modules").items():
        module.add_module(name, child)
    vars(module).update(theirs)
    vars(module).update(_settings_of_a_twin(module) | vars(module))


def _settings_of_a_twin(layer: nn.Module) -> dict[str, Any]:
    """What our own `__init__` works out from a layer's settings, and PyTorch's does not keep."""
    settings = {name: value for name, value in vars(layer).items() if not _is_member(value)}
    for kind in type(layer).__mro__:
        if kind.__module__.startswith("tinygrad_edu.nn.") and issubclass(kind, nn.Module):
            _, *wanted = inspect.signature(kind.__init__).parameters.values()
            if any(p.kind is p.VAR_POSITIONAL for p in wanted):
                continue  # it hands its arguments on to a base class
            if any(p.default is p.empty and p.name not in settings for p in wanted):
                break
            state = get_rng_state()
            twin = kind(**{p.name: settings[p.name] for p in wanted if p.name in settings})
            set_rng_state(state)
            return {name: value for name, value in vars(twin).items() if not _is_member(value)}
    return {}


def _is_member(value: Any) -> bool:
    return isinstance(value, Tensor | nn.Module)
