"""Import paths that lead to a module which lives somewhere else.

PyTorch has `cuda` at its top, and here that is a stub. And a pickle names the module of each class
and function in it, so a released path has to keep working after its file moves.
"""

import os
import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType

STAND_INS = os.path.join(os.path.dirname(__file__), "stand_ins")
"""The alias puts this folder on `sys.path`, which a new worker process takes from its parent."""

# (a released package, a room inside it): the modules that moved from the one into the other.
_ROOMS = {
    ("core", "messages"): "errors missing",
    ("core", "observers"): "provenance",
    ("core", "recording"): "grad_mode hooks",
    ("core", "values"): "devices dtypes generator promotion shapes",
    ("explain", "draw"): "drawing",
    ("explain", "step"): "stepper steps",
    ("nn.functional", "images"): "convolution padding pooling resizing windows",
    ("nn.functional", "loss_functions"): "classification likelihoods margins regression",
    ("nn.functional", "sequences"): "attention recurrent",
    ("nn.modules", "images"): "convolution padding pooling resizing",
    ("nn.modules", "loss_functions"): "losses",
    ("nn.modules", "sequences"): "attention cells recurrent transformer",
    ("nn.modules", "support"): "hooks members",
    ("operations", "algebra"): "einsum linear_algebra matrices",
    ("operations", "along_dims"): "counting norms reductions scans softmaxes sorting statistics",
    ("operations", "arranging"): "diagonals indexing joining repeating reshaping resizing "
    "scattering",
    ("operations", "making"): "conversion creation random_fills sampling tensor_types",
    ("operations", "pointwise"): "arithmetic comparison elementwise logic masking rounding special "
    "trigonometry",
    ("operations", "support"): "function_form results",
}
_HOMES = {
    "_C": "compat.stubs.internals",
    "_settings": "compat.stubs.settings",
    **dict.fromkeys(["accelerator", "backends.mps", "mps", "xpu"], "compat.stubs.accelerator"),
    "amp": "compat.stubs.amp",
    "backends": "compat.stubs.backends",
    "backends.cuda": "compat.stubs.backends.cuda",
    "backends.cudnn": "compat.stubs.backends.cudnn",
    "cuda": "compat.stubs.cuda",
    "cuda.amp": "compat.stubs.cuda.amp",
    "hub": "compat.hub",
    "distributed": "compat.stubs.distributed",
    "jit": "compat.stubs.jit",
    **dict.fromkeys(["torch_version", "version"], "compat.stubs.version"),
    "utils.hooks": "core.recording.hooks",
    **dict.fromkeys(["utils.tensorboard", "utils.tensorboard.writer"], "compat.tools.tensorboard"),
    "mistakes.watching": "mistakes.listeners",
    "primitives.decompositions": "primitives.linear_algebra",
    "nn.functional.dense": "nn.functional.matrices",
    "nn.modules.likelihood_losses": "nn.modules.loss_functions.likelihoods",
    "nn.modules.margin_losses": "nn.modules.loss_functions.margins",
    "special": "compat.special",
    "testing": "compat.testing",
} | {
    f"{package}.{module}": f"{package}.{room}.{module}"
    for (package, room), modules in _ROOMS.items()
    for module in modules.split()
}


class Forwarder:
    """Answers an import with the module that `find_spec` chose, not with a second copy of it."""

    @classmethod
    def find_spec(
        cls, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        root, _, rest = name.partition(".")
        if root == "tinygrad_edu" and rest in _HOMES:
            return cls.leading_to(name, f"{root}.{_HOMES[rest]}")
        return None

    @classmethod
    def leading_to(cls, name: str, home: str) -> ModuleSpec:
        return ModuleSpec(name, cls, loader_state=home)  # type: ignore[arg-type]

    @staticmethod
    def create_module(spec: ModuleSpec) -> None:
        """Let Python make a placeholder. It would overwrite the `__spec__` of a module of ours."""

    @staticmethod
    def exec_module(placeholder: ModuleType) -> None:
        assert placeholder.__spec__ is not None
        sys.modules[placeholder.__name__] = import_module(placeholder.__spec__.loader_state)


def forward_imports() -> None:
    sys.meta_path.insert(0, Forwarder)
    if STAND_INS in sys.path:  # this is a worker, and its parent has the alias
        import_module("tinygrad_edu.compat.alias").alias_torch()
