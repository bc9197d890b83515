"""Helpers around training."""

from importlib import import_module
from typing import TYPE_CHECKING

from tinygrad_edu.core.messages.missing import no_such_name
from tinygrad_edu.utils import data

__all__ = ["data"]

if not TYPE_CHECKING:

    def __getattr__(name):
        if name in ("hooks", "tensorboard"):
            return import_module(f"{__name__}.{name}")
        raise no_such_name(__name__, name, __all__)
