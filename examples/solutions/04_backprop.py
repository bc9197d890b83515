"""Solutions to ../04_backprop/exercises.py."""

import numpy as np


def linear_backward(grad, x, weight, bias):
    return grad @ weight, grad.T @ x, grad.sum(0)


def softmax_backward(grad, x):
    p = np.exp(x - x.max(1, keepdims=True))
    p /= p.sum(1, keepdims=True)
    return p * (grad - (grad * p).sum(1, keepdims=True))


def xor_weights():
    # The first unit counts the inputs that are on. The second is 1 only if both are.
    return np.ones((2, 2)), np.array([0, -1]), np.array([1, -2])
