"""Solutions to ../05_optimizers/exercises.py."""

import numpy as np


def rmsprop(w, gradients, rate):
    v = 0
    for grad in gradients:
        v = 0.99 * v + 0.01 * grad**2
        w = w - rate * grad / (np.sqrt(v) + 1e-8)
    return w


def final_step(gradient, rate, momentum):
    return rate * gradient / (1 - momentum)


def newton_step(X, gradient):
    return -np.linalg.solve(2 * X.T @ X / len(X), gradient)
