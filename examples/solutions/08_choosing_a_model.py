"""Solutions to ../08_choosing_a_model/exercises.py."""

import numpy as np


def balanced_accuracy(y, predictions):
    return np.mean([np.mean(predictions[y == label] == label) for label in np.unique(y)])


def leave_one_out_error(y):
    return np.mean([(np.delete(y, row).mean() - y[row]) ** 2 for row in range(len(y))])


def honest_accuracy(X, y):
    best = np.abs(y[:100] @ X[:100]).argsort()[-50:]  # the test rows have no say in the choice
    w = y[:100] @ X[:100, best]
    return np.mean(np.sign(X[100:, best] @ w) == y[100:])
