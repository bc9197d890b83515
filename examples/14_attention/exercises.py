# %% [markdown]
# # Exercises on attention
#
# Replace each `raise NotImplementedError` with your own code, and run the cell. It raises an error
# until your answer is right. The solutions are in solutions/14_attention.py.

# %%
import numpy as np

from tinygrad_edu.exercises import check

# %% [markdown]
# ## 1. Causal attention
#
# `q`, `k` and `v` have a row for each token. The scores are q @ k.T / √d, where d is the number of
# columns of `q`. A token may look at itself and at earlier tokens only. Return each token's
# weighted mean of the rows of `v`.


# %%
def causal_attention(q, k, v):
    raise NotImplementedError


check("causal_attention", causal_attention)

# %% [markdown]
# ## 2. Split into heads
#
# `x` has the shape (tokens, width). Return an array of the shape (heads, tokens, width / heads), in
# which the first head has the first columns of every token. A single `reshape` gives the right
# shape and the wrong numbers.


# %%
def split_heads(x, heads):
    raise NotImplementedError


x = np.arange(24).reshape(4, 6)
np.testing.assert_array_equal(split_heads(x, 2), [x[:, :3], x[:, 3:]])
print("each head has its own columns of every token")

# %% [markdown]
# ## 3. Why divide by √d?
#
# A query and a key each hold d independent numbers, with mean 0 and variance 1. Return the standard
# deviation of their dot product.


# %%
def spread_of_scores(d):
    raise NotImplementedError


for d in (4, 64):
    q, k = np.random.default_rng(0).normal(size=(2, 5000, d))
    np.testing.assert_allclose(spread_of_scores(d), (q * k).sum(1).std(), rtol=0.05)
    print(f"with d = {d}, unscaled scores have a spread of {spread_of_scores(d):.0f}")
