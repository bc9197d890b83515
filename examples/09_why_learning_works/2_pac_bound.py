# %% [markdown]
# # Can we promise that the gap is small?
#
# Take one fixed classifier and n independent rows. By Hoeffding's inequality, the chance that its
# gap exceeds ε is at most exp(−2nε²). If we choose among H classifiers, the chance that *any* has
# such a gap is at most H times that. So with probability 1 − δ, whichever we choose has
#
#     gap ≤ √((ln H + ln(1/δ)) / 2n)
#
# It is *probably* (δ) *approximately* (ε) *correct*: a PAC bound.

# %%
import matplotlib.pyplot as plt
import numpy as np

import tinygrad_edu as tg
from tinygrad_edu import nn, optim

SEED = 0
SIZES = np.array([20, 50, 150, 500, 1500])
FEATURES, DELTA = 20, 0.05
tg.manual_seed(SEED)
rng = np.random.default_rng(SEED)


def sample(count):
    X = rng.normal(size=(count, FEATURES))
    return X, (X[:, :3].sum(1) > 0) ^ (rng.random(count) < 0.2)


X_new, y_new = sample(20_000)

# %% [markdown]
# To make the class finite, we train a linear classifier and round each weight to −1, 0 or 1. That
# leaves H = 3²⁰ classifiers, about 3.5 billion.


# %%
def gap_of_one_run(count):
    X, y = sample(count)
    model = nn.Linear(FEATURES, 1, bias=False)
    sgd = optim.SGD(model.parameters(), lr=1.0)
    options = dict(batch_size=None, max_epochs=25, validation_split=0, progress=False)
    tg.Trainer(model, nn.BCEWithLogitsLoss(), sgd, **options).fit(X, y)
    w = model.weight.detach()[0]
    w = (w / w.abs().max()).round().numpy()
    return np.mean((X_new @ w > 0) != y_new) - np.mean((X @ w > 0) != y)


gaps = np.array([[gap_of_one_run(n) for n in SIZES] for _ in range(40)])
bound = np.sqrt((FEATURES * np.log(3) + np.log(1 / DELTA)) / (2 * SIZES))
for row in zip(SIZES, gaps.max(0), bound, strict=True):
    print("{:5} rows: the largest of 40 gaps is {:.3f}, and the bound is {:.3f}".format(*row))

# %%
fig, ax = plt.subplots(figsize=(7, 4.2), layout="constrained")
ax.semilogx(SIZES, bound, "k--", label="PAC bound, for 95% of samples or more")
ax.plot(np.tile(SIZES, 40), gaps.ravel(), ".", color="#0072b2", alpha=0.3, label="one run's gap")
ax.plot(SIZES, gaps.mean(0), color="#0072b2", label="mean gap")
ax.axhline(0, color="0.7", linewidth=1)
ax.set(xlabel="training rows", ylabel="error on new rows − training error")
ax.set_title("The bound is loose, but every run stays under it")
ax.legend()
plt.show()

# %% [markdown]
# Yes. The promise is cautious, since it must hold for any data and any way of choosing. Its shape
# is what to remember: four times the rows halve the bound, and the rows needed grow only with ln H,
# which is in proportion to the number of weights.
