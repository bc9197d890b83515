"""Solutions to ../13_sequences/exercises.py."""

import numpy as np


def rnn_backward(grad, x, weight):
    states = [np.zeros(len(weight))]
    for x_t in x:
        states.append(np.tanh(weight @ states[-1] + x_t))
    grad_weight = np.zeros_like(weight)
    for t in range(len(x), 0, -1):
        grad = grad * (1 - states[t] ** 2)
        grad_weight += np.outer(grad, states[t - 1])
        grad = weight.T @ grad
    return grad_weight


def clip(gradients, limit):
    length = np.sqrt(sum((grad**2).sum() for grad in gradients))
    return [grad * limit / max(length, limit) for grad in gradients]


def forget_bias(steps):
    keep = 0.5 ** (1 / steps)
    return np.log(keep / (1 - keep))
