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
from tinygrad_edu import nn, optim

SEED = 0
SIZES = {"batch (400 rows)": None, "mini-batch (20 rows)": 20, "stochastic (1 row)": 1}
rng = np.random.default_rng(SEED)

X = rng.normal(size=(400, 10))
y = X @ rng.normal(size=10) + rng.normal(size=400)
with_ones = np.column_stack([X, np.ones(400)])
least_cost = tg.metrics.mse(y, with_ones @ np.linalg.lstsq(with_ones, y)[0])

# %% [markdown]
# All three have the same start and the same learning rate. After each epoch we measure how far the
# cost on all the rows is above the least possible.

# %%
excess = {}
for name, size in SIZES.items():
    tg.manual_seed(SEED)
    model = tg.models.LinearRegression(10)
    sgd = optim.SGD(model.parameters(), lr=0.015)
    options = dict(max_epochs=25, validation_split=0, seed=SEED, progress=False)
    trainer = tg.Trainer(
        model, nn.MSELoss(), sgd, batch_size=size, metrics=[tg.metrics.mse], **options
    )
    start = trainer.evaluate(X, y)["mse"]
    excess[name] = np.array([start, *trainer.fit(X, y).train_metrics["mse"]]) - least_cost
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
# too few. Mini-batches average most of the noise away and still take many steps: the usual choice.
