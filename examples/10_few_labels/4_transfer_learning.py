# %% [markdown]
# # Can what was learned on one task be used for another?
#
# Our task is to say whether a handwritten digit is odd, and we have few labelled examples. But a
# network has already been trained on a related task, naming the digit, with 1,000 other examples.

# %%
import copy

import matplotlib.pyplot as plt
import numpy as np

import tinygrad_edu as tg
from tinygrad_edu import nn, optim

SEED = 0
SIZES = [10, 30, 100, 300]
tg.manual_seed(SEED)
rng = np.random.default_rng(SEED)

X, digit = tg.datasets.digits()
X, is_odd = X / 16, digit % 2
source, pool, test = np.split(rng.permutation(len(X)), [1000, 1300])


def train(model, loss, rows, y, **options):
    adam = optim.Adam([p for p in model.parameters() if p.requires_grad], lr=0.01)
    trainer = tg.Trainer(model, loss, adam, validation_split=0, progress=False, **options)
    trainer.fit(X[rows], y[rows])
    return trainer


pretrained = tg.models.MLP(64, [64, 32], 10, dropout=0.2)
train(pretrained, nn.CrossEntropyLoss(), source, digit, max_epochs=20, seed=SEED)

# %% [markdown]
# We keep its hidden layers and *freeze* them, so that they get no gradient. Only a new last layer
# is trained. Its rival has the same shape, and starts from random weights.


# %%
def transferred():
    model = copy.deepcopy(pretrained).requires_grad_(False)
    model[-1] = nn.Linear(32, 1)
    return model


def from_scratch():
    return tg.models.MLP(64, [64, 32], 1, dropout=0.2)


def error_of_one_run(make_model, rows):
    trainer = train(
        make_model(), nn.BCEWithLogitsLoss(), rows, is_odd, batch_size=None, max_epochs=80
    )
    return tg.metrics.error_rate(is_odd[test], trainer.predict(X[test]))


draws = [rng.permutation(pool) for _ in range(5)]
errors = {
    name: np.mean([[error_of_one_run(make, rows[:n]) for n in SIZES] for rows in draws], 0)
    for name, make in {"from scratch": from_scratch, "frozen layers": transferred}.items()
}

# %%
fig, ax = plt.subplots(figsize=(7, 4.2), layout="constrained")
for (name, curve), colour in zip(errors.items(), ["#d55e00", "#0072b2"], strict=True):
    print(f"{name:14} test error with {SIZES} labels: {curve.round(3)}")
    ax.semilogx(SIZES, curve, "o-", color=colour, label=name)
ax.set_xticks(SIZES, SIZES)
ax.set(xlabel="examples labelled odd or even", ylabel="test error (mean of five draws)", ylim=0)
ax.set_title("Borrowed layers make up for missing labels")
ax.legend()
plt.show()

# %% [markdown]
# Yes. The frozen layers already tell the digits apart, so the new layer has only 33 numbers to
# learn. The gain is largest when labels are few. It also needs the two tasks to use the same
# features, as these two do.
