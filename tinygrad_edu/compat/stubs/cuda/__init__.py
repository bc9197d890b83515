"""What `torch.cuda` answers on a machine that has no GPU, so that device code runs unchanged.

>>> tg.device("cuda" if tg.cuda.is_available() else "cpu")
device(type='cpu')
"""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, NoReturn

from tinygrad_edu.core.messages.missing import no_such_name
from tinygrad_edu.core.values.devices import Device, require_cpu

__all__ = [
    "current_device",
    "device_count",
    "empty_cache",
    "get_device_capability",
    "get_device_name",
    "get_device_properties",
    "get_rng_state_all",
    "is_available",
    "is_bf16_supported",
    "is_initialized",
    "manual_seed",
    "manual_seed_all",
    "max_memory_allocated",
    "max_memory_reserved",
    "memory_allocated",
    "memory_reserved",
    "set_device",
    "set_rng_state_all",
    "synchronize",
]


def is_available() -> bool:
    """Whether a GPU can be used: never."""
    return False


def is_initialized() -> bool:
    """Whether a GPU has been used: never."""
    return False


def is_bf16_supported(including_emulation: bool = True) -> bool:
    """Whether a GPU here has bfloat16: there is none."""
    return False


def device_count() -> int:
    """The number of GPUs: 0."""
    return 0


def manual_seed(seed: int) -> None:
    """Seed the GPU's random stream. With no GPU this does nothing: see `tg.manual_seed`."""


def get_rng_state_all() -> list[Any]:
    """The random state of each GPU: an empty list."""
    return []


def set_rng_state_all(new_states: Iterable[Any]) -> None:
    """Restore the random state of each GPU. With no GPU this does nothing."""


def empty_cache() -> None:
    """Hand back unused GPU memory. With no GPU this does nothing."""


def memory_allocated(device: Device = None) -> int:
    """The bytes of GPU memory in use: 0."""
    return 0


def current_device() -> NoReturn:  # type: ignore[misc]
    """Needs a GPU, so it raises."""
    require_cpu("cuda")


def set_device(device: Device) -> None:
    """Needs a GPU, so it raises. A negative number, which asks for none, is taken."""
    if not (isinstance(device, int) and device < 0):
        current_device()


def synchronize(device: Device = None) -> NoReturn:
    """Needs a GPU, so it raises."""
    current_device()


manual_seed_all = manual_seed
max_memory_allocated = memory_reserved = max_memory_reserved = memory_allocated
get_device_name = get_device_properties = get_device_capability = synchronize

if not TYPE_CHECKING:

    def __getattr__(name):
        raise no_such_name(__name__, name, __all__)
