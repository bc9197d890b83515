"""PyTorch's switches for speed and repeatability. They are taken, and change no result here."""

import os

from tinygrad_edu.core.values.devices import CPU, Device, device, require_cpu


class _Settings:
    threads: int = os.cpu_count() or 1
    deterministic: bool = False
    matmul_precision: str = "highest"


_settings = _Settings()


def set_num_threads(num: int, /) -> None:
    """Note a number of threads. NumPy takes its own from OMP_NUM_THREADS, when it is imported."""
    if num < 1:
        raise RuntimeError(f"The number of threads must be positive, not {num}.")
    _settings.threads = num


def get_num_threads() -> int:
    """What `set_num_threads` was given, or else the number of processors."""
    return _settings.threads


def use_deterministic_algorithms(mode: bool, *, warn_only: bool = False) -> None:
    """Note the wish for repeatable results. Every operation here gives them anyway."""
    _settings.deterministic = mode


def are_deterministic_algorithms_enabled() -> bool:
    """What `use_deterministic_algorithms` was given."""
    return _settings.deterministic


def set_float32_matmul_precision(precision: str) -> None:
    """Note how much accuracy a product may give up for speed. Here it gives up none."""
    if precision not in ("highest", "high", "medium"):
        raise ValueError(f"precision must be 'highest', 'high' or 'medium', not {precision!r}.")
    _settings.matmul_precision = precision


def get_float32_matmul_precision() -> str:
    """What `set_float32_matmul_precision` was given."""
    return _settings.matmul_precision


def set_default_device(device: Device) -> None:
    """Choose where new tensors go. Any device but the CPU is an error."""
    require_cpu(device)


def get_default_device() -> device:
    """The CPU."""
    return CPU
