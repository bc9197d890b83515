# %% [markdown]
# # Exercises on closed forms
#
# Replace each `raise NotImplementedError` with your own code, and run the cell. It raises an error
# until your answer is right. The solutions are in solutions/02_closed_forms.py.

# %%
import numpy as np

import tinygrad_edu as tg
from tinygrad_edu.exercises import check

# %% [markdown]
# ## 1. A loss between squared and absolute
#
# The *Huber loss* of an error e is e²/2 where |e| ≤ 1, and |e| − ½ elsewhere. So it is smooth at 0,
# and an outlier pulls no harder than any other large error. Return its mean over the rows.


# %%
def huber_loss(predictions, y):
    raise NotImplementedError


check("huber_loss", huber_loss)

# %% [markdown]
# ## 2. Rows that count more
#
# Return the `w` that minimises Σ count · (X @ w − y)². Set the gradient to zero, and use
# `np.linalg.solve`. A row with a count of 3 should act like three copies of that row.


# %%
def weighted_least_squares(X, y, counts):
    raise NotImplementedError


flowers = tg.datasets.iris()[0].astype(float)
X, y, counts = flowers[:, :3], flowers[:, 3], np.arange(150) % 4
on_copies = np.linalg.lstsq(X.repeat(counts, 0), y.repeat(counts))[0]
np.testing.assert_allclose(weighted_least_squares(X, y, counts), on_copies)
print("the weights are the same as on the copied rows")

# %% [markdown]
# ## 3. The best constant
#
# The constant that is nearest to `y` under squared loss is the mean. Return the one that is nearest
# under absolute loss.


# %%
def best_constant(y):
    raise NotImplementedError


y = np.array([1.0, 2.0, 4.0, 7.0, 100.0])
least = min(np.abs(y - constant).mean() for constant in np.linspace(0, 100, 1001))
assert np.abs(y - best_constant(y)).mean() <= least + 1e-9, "Another constant has a lower loss."
print(f"the best constant is {best_constant(y)}, and the mean is {y.mean()}")
