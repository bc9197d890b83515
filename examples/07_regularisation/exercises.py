# %% [markdown]
# # Exercises on regularisation
#
# Replace each `raise NotImplementedError` with your own code, and run the cell. It raises an error
# until your answer is right. The solutions are in solutions/07_regularisation.py.

# %%
import numpy as np

import tinygrad_edu as tg
from tinygrad_edu.exercises import check

# %% [markdown]
# ## 1. Back through dropout
#
# Dropout computes out = x · keep / (1 − p), where `keep` is 1 for a unit that stays and 0 for a
# unit that is dropped. `grad` is the gradient of `out`. Return the gradient of `x`.


# %%
def dropout_backward(grad, x, keep, p):
    raise NotImplementedError


check("dropout_backward", dropout_backward)

# %% [markdown]
# ## 2. A penalty is weight decay
#
# Under SGD, adding λ·Σw² to the loss is the same as multiplying `w` by one number at every step.
# Return that number.


# %%
def decay_factor(strength, rate):
    raise NotImplementedError


w = tg.tensor([3.0, -2.0], dtype=tg.float64, requires_grad=True)
(0.3 * (w**2).sum()).backward()
tg.optim.SGD([w], lr=0.1).step()
np.testing.assert_allclose(decay_factor(0.3, 0.1) * np.array([3.0, -2.0]), w.tolist())
print("each step multiplies the weights by", decay_factor(0.3, 0.1))

# %% [markdown]
# ## 3. Noise in the inputs is a penalty too
#
# We add Gaussian noise with the standard deviation σ to every input of a linear model. By how much
# does its mean squared error grow, on average? Compare your formula with ridge's penalty.


# %%
def extra_error(w, sigma):
    raise NotImplementedError


rng = np.random.default_rng(0)
X, w = rng.normal(size=(100_000, 3)), np.array([1.0, -2.0, 0.5])
measured = np.mean(((X + rng.normal(0, 0.3, X.shape)) @ w - X @ w) ** 2)
np.testing.assert_allclose(extra_error(w, 0.3), measured, rtol=0.02)
print(f"your formula gives {extra_error(w, 0.3):.3f}, and we measured {measured:.3f}")
