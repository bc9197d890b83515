"""A setting that comes from NumPy, as in a search over `np.logspace`, acts as a plain number."""

import numpy as np
import pytest

import tinygrad_edu as tg
from tinygrad_edu import nn


@pytest.mark.parametrize(
    ("kind", "sizes"),
    [(nn.BatchNorm1d, [2]), (nn.InstanceNorm1d, [2]), (nn.LayerNorm, [2]), (nn.GroupNorm, [1, 2])],
)
def test_a_numpy_eps_leaves_the_result_in_float32(kind, sizes):
    assert kind(*sizes, eps=np.float64(1e-3))(tg.ones(1, 2, 2)).dtype == tg.float32
