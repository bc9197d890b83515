# %% [markdown]
# # Why should a model that fits its sample work on new data?
#
# The *generalisation gap* is the error on new rows minus the error on the training rows. We can
# promise that it is small, if there are enough rows.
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
# leaves H = 3²⁰ classifiers, about 3.5 billion. One label in five is flipped at random.


# %%
def errors_of_one_run(count):
    X, y = sample(count)
    model = nn.Linear(FEATURES, 1, bias=False)
    sgd = optim.SGD(model.parameters(), lr=1.0)
    options = dict(batch_size=None, max_epochs=25, validation_split=0, progress=False)
    tg.Trainer(model, nn.BCEWithLogitsLoss(), sgd, **options).fit(X, y)
    w = model.weight.detach()[0]
    w = (w / w.abs().max()).round().numpy()
    return np.mean((X @ w > 0) != y), np.mean((X_new @ w > 0) != y_new)


errors = np.array([[errors_of_one_run(n) for n in SIZES] for _ in range(40)])
train_error, new_error = errors.mean(0).T
gaps = errors[..., 1] - errors[..., 0]
bound = np.sqrt((FEATURES * np.log(3) + np.log(1 / DELTA)) / (2 * SIZES))
for row in zip(SIZES, gaps.max(0), bound, strict=True):
    print("{:5} rows: the largest of 40 gaps is {:.3f}, and the bound is {:.3f}".format(*row))

# %%
fig, (left, ax) = plt.subplots(1, 2, figsize=(11, 4.2), layout="constrained")
left.semilogx(SIZES, new_error, "o--", color="#d55e00", label="error on new rows")
left.semilogx(SIZES, train_error, "o-", color="#0072b2", label="training error")
left.fill_between(SIZES, train_error, new_error, color="0.9", label="generalisation gap")
left.axhline(0.2, color="0.4", linestyle=":", label="share of flipped labels")
left.set(xlabel="training rows", ylabel="error rate", title="The gap closes as the sample grows")
left.legend()
ax.semilogx(SIZES, bound, "k--", label="PAC bound, for 95% of samples or more")
ax.plot(np.tile(SIZES, 40), gaps.ravel(), ".", color="#0072b2", alpha=0.3, label="one run's gap")
ax.plot(SIZES, gaps.mean(0), color="#0072b2", label="mean gap")
ax.axhline(0, color="0.7", linewidth=1)
ax.set(xlabel="training rows", ylabel="error on new rows − training error")
ax.set_title("The bound is loose, but every run stays under it")
ax.legend()
plt.show()

# %% [markdown]
# With 20 rows it need not: the model fits the flipped labels too. With many rows, the only way to
# do well on the sample is to do well in general. The bound is cautious, since it must hold for any
# data and any way of choosing. Remember its shape: four times the rows halve it, and the rows that
# you need grow only with ln H, which is in proportion to the number of weights.
