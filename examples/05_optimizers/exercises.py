# %% [markdown]
# # Exercises on optimizers
#
# Replace each `raise NotImplementedError` with your own code, and run the cell. It raises an error
# until your answer is right. The solutions are in solutions/05_optimizers.py.

# %%
import numpy as np

import tinygrad_edu as tg
from tinygrad_edu.exercises import check

# %% [markdown]
# ## 1. RMSprop
#
# Take one step for each array in `gradients`, and return the final `w`. With v starting at 0, a
# step is v = 0.99·v + 0.01·grad², and then w = w − rate·grad / (√v + 1e-8).


# %%
def rmsprop(w, gradients, rate):
    raise NotImplementedError


check("rmsprop", rmsprop)

# %% [markdown]
# ## 2. How fast does momentum get?
#
# On a long, even slope the gradient never changes, and the steps of momentum grow towards a limit.
# Return the length of that step.


# %%
def final_step(gradient, rate, momentum):
    raise NotImplementedError


for momentum in (0.5, 0.9):
    w = tg.zeros((), dtype=tg.float64, requires_grad=True)
    sgd = tg.optim.SGD([w], lr=0.1, momentum=momentum)
    for _ in range(200):
        before = w.item()
        sgd.zero_grad()
        (3 * w).backward()
        sgd.step()
    np.testing.assert_allclose(final_step(3, 0.1, momentum), before - w.item())
    print(f"with momentum {momentum} the step grows from 0.3 to {before - w.item():.1f}")

# %% [markdown]
# ## 3. Newton's step
#
# Least squares is a quadratic, and its matrix of second derivatives is H = 2·XᵀX/n. Return the step
# that reaches the bottom at once, from a point with this `gradient`.


# %%
def newton_step(X, gradient):
    raise NotImplementedError


flowers = tg.datasets.iris()[0].astype(float)
X, y, w = flowers[:, :3], flowers[:, 3], np.array([5.0, -3.0, 2.0])
after = w + newton_step(X, 2 * X.T @ (X @ w - y) / len(X))
np.testing.assert_allclose(after, np.linalg.lstsq(X, y)[0])
print("one step reached the least-squares weights")
