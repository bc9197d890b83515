# %% [markdown]
# # How many rows should each step look at?
#
# *Batch* descent uses all the rows for one exact step. *Stochastic* descent takes a noisy step for
# each row. *Mini-batches* lie between. An *epoch*, one pass over the rows, is the same amount of
# arithmetic for all three.

# %%
import matplotlib.pyplot as plt
import numpy as np

import tinygrad_edu as tg
from tinygrad_edu import optim
from tinygrad_edu.nn import functional as F

SEED = 0
SIZES = {"batch (400 rows)": 400, "mini-batch (20 rows)": 20, "stochastic (1 row)": 1}
rng = np.random.default_rng(SEED)

X = rng.normal(size=(400, 10))
y = X @ rng.normal(size=10) + rng.normal(size=400)
with_ones = np.column_stack([X, np.ones(400)])
least_cost = tg.metrics.mse(y, with_ones @ np.linalg.lstsq(with_ones, y)[0])

# %% [markdown]
# All three have the same start and the same learning rate. After each epoch we measure how far the
# cost on all the rows is above the least possible.


# %%
def costs_with(batch_size):
    tg.manual_seed(SEED)
    model = tg.models.LinearRegression(10)
    sgd = optim.SGD(model.parameters(), lr=0.015)
    inputs, targets = tg.tensor(X).float(), tg.tensor(y).float()[:, None]
    yield F.mse_loss(model(inputs), targets).item()
    for _ in range(25):
        for rows in tg.randperm(400).split(batch_size):  # each epoch has a new order
            sgd.zero_grad()
            F.mse_loss(model(inputs[rows]), targets[rows]).backward()
            sgd.step()
        yield F.mse_loss(model(inputs), targets).item()


excess = {}
for name, size in SIZES.items():
    excess[name] = np.array(list(costs_with(size))) - least_cost
    print(f"{name:21} after 1 epoch {excess[name][1]:.4f}, after 25 {excess[name][-1]:.4f}")

# %%
fig, ax = plt.subplots(figsize=(7, 4.2), layout="constrained")
for (name, curve), colour in zip(excess.items(), ["#009e73", "#0072b2", "#d55e00"], strict=True):
    ax.semilogy(curve, ".-", color=colour, label=name)
ax.set(xlabel="epoch", ylabel="cost above the least possible")
ax.set_title("Single rows start fastest, but mini-batches get closest")
ax.legend(loc="lower left")
plt.show()

# %% [markdown]
# Stochastic descent is far ahead after one epoch, since it has taken 400 steps. Then it gets no
# closer, because each row pulls its own way. Batch descent is smooth, but at this rate 25 steps are
# too few. Mini-batches average most of the noise away and still take many steps. They are the usual
# choice, and `DataLoader` and the Trainer's `batch_size` make them for you.
