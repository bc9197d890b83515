"""How to try each primitive: a way to draw its arguments, and the same thing in PyTorch.

Each ``cases_*.py`` beside this file adds the cases of one family with `case`.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from hypothesis import strategies as st
from hypothesis.extra import numpy as shapes


class Case(NamedTuple):
    arguments: Callable  # given a Drawer, returns the primitive's arguments, with arrays as inputs
    in_pytorch: Callable  # given torch and those arguments, with tensors in place of the arrays


CASES = {}


def case(primitive, arguments, in_pytorch):
    CASES[primitive] = Case(arguments, in_pytorch)


class Drawer:
    """Hypothesis picks shapes and options. Values come from a seed, to avoid ties and kinks."""

    def __init__(self, data):
        self.draw = data.draw
        self.random = np.random.default_rng(self.number(0, 10**6))

    def number(self, low, high):
        return self.draw(st.integers(low, high))

    def one_of(self, *options):
        return self.draw(st.sampled_from(options))

    def shape(self, min_dims=0, max_dims=3):
        return self.draw(shapes.array_shapes(min_dims=min_dims, max_dims=max_dims, max_side=3))

    def broadcastable(self, count):
        drawn = shapes.mutually_broadcastable_shapes(num_shapes=count, max_dims=3, max_side=3)
        return self.draw(drawn).input_shapes

    def axes(self, shape):
        return tuple(sorted(self.draw(st.sets(st.integers(0, len(shape) - 1), min_size=1))))

    def floats(self, shape=None, low=-2.0, high=2.0):
        return np.array(self.random.uniform(low, high, self.shape() if shape is None else shape))

    def positive(self, shape=None):
        return self.floats(shape, 0.5, 2.0)

    def integers(self, shape, high, low=0):
        return np.array(self.random.integers(low, high, shape))

    def mask(self, shape):
        return np.array(self.floats(shape) > 0)

    def pair(self, low=-2.0):
        return [self.floats(shape, low) for shape in self.broadcastable(2)]
