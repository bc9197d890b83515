"""Solutions to ../02_closed_forms/exercises.py."""

import numpy as np


def huber_loss(predictions, y):
    size = np.abs(predictions - y)
    return np.where(size <= 1, size**2 / 2, size - 0.5).mean()


def weighted_least_squares(X, y, counts):
    return np.linalg.solve(X.T @ (counts[:, None] * X), X.T @ (counts * y))


def best_constant(y):
    return np.median(y)
