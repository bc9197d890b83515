"""Two ways to hold a test to PyTorch."""

import pytest

import tinygrad_edu as tg
from tests.parity.table import assert_same, outcome


@pytest.fixture(params=["ours", "pytorch"])
def lib(request):
    """Each framework in turn, so that PyTorch confirms what a test expects."""
    return tg if request.param == "ours" else request.getfixturevalue("torch")


@pytest.fixture
def same(torch):
    """Check that a snippet, written as in the parity table, gives PyTorch's value and gradients."""
    return lambda source: assert_same(outcome(tg, source), outcome(torch, source))
