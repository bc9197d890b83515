# %% [markdown]
# # Exercises on sequences
#
# Replace each `raise NotImplementedError` with your own code, and run the cell. It raises an error
# until your answer is right. The solutions are in solutions/13_sequences.py.

# %%
import numpy as np

from tinygrad_edu.exercises import check

# %% [markdown]
# ## 1. Backprop through time, with a matrix
#
# The state starts at zero, and each row of `x` is one step: h = tanh(weight @ h + xₜ). `grad` is
# the gradient of the last state. Return the gradient of `weight`.


# %%
def rnn_backward(grad, x, weight):
    raise NotImplementedError


check("rnn_backward", rnn_backward)

# %% [markdown]
# ## 2. Clip an exploding gradient
#
# Think of all the arrays in `gradients` as one long vector. If that is longer than `limit`, scale
# it down to that length. Return the list of arrays.


# %%
def clip(gradients, limit):
    raise NotImplementedError


gradients = [np.array([3.0, 0.0]), np.array([0.0, -4.0])]  # together, their length is 5
np.testing.assert_allclose(clip(gradients, 10.0), [[3, 0], [0, -4]])
np.testing.assert_allclose(clip(gradients, 1.0), [[0.6, 0], [0, -0.8]])
print("a long gradient is shortened, and keeps its direction")

# %% [markdown]
# ## 3. How long does a gate remember?
#
# A forget gate multiplies the memory by sigmoid(bias) at every step. Return the bias that leaves
# half of the memory after `steps` steps.


# %%
def forget_bias(steps):
    raise NotImplementedError


for steps in (1, 10, 100):
    np.testing.assert_allclose((1 + np.exp(-forget_bias(steps))) ** -steps, 0.5)
    print(f"to keep half after {steps} steps, the bias must be {forget_bias(steps):.1f}")
