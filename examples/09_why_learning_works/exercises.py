# %% [markdown]
# # Exercises on why learning works
#
# Replace each `raise NotImplementedError` with your own code, and run the cell. It raises an error
# until your answer is right. The solutions are in solutions/09_why_learning_works.py.

# %%
import numpy as np

from tinygrad_edu.exercises import check

# %% [markdown]
# ## 1. How many rows are enough?
#
# We choose among `H` classifiers. Return the smallest whole number of rows for which the PAC bound
# promises a gap of at most `gap`, with probability 1 − `delta`.


# %%
def rows_needed(H, gap, delta):
    raise NotImplementedError


check("rows_needed", rows_needed)

# %% [markdown]
# ## 2. The luckiest of many
#
# Each of `H` classifiers guesses at random on `n` rows. Return the chance that at least one of them
# gets every row right.


# %%
def chance_of_a_perfect_score(H, n):
    raise NotImplementedError


is_right = np.random.default_rng(0).random((4000, 50, 6)) < 0.5  # [trial, classifier, row]
measured = is_right.all(2).any(1).mean()
np.testing.assert_allclose(chance_of_a_perfect_score(50, 6), measured, atol=0.03)
print(f"one of 50 guessers is perfect on 6 rows in {measured:.0%} of the trials")

# %% [markdown]
# ## 3. A problem for every learner
#
# `learn` is given five training labels, and returns its predictions for three more inputs. Return
# eight labels, each 0 or 1, on which it gets all three of those wrong.


# %%
def worst_problem(learn):
    raise NotImplementedError


for learn in [lambda seen: np.full(3, int(seen.mean() > 0.5)), lambda seen: 1 - seen[:3]]:
    labels = np.array(worst_problem(learn))
    np.testing.assert_array_equal(labels[5:], 1 - learn(labels[:5]))
print("both learners score 0%")
