"""What `torch.cuda` answers on a machine that has no GPU, so that device code runs unchanged.

>>> tg.device("cuda" if tg.cuda.is_available() else "cpu")
device(type='cpu')
"""

from collections.abc import Iterable
from typing import Any, NoReturn

from tinygrad_edu.compat import own_names
from tinygrad_edu.compat.stubs.cuda import amp
from tinygrad_edu.core.messages.missing import explain_missing_names
from tinygrad_edu.core.values.devices import Device, require_cpu
from tinygrad_edu.operations.making.tensor_types import TensorType


def is_available() -> bool:
    """Whether a GPU can be used: never."""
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


def memory_stats(device: Device = None) -> dict[str, int]:
    """The counters of GPU memory: there are none."""
    return {}


def memory_summary(device: Device = None, abbreviated: bool = False) -> NoReturn:
    """Needs a GPU, so it raises."""
    current_device()


class OutOfMemoryError(RuntimeError):
    """For `except`. It is never raised."""


class Event:
    """A mark in the GPU's queue, for timing. It can be made, but using it needs a GPU."""

    def __init__(self, enable_timing: bool = False, *args: bool, **kwargs: bool) -> None:
        self.enable_timing = enable_timing

    def record(self, other: Any = None) -> NoReturn:
        current_device()

    elapsed_time = synchronize = record


class _TypeOnGPU(TensorType):
    @property
    def dtype(cls) -> NoReturn:  # type: ignore[override]
        current_device()

    def __instancecheck__(cls, instance: Any) -> bool:
        return False


FloatTensor, LongTensor = (_TypeOnGPU(f"cuda.{kind}Tensor", (), {}) for kind in ("Float", "Long"))
mem_get_info = reset_peak_memory_stats = reset_max_memory_allocated = synchronize
ipc_collect, is_initialized = current_device, is_available
manual_seed_all = manual_seed
max_memory_allocated = memory_reserved = max_memory_reserved = memory_allocated
get_device_name = get_device_properties = get_device_capability = synchronize

__all__ = [*own_names(__name__), "amp"]
explain_missing_names(__name__)
