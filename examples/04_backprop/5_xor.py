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
    "6 hidden units, no activation": tg.models.MLP(2, [6], 1, activation=nn.Identity),
    "6 hidden units with tanh": tg.models.MLP(2, [6], 1, activation=nn.Tanh),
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

# %% [markdown]
# A hidden unit computes tanh(w·x + b). It is near −1 on one side of the line w·x + b = 0, and near
# 1 on the other. The lower row shows each unit's result, and the weight that the output gives it.

# %%
network = models["6 hidden units with tanh"]
first, second = tg.meshgrid(*[tg.linspace(-0.5, 1.5, 50)] * 2, indexing="xy")
with tg.no_grad():
    sums = network.fc1(tg.stack([first, second], -1))  # w·x + b, for each point and each unit

fig = plt.figure(figsize=(12, 6.2), layout="constrained")
upper, lower = fig.subfigures(2, height_ratios=[3, 2])
for ax, (name, trainer) in zip(upper.subplots(1, 3), trainers.items(), strict=True):
    tg.experiments.decision_boundary(trainer, X, y, probabilities=True, ax=ax)
    ax.set_title(f"{name}\n{accuracy[name]:.0%} right")
lower.suptitle("The six tanh units, each with its line (blue is −1, and red is 1)")
for unit, ax in enumerate(lower.subplots(1, 6, sharey=True)):
    ax.contourf(first, second, sums[..., unit].tanh(), 10, cmap="RdBu_r", vmin=-2.5, vmax=2.5)
    ax.contour(first, second, sums[..., unit], [0], colors="black")
    ax.plot(*X[y == 0].T, "o", color="#0072b2", markersize=3)
    ax.plot(*X[y == 1].T, "^", color="#d55e00", markersize=3)
    ax.set(title=f"output weight {network.fc2.weight[0, unit]:.1f}")
plt.show()

# %% [markdown]
# It can bend the boundary, but only with an activation. Two linear layers in a row multiply out to
# one linear layer, and the best that a linear model can say is "50%" everywhere. With tanh, each
# hidden unit tells which side of its own line a point is on. No line separates the classes alone,
# but each cuts off a part of the square, and the output layer combines those parts.
