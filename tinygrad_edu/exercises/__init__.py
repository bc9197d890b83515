"""Exercises that check themselves. The worksheets that set them are in `examples/`."""

from tinygrad_edu.exercises.checking import check
from tinygrad_edu.exercises.exercise import Exercise

__all__ = ["Exercise", "check"]
