"""Solutions to ../03_classification/exercises.py."""

import numpy as np


def softmax(scores):
    exponentials = np.exp(scores - scores.max(1, keepdims=True))
    return exponentials / exponentials.sum(1, keepdims=True)


def as_logistic(weights):
    return weights[1] - weights[0]


def cheapest_threshold(miss, alarm):
    return alarm / (miss + alarm)
