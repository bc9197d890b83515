# %% [markdown]
# # Why should a model that fits its sample work on new data?
#
# It need not. The *generalisation gap* is the error on new rows less the error on the training
# rows. Here the label is the sign of a sum of 20 features, and one label in ten is flipped.

# %%
import matplotlib.pyplot as plt
import numpy as np

import tinygrad_edu as tg
from tinygrad_edu import nn, optim

SEED = 0
SIZES = [20, 50, 100, 200, 500, 1000, 2000]
tg.manual_seed(SEED)
rng = np.random.default_rng(SEED)


def sample(count):
    X = rng.normal(size=(count, 20))
    return X, (X.sum(1) > 0) ^ (rng.random(count) < 0.1)


X_new, y_new = sample(10_000)

# %% [markdown]
# For each size we draw ten samples, train on each, and average the two errors.


# %%
def errors_of_one_run(count):
    X, y = sample(count)
    model = tg.models.LogisticRegression(20)
    sgd = optim.SGD(model.parameters(), lr=1.0)
    options = dict(batch_size=None, max_epochs=50, validation_split=0, progress=False)
    trainer = tg.Trainer(model, nn.BCEWithLogitsLoss(), sgd, **options)
    trainer.fit(X, y)
    return np.mean(trainer.predict(X) != y), np.mean(trainer.predict(X_new) != y_new)


train_error, new_error = np.mean([[errors_of_one_run(n) for n in SIZES] for _ in range(10)], 0).T
gap = new_error - train_error
for row in zip(SIZES, train_error, new_error, gap, strict=True):
    print("{:5} rows: training error {:.3f}, error on new rows {:.3f}, gap {:.3f}".format(*row))

# %%
fig, ax = plt.subplots(figsize=(7, 4.2), layout="constrained")
ax.semilogx(SIZES, new_error, "o--", color="#d55e00", label="error on new rows")
ax.semilogx(SIZES, train_error, "o-", color="#0072b2", label="training error")
ax.fill_between(SIZES, train_error, new_error, color="0.9", label="generalisation gap")
ax.axhline(0.1, color="0.4", linestyle=":", label="share of flipped labels")
ax.set(xlabel="training rows", ylabel="error rate", title="The gap closes as the sample grows")
ax.legend()
plt.show()

# %% [markdown]
# With 20 rows, 21 parameters can fit anything, flipped labels too, and the training error says
# nothing. With thousands of rows, the only way to do well on the sample is to do well in general.
# The next lesson turns that into a guarantee.
