"""Every public name of ours that PyTorch has too."""

import importlib
import inspect
from types import ModuleType

NAMESPACES = [
    "",
    "amp",
    "autograd",
    "autograd.functional",
    "cuda",
    "distributions",
    "linalg",
    "nn",
    "nn.functional",
    "nn.init",
    "nn.utils",
    "nn.utils.rnn",
    "optim",
    "optim.lr_scheduler",
    "special",
    "testing",
    "utils.data",
]
CLASSES = ["Tensor", "nn.Module", "optim.Optimizer"]


def look_up(framework, name):
    for part in filter(None, name.split(".")):
        framework = getattr(framework, part)
    return framework


def shared_names(ours, theirs, owner):
    """The public names that both frameworks have in one of the NAMESPACES or CLASSES."""
    if owner in CLASSES:
        mine = look_up(ours, owner)
        public = [name for name in dir(mine) if not name.startswith("_")]
    else:
        mine = importlib.import_module(f"{ours.__name__}.{owner}".rstrip("."))
        public = [name for name in mine.__all__ if not isinstance(getattr(mine, name), ModuleType)]
    other = look_up(theirs, owner)
    return sorted(f"{owner}.{name}".lstrip(".") for name in public if hasattr(other, name))


def parameters(function):
    """(name, default) for each named parameter, or None where PyTorch's is written in C++."""
    try:
        found = inspect.signature(function).parameters.values()
    except TypeError, ValueError:
        return None
    if any(p.name == "object" and p.kind is p.POSITIONAL_ONLY for p in found):
        return None  # Python makes up this name for the only argument of such a function
    if any(p.kind in (p.VAR_POSITIONAL, p.VAR_KEYWORD) for p in found):
        return None
    plain = (bool, int, float, str, tuple, type(None))
    return [(p.name, p.default if isinstance(p.default, plain) else ...) for p in found]
