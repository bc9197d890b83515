"""`torch._C`, which is PyTorch's C++ half. Other packages call this one function of it."""

from tinygrad_edu.core.messages.missing import explain_missing_names


def _log_api_usage_once(event: str) -> None:
    """PyTorch can count which features are used. We count nothing."""


explain_missing_names(__name__)
