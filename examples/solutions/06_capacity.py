"""Solutions to ../06_capacity/exercises.py."""

import numpy as np


def sample_variance(x):
    return ((x - x.mean(0)) ** 2).sum(0) / (len(x) - 1)


def degree_that_memorises(count):
    return count - 1


def choose_degree(x, y, x_val, y_val):
    def validation_error(degree):
        return np.mean((np.polyval(np.polyfit(x, y, degree), x_val) - y_val) ** 2)

    return min(range(9), key=validation_error)
