# %% [markdown]
# # Exercises on classification
#
# Replace each `raise NotImplementedError` with your own code, and run the cell. It raises an error
# until your answer is right. The solutions are in solutions/03_classification.py.

# %%
import numpy as np

import tinygrad_edu as tg
from tinygrad_edu.exercises import check

# %% [markdown]
# ## 1. A softmax that never overflows
#
# Turn each row of `scores` into probabilities. It must work for scores as large as 1000. Hint:
# adding one number to a whole row does not change its softmax.


# %%
def softmax(scores):
    raise NotImplementedError


check("softmax", softmax)

# %% [markdown]
# ## 2. Two classes are one logit
#
# `weights` has a row for each of two classes. Return the one vector `w` for which sigmoid(x @ w) is
# softmax's probability of class 1.


# %%
def as_logistic(weights):
    raise NotImplementedError


x, weights = np.array([[1.0, 2.0], [-3.0, 0.5]]), np.array([[0.5, -1.0], [2.0, 0.25]])
by_softmax = tg.tensor(x @ weights.T).softmax(1)[:, 1].numpy()
np.testing.assert_allclose(1 / (1 + np.exp(-x @ as_logistic(weights))), by_softmax)
print("the probabilities are the same")

# %% [markdown]
# ## 3. The cheapest threshold
#
# A patient is ill with probability p. To miss an ill patient costs `miss`, and to flag a healthy
# one costs `alarm`. Return the p above which it is cheaper, on average, to flag.


# %%
def cheapest_threshold(miss, alarm):
    raise NotImplementedError


p = np.linspace(0, 1, 1000)
for miss, alarm in [(1, 1), (9, 1), (2, 5)]:
    cost = np.where(p > cheapest_threshold(miss, alarm), (1 - p) * alarm, p * miss)
    np.testing.assert_allclose(cost, np.minimum((1 - p) * alarm, p * miss))
print("if a miss costs nine false alarms, flag above", cheapest_threshold(9, 1))
