"""Helpers around training."""

from tinygrad_edu.utils import data

__all__ = ["data"]
