# %% [markdown]
# # Exercises on backprop
#
# Replace each `raise NotImplementedError` with your own code, and run the cell. It raises an error
# until your answer is right. The solutions are in solutions/04_backprop.py.

# %%
import numpy as np

import tinygrad_edu as tg
from tinygrad_edu.exercises import check

# %% [markdown]
# ## 1. A linear layer
#
# The layer computes out = x @ weight.T + bias, and `x` has a row for each example. `grad` is the
# gradient of `out`. Return the gradients of `x`, `weight` and `bias`.


# %%
def linear_backward(grad, x, weight, bias):
    raise NotImplementedError


check("linear_backward", linear_backward)

# %% [markdown]
# ## 2. Softmax on its own
#
# Each row of `out` is the softmax of that row of `x`, and `grad` is the gradient of `out`. Return
# the gradient of `x`. Start from ∂pᵢ/∂xⱼ, for i = j and for i ≠ j.


# %%
def softmax_backward(grad, x):
    raise NotImplementedError


check("softmax_backward", softmax_backward)

# %% [markdown]
# ## 3. XOR with no training
#
# Choose weights by hand, so that relu(x @ W + b) @ v is exactly XOR on the four corners. Two hidden
# units are enough. Return `W`, `b` and `v`.


# %%
def xor_weights():
    raise NotImplementedError


corners, y = tg.datasets.xor()
W, b, v = xor_weights()
np.testing.assert_allclose(np.maximum(corners @ W + b, 0) @ v, y, atol=1e-6)
print("your network computes XOR")
