"""`torch._C`, which is PyTorch's C++ half. Other packages call this one function of it."""

from typing import TYPE_CHECKING

from tinygrad_edu.core.messages.missing import no_such_name


def _log_api_usage_once(event: str) -> None:
    """PyTorch can count which features are used. We count nothing."""


if not TYPE_CHECKING:

    def __getattr__(name):
        raise no_such_name("tinygrad_edu._C", name, [])
