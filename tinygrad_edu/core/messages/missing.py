"""What to say when a script asks for a name that we lack."""

import opcode
import re
import sys
from collections.abc import Callable, Iterable
from importlib import import_module
from types import FrameType
from typing import Any, NoReturn

from tinygrad_edu.core.observers.provenance import is_ours

# What stays out on purpose: a pattern for the end of a dotted name, and what to say about it.
_LEFT_OUT = {
    r"jit\.\w+": "tinygrad_edu has no TorchScript, so call the model itself and save its "
    "`state_dict()`.",
    r"distributed\.\w+|(data|parallel)\.distributed|Distributed\w+|SyncBatchNorm": "tinygrad_edu "
    "has no distributed training, so train the model in one process.",
    r"bfloat16|BFloat16Tensor": "tinygrad_edu has no bfloat16 arithmetic, so use float32.",
    r"\w*(conv|transpose|pool|norm|pad|dropout)3d\w*": "tinygrad_edu has no 3-d layers, only the "
    "1-d and 2-d ones.",
    r"grid_sampler?|affine_grid": "tinygrad_edu has no `grid_sample` or `affine_grid`, which "
    "spatial transformers use.",
    r"datasets\.(Caltech\d+|CelebA|Cityscapes|Coco\w+|Flowers102|Food101|ImageNet|Imagenette|"
    r"INaturalist|Kinetics|LSUN\w*|OxfordIIITPet|Places365|StanfordCars|STL10|SUN397|VOC\w+)": (
        "tinygrad_edu has no large data sets, so put the images that you need in one folder for "
        "each class and use `ImageFolder`."
    ),
}


def why_left_out(path: str) -> str | None:
    """One sentence, if a name such as "nn.Conv3d" stays out on purpose."""
    for pattern, sentence in _LEFT_OUT.items():
        if re.search(rf"(^|\.)({pattern})$", path, re.IGNORECASE):
            return sentence
    return None


def refusing(name: str) -> Callable[..., NoReturn]:
    """What stands for a left-out function whose name has to exist."""

    def refuse(*args: Any, **kwargs: Any) -> NoReturn:
        raise NotImplementedError(why_left_out(name))

    return refuse


def explain_missing_names(module: str) -> None:
    """Have a module answer a name that it lacks with `no_such_name`.

    If its `__all__` lists the name, that is a file inside it, which loads on first use.
    """
    namespace = vars(sys.modules[module])

    def __getattr__(name: str) -> Any:
        if name in namespace.get("__all__", ()):
            return import_module(f"{module}.{name}")
        raise no_such_name(module, name, namespace.get("__all__", ()))

    namespace["__getattr__"] = __getattr__


def no_such_name(owner: str, name: str, known: Iterable[str]) -> Exception:
    """The error for `owner.name`. If that looks like a typo, it has one of the `known` names."""
    if name.startswith("__"):  # Python's own tools ask for these, and read no message
        return AttributeError(f"{owner} has no attribute {name!r}.", name=None)
    owner = owner.replace("tinygrad_edu.compat.vision", "torchvision")
    owner = owner.replace(".compat.stubs", "").replace(".compat", "")
    meant = _meant(name, known)
    reason = why_left_out(f"{owner}.{name}") or (
        "If PyTorch has it, it is outside the part that tinygrad_edu covers."
        + (f" The nearest name here is `{meant}`." if meant else "")
    )
    asker = f", which the package `{package}` asked for" if (package := _asking_package()) else ""
    message = f"{owner} has no attribute {name!r}{asker}. {reason}"
    if _is_users_from_import(sys._getframe(2)):  # there Python would hide an AttributeError
        return ImportError(message)
    # With no `name`, Python adds no guess of its own, such as "Did you mean: 'int'?" for `jit`.
    return AttributeError(message, name=None)


def _is_users_from_import(frame: FrameType) -> bool:
    instruction = opcode.opname[frame.f_code.co_code[frame.f_lasti]]
    return instruction == "IMPORT_FROM" and not is_ours(frame.f_code)


def _meant(name: str, known: Iterable[str]) -> str | None:
    import difflib  # here, so that `import tinygrad_edu` stays quick

    public = {other.lower(): other for other in known if not other.startswith("_")}
    near = difflib.get_close_matches(name.lower(), public, n=5)
    return next((public[other] for other in near if _is_typo(name.lower(), other)), None)


def _is_typo(typed: str, meant: str) -> bool:
    import difflib

    digits = re.findall(r"\d", typed)
    # Real names differ from each other in these ways: CIFAR100, EMNIST, abs_.
    if digits not in ([], re.findall(r"\d", meant)) or typed[0] != meant[0] or typed[-1] == "_":
        return False
    slips = sum(edit[0] != " " for edit in difflib.ndiff(typed, meant))  # a wrong letter is two
    allowed = 2 if len(typed) > 6 or len(typed) == len(meant) > 4 else int(len(typed) > 2)
    return slips <= allowed or sorted(typed) == sorted(meant) or meant == f"{typed}loss"


def _asking_package() -> str | None:
    """The package whose code is running, if it is not the user's own script or notebook."""
    frame = sys._getframe()
    while frame := frame.f_back:  # type: ignore[assignment]
        module = str(frame.f_globals.get("__name__"))
        root = module.partition(".")[0]
        if root != "tinygrad_edu" and root not in sys.stdlib_module_names:
            is_package = hasattr(sys.modules.get(root), "__path__")
            return root if is_package or "site-packages" in frame.f_code.co_filename else None
    return None
