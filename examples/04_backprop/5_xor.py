# %% [markdown]
# # What can a hidden layer do that a line cannot?
#
# In XOR a point is of class 1 when exactly one of its two coordinates is on. The classes sit on
# opposite corners of a square, so no straight line has one class on each side.

# %%
import matplotlib.pyplot as plt

import tinygrad_edu as tg
from tinygrad_edu import nn, optim

SEED = 0
tg.manual_seed(SEED)

X, y = tg.datasets.xor(200, noise=0.12, seed=SEED)
X_test, y_test = tg.datasets.xor(400, noise=0.12, seed=SEED + 1)
models = {
    "Logistic regression": tg.models.LogisticRegression(2),
    "8 hidden units, no activation": tg.models.MLP(2, [8], 1, activation=nn.Identity),
    "8 hidden units with tanh": tg.models.MLP(2, [8], 1, activation=nn.Tanh),
}

# %%
trainers, accuracy = {}, {}
for name, model in models.items():
    adam = optim.Adam(model.parameters(), lr=0.05)
    options = dict(batch_size=None, max_epochs=300, validation_split=0, progress=False)
    trainers[name] = tg.Trainer(model, nn.BCEWithLogitsLoss(), adam, **options)
    trainers[name].fit(X, y)
    accuracy[name] = tg.metrics.accuracy(y_test, trainers[name].predict(X_test))
    print(f"{name:30} test accuracy {accuracy[name]:.0%}")

# %%
fig, axes = plt.subplots(1, 3, figsize=(13, 3.7), layout="constrained")
for ax, (name, trainer) in zip(axes, trainers.items(), strict=True):
    tg.experiments.decision_boundary(trainer, X, y, probabilities=True, ax=ax)
    ax.set_title(f"{name}\n{accuracy[name]:.0%} right")
plt.show()

# %% [markdown]
# It can bend the boundary, but only with an activation. Two linear layers in a row multiply out to
# one, and the best that either linear model can say is "50%" everywhere. With tanh between them,
# each hidden unit draws a soft line, and the output combines those lines.
