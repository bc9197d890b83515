"""What `torch.accelerator`, `torch.mps` and `torch.xpu` answer on a machine that has no GPU."""

from typing import TYPE_CHECKING

from tinygrad_edu.compat.stubs.cuda import (
    device_count,
    empty_cache,
    is_available,
    manual_seed,
    synchronize,
)
from tinygrad_edu.core.messages.missing import no_such_name

__all__ = [
    "current_accelerator",
    "device_count",
    "empty_cache",
    "is_available",
    "manual_seed",
    "synchronize",
]


def current_accelerator(check_available: bool = False) -> None:
    """The kind of GPU here: there is none."""


if not TYPE_CHECKING:

    def __getattr__(name):
        raise no_such_name("torch.accelerator (or mps, or xpu)", name, __all__)
