# %% [markdown]
# # Is the model that fits best the best model?
#
# Twelve noisy points come from a parabola. We fit polynomials of degree 1, 2 and 9 to them, and
# then try each on new points from the same source.

# %%
import matplotlib.pyplot as plt
import numpy as np

import tinygrad_edu as tg
from tinygrad_edu import nn, optim

SEED = 0

tg.manual_seed(SEED)
X, y = tg.datasets.polynomial(12, noise=0.2, seed=SEED)
X_test, y_test = tg.datasets.polynomial(1000, noise=0.2, seed=SEED + 1000)


def powers(X, degree):
    """The columns 1, x, x², … They are so alike that the solution needs float64."""
    return tg.tensor(X, dtype=tg.float64) ** tg.arange(degree + 1)


# %% [markdown]
# A polynomial is linear in its weights, so least squares finds the very best fit in one step. For
# comparison, we also give degree 9 a short gradient descent.

# %%
targets = tg.tensor(y, dtype=tg.float64)[:, None]
weights = {f"degree {d}": tg.linalg.lstsq(powers(X, d), targets).solution for d in (1, 2, 9)}

model = nn.Linear(10, 1, bias=False).double()
sgd = optim.SGD(model.parameters(), lr=0.2)
trainer = tg.Trainer(model, nn.MSELoss(), sgd, validation_split=0, max_epochs=200, progress=False)
trainer.fit(powers(X, 9), y)
weights["degree 9, 200 steps of descent"] = model.weight.detach().T


def predict(w, X):
    return powers(X, len(w) - 1) @ w


train_error = {name: tg.metrics.mse(y, predict(w, X)) for name, w in weights.items()}
test_error = {name: tg.metrics.mse(y_test, predict(w, X_test)) for name, w in weights.items()}

# %%
line = np.linspace(-1, 1, 400)[:, None]
figure, axes = plt.subplots(1, 4, figsize=(13, 3.8), sharey=True, layout="constrained")
for ax, (name, w) in zip(axes, weights.items(), strict=True):
    errors = f"training error {train_error[name]:.3f}, test error {test_error[name]:,.3f}"
    print(f"{name}: {errors}")
    ax.plot(X_test[:200], y_test[:200], ".", color="#d55e00", alpha=0.3, label="test")
    ax.plot(line, predict(w, line), color="black", label="fit")
    ax.plot(X, y, "o", color="#0072b2", label="training")
    ax.set(xlabel="x", ylim=(-1, 4.5))
    ax.set_title(f"{name}\n{errors}", fontsize="medium")
axes[0].set_ylabel("y")
axes[0].legend()
figure.suptitle("Degree 9 fits the training points best, and new points worst")
plt.show()

# %% [markdown]
# The line is too stiff to follow the curve: it **underfits**. Degree 9 bends to follow the noise,
# so it has the lowest training error and a far higher test error than degree 2: it **overfits**.
# A short descent hides this, because it stops long before the weights have grown large enough to
# make those bends. How far you optimise is part of a model's capacity.
