# %% [markdown]
# # Exercises on few labels or none
#
# Replace each `raise NotImplementedError` with your own code, and run the cell. It raises an error
# until your answer is right. The solutions are in solutions/10_few_labels.py.

# %%
import numpy as np

import tinygrad_edu as tg
from tinygrad_edu.exercises import check

# %% [markdown]
# ## 1. The pull of the neighbours
#
# `edges[i, j]` and `edges[j, i]` are 1 where two points are joined. The penalty is the sum of (fᵢ −
# fⱼ)² over the joined pairs, each counted once. `grad` is the gradient of the penalty. Return the
# gradient of `f`.


# %%
def graph_penalty_backward(grad, f, edges):
    raise NotImplementedError


check("graph_penalty_backward", graph_penalty_backward)

# %% [markdown]
# ## 2. k-means with no gradient
#
# Give each point to its nearest centre, and return the mean of each centre's points. Repeating this
# step is *Lloyd's algorithm*.


# %%
def lloyd_step(points, centres):
    raise NotImplementedError


points, labels = tg.datasets.blobs(300, noise=0.5)
centres = np.array([[1.0, 1.0], [0.0, 1.0], [0.0, -1.0]])
for _ in range(5):
    centres = lloyd_step(points, centres)
np.testing.assert_allclose(centres, [points[labels == k].mean(0) for k in range(3)], atol=1e-4)
print("the centres found the three groups")

# %% [markdown]
# ## 3. Which bell made this point?
#
# A mixture has bells with these `means` and `shares`, each with a standard deviation of 1. Use
# Bayes' rule to return, for each bell, the probability that it made the number `x`.


# %%
def responsibilities(x, means, shares):
    raise NotImplementedError


rng = np.random.default_rng(0)
means, shares = np.array([0.0, 2.0]), np.array([0.8, 0.2])
bell = rng.choice(2, 200_000, p=shares)
near = np.abs(rng.normal(means[bell]) - 1.5) < 0.1
measured = np.bincount(bell[near]) / near.sum()
np.testing.assert_allclose(responsibilities(1.5, means, shares), measured, atol=0.02)
print("of the points near 1.5, the two bells made", measured.round(2))
