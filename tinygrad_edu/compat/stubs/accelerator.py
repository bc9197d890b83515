"""What `torch.accelerator`, `torch.mps` and `torch.xpu` answer on a machine that has no GPU."""

from tinygrad_edu.compat import own_names
from tinygrad_edu.compat.stubs.cuda import (
    device_count,
    empty_cache,
    is_available,
    manual_seed,
    synchronize,
)
from tinygrad_edu.core.messages.missing import explain_missing_names


def current_accelerator(check_available: bool = False) -> None:
    """The kind of GPU here: there is none."""


is_built = is_available  # for `backends.mps`, which is this module too

__all__ = own_names(__name__)
explain_missing_names(__name__)
