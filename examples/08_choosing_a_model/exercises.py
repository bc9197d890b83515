# %% [markdown]
# # Exercises on choosing a model
#
# Replace each `raise NotImplementedError` with your own code, and run the cell. It raises an error
# until your answer is right. The solutions are in solutions/08_choosing_a_model.py.

# %%
import numpy as np

from tinygrad_edu.exercises import check

# %% [markdown]
# ## 1. A score for uneven classes
#
# For each class in `y`, find the share of its rows that are predicted rightly. Return the mean of
# those shares.


# %%
def balanced_accuracy(y, predictions):
    raise NotImplementedError


check("balanced_accuracy", balanced_accuracy)

# %% [markdown]
# ## 2. Leave one out
#
# Cross-validate with one fold for each row. The model is the simplest there is: it predicts the
# mean of its training targets. Return the mean squared error on the held-out rows.


# %%
def leave_one_out_error(y):
    raise NotImplementedError


y = np.array([1.0, 2.0, 4.0, 7.0, 11.0])
# Leaving a row out moves the mean away from it, so its error grows by a factor of n / (n − 1).
np.testing.assert_allclose(leave_one_out_error(y), y.var() * (5 / 4) ** 2)
print(f"held-out error {leave_one_out_error(y):.1f}, and training error {y.var():.1f}")

# %% [markdown]
# ## 3. Find the leak
#
# The labels below are random, so no model can do better than 50%. Yet `leaky_accuracy` reports far
# more. Write a version with no leak.


# %%
def honest_accuracy(X, y):
    raise NotImplementedError


def leaky_accuracy(X, y):
    """Keep the 50 features that agree most with the labels. Train on 100 rows, test on the rest."""
    best = np.abs(y @ X).argsort()[-50:]
    w = y[:100] @ X[:100, best]
    return np.mean(np.sign(X[100:, best] @ w) == y[100:])


rng = np.random.default_rng(0)
X, y = rng.normal(size=(200, 2000)), rng.choice([-1, 1], 200)
assert honest_accuracy(X, y) < 0.65, "The test rows still help to build the model."
assert honest_accuracy(X + y[:, None], y) > 0.9, "It should still learn from real signal."
print(f"with the leak {leaky_accuracy(X, y):.0%}, and without it {honest_accuracy(X, y):.0%}")
