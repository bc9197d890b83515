"""Making `import torch` give this package, and `import torchvision` our stand-in."""

import pkgutil
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec
from importlib.util import find_spec
from types import ModuleType

from tinygrad_edu.compat.forwarding import STAND_INS, Forwarder
from tinygrad_edu.compat.stubs import version
from tinygrad_edu.core.messages.missing import no_such_name, refusing
from tinygrad_edu.nn.modules import PYTORCHS_FILES

_OUR_NAMES = {"torchvision": "tinygrad_edu.compat.vision", "torch": "tinygrad_edu"}

# Scripts import from these files of PyTorch's. Here their names live in the namespace around them.
_INNER_FILES = {
    "autograd": "grad_mode variable",
    "nn.modules": PYTORCHS_FILES,
    "nn.utils": "clip_grad",
    "optim": "adadelta adagrad adam adamax adamw lbfgs rmsprop sgd",
    "utils.data": "dataloader dataset sampler",
}


def alias_torch() -> None:
    """From here on, `import torch` and its submodules give this package, here and in new workers.

    `import torchvision` gives a small stand-in. Call this before anything imports PyTorch.
    """
    package = sys.modules["tinygrad_edu"]
    if sys.modules.get("torch") not in (None, package):
        raise RuntimeError(
            "The real PyTorch is already imported, so `torch` cannot become tinygrad_edu. Call "
            "`alias_torch()` before any `import torch`. In a notebook, restart the kernel first."
        )
    if _Importer not in sys.meta_path:
        sys.meta_path.insert(0, _Importer)
        sys.meta_path.append(_LastResort)
    if STAND_INS not in sys.path:
        sys.path.insert(1, STAND_INS)  # the first place belongs to the script's own folder
    sys.modules["torch"] = package
    vars(package)["__version__"] = version.TorchVersion(version.__version__)
    # torchmetrics imports this name whichever metric is wanted, and calls it only on volumes.
    package.nn.functional.conv3d = refusing("conv3d")


class _Importer(Forwarder):
    """Answers each import under `torch` with the module of ours."""

    @classmethod
    def find_spec(
        cls, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        root, dot, rest = name.partition(".")
        if root not in _OUR_NAMES:
            return None
        folder, _, file = rest.rpartition(".")
        ours = _OUR_NAMES[root] + dot + rest
        try:
            find_spec(ours)
        except ModuleNotFoundError:
            if root != "torch" or file not in _INNER_FILES.get(folder, "").split():
                raise
            ours = f"tinygrad_edu.{folder.removesuffix('.modules')}"
        return cls.leading_to(name, ours)


class _LastResort:
    """Asked when no file has the name, by `import torch.jit` and `from torch import jit` alike."""

    @staticmethod
    def find_spec(name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> None:
        for theirs, ours in _OUR_NAMES.items():
            if name.startswith(f"{ours}."):
                owner, _, missing = name.rpartition(".")
                known = getattr(sys.modules[owner], "__all__", None)
                files = [file.name for file in pkgutil.iter_modules(path)]
                owner = theirs + owner.removeprefix(ours)
                reason = no_such_name(owner, missing, known or files)
                raise ModuleNotFoundError(str(reason), name=f"{owner}.{missing}")
