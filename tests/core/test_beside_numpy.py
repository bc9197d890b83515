"""A NumPy array on the left of a tensor."""

import operator

import numpy as np
import pytest

import tinygrad_edu as tg

OPERATORS = "add sub mul truediv floordiv mod pow matmul and_ or_ xor lshift rshift "
OPERATORS += "eq ne lt le gt ge"


@pytest.mark.parametrize("name", OPERATORS.split())
def test_an_operator_gives_a_tensor(name):
    operate, left, right = getattr(operator, name), np.array([6, 2, 1]), np.array([3, 2, 4])
    result = operate(left, tg.tensor(right))
    assert isinstance(result, tg.Tensor) and result.tolist() == operate(left, right).tolist()


def test_an_operator_keeps_the_graph():
    w = tg.ones(2, requires_grad=True)
    (np.array([2.0, 3.0]) * w - np.float64(1) * w).sum().backward()
    assert w.grad.tolist() == [1, 2]


def test_an_update_in_place_changes_the_array_or_says_why_not():
    weights = [np.ones(2)]
    for array in weights:
        array -= tg.tensor([1.0, 3.0])
        with pytest.raises(RuntimeError, match="detach"):
            array -= tg.ones(2, requires_grad=True)
    assert weights[0].tolist() == [0, -2]
