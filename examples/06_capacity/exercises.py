# %% [markdown]
# # Exercises on capacity
#
# Replace each `raise NotImplementedError` with your own code, and run the cell. It raises an error
# until your answer is right. The solutions are in solutions/06_capacity.py.

# %%
import numpy as np

import tinygrad_edu as tg
from tinygrad_edu.exercises import check

# %% [markdown]
# ## 1. An unbiased variance
#
# `x` has a row for each draw. Return an unbiased estimate of the variance of each column. Do not
# call `var` or `std`.


# %%
def sample_variance(x):
    raise NotImplementedError


check("sample_variance", sample_variance)

# %% [markdown]
# ## 2. Enough capacity for any labels
#
# Return the lowest degree of polynomial that passes exactly through any `count` points with
# different x.


# %%
def degree_that_memorises(count):
    raise NotImplementedError


for count in (3, 6):
    x, y = np.linspace(-1, 1, count), np.random.default_rng(0).normal(size=count)
    degree = degree_that_memorises(count)
    assert degree < count, "A lower degree is enough."
    np.testing.assert_allclose(np.polyval(np.polyfit(x, y, degree), x), y)
print("the polynomial fits pure noise with no error")

# %% [markdown]
# ## 3. Choose the degree
#
# Fit each degree from 0 to 8 to the training rows with `np.polyfit`. Return the degree that you
# expect to do best on new rows.


# %%
def choose_degree(x, y, x_val, y_val):
    raise NotImplementedError


X, y = tg.datasets.polynomial(515, noise=0.3, coefficients=(0, -3, 0, 5))  # a cubic
x = X[:, 0].astype(float)
degree = choose_degree(x[:15], y[:15], x[15:], y[15:])
assert degree in (3, 4), f"Degree {degree} underfits or overfits. Which rows did you score it on?"
print("you chose degree", degree)
