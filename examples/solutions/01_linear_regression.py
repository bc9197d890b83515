"""Solutions to ../01_linear_regression/exercises.py."""

import numpy as np


def mse_gradient(X, y, w):
    return 2 * X.T @ (X @ w - y) / len(y)


def largest_rate(X):
    return 2 / np.linalg.eigvalsh(2 * X.T @ X / len(X)).max()


def unscale(weights, bias, mean, std):
    return weights / std, bias - (weights * mean / std).sum()
