"""Running scripts that were written for PyTorch."""

import sys


def own_names(module: str) -> list[str]:
    """For `__all__`: the public classes and functions in a module that come from `compat`."""
    return sorted(
        name
        for name, value in vars(sys.modules[module]).items()
        if name[0] != "_" and callable(value) and value.__module__.startswith(f"{__name__}.")
    )
