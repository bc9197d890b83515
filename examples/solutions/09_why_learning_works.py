"""Solutions to ../09_why_learning_works/exercises.py."""

import numpy as np


def rows_needed(H, gap, delta):
    return np.ceil(np.log(H / delta) / (2 * gap**2))


def chance_of_a_perfect_score(H, n):
    return 1 - (1 - 0.5**n) ** H


def worst_problem(learn):
    seen = np.zeros(5, dtype=int)
    return np.concatenate([seen, 1 - learn(seen)])
