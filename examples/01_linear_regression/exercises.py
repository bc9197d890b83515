# %% [markdown]
# # Exercises on linear regression
#
# Replace each `raise NotImplementedError` with your own code, and run the cell. It raises an error
# until your answer is right. The solutions are in solutions/01_linear_regression.py.

# %%
import numpy as np

import tinygrad_edu as tg
from tinygrad_edu.exercises import check

# %% [markdown]
# ## 1. The gradient of the cost
#
# `X` has a row for each example, and the cost is mean((X @ w − y)²). Return its gradient with
# respect to `w`.


# %%
def mse_gradient(X, y, w):
    raise NotImplementedError


check("mse_gradient", mse_gradient)

# %% [markdown]
# ## 2. The largest learning rate
#
# The cost's curvatures are the eigenvalues of 2·XᵀX/n. Return the learning rate above which
# gradient descent diverges. The cell tries a rate just below yours, and one just above.


# %%
def largest_rate(X):
    raise NotImplementedError


X = tg.datasets.iris()[0].astype(float)
for share in (0.98, 1.02):
    w = np.ones(4)
    for _ in range(300):
        w -= share * largest_rate(X) * 2 * X.T @ (X @ w) / len(X)  # every target is 0
    print(f"at {share:.0%} of your rate the cost ends at {np.mean((X @ w) ** 2):.2g}")
    assert (np.abs(w).max() > 10) == (share > 1), "Only the larger rate should diverge."

# %% [markdown]
# ## 3. Undo the scaling
#
# A model was trained on standardised features, (X − mean) / std. Return the weights and the bias
# that make the same predictions from the raw features.


# %%
def unscale(weights, bias, mean, std):
    raise NotImplementedError


X = tg.datasets.iris()[0].astype(float)
weights, mean, std = np.array([1.0, -2.0, 0.5, 3.0]), X.mean(0), X.std(0)
raw_weights, raw_bias = unscale(weights, 4.0, mean, std)
np.testing.assert_allclose(X @ raw_weights + raw_bias, (X - mean) / std @ weights + 4.0)
print("the predictions are the same")
