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

# %% [markdown]
# A model's *capacity* is how many shapes it can take. To see what it does to both errors, we fit
# every degree. One training set may be lucky, so we take the median over 40 new ones.


# %%
def errors_of(degree, seed):
    X, y = tg.datasets.polynomial(12, noise=0.2, seed=seed)
    w = tg.linalg.lstsq(powers(X, degree), tg.tensor(y, dtype=tg.float64)[:, None]).solution
    return tg.metrics.mse(y, predict(w, X)), tg.metrics.mse(y_test, predict(w, X_test))


errors = [[errors_of(degree, SEED + run) for degree in range(10)] for run in range(40)]
train_curve, test_curve = np.median(errors, 0).T
print("the best degree is", test_curve.argmin())

# %%
line = np.linspace(-1, 1, 400)[:, None]
figure, axes = plt.subplot_mosaic(
    "abe;cde", figsize=(12, 6), width_ratios=[1, 1, 1.4], layout="constrained"
)
for cell, (name, w) in zip("abcd", weights.items(), strict=True):
    scores = f"training error {train_error[name]:.3f}, test error {test_error[name]:,.3f}"
    print(f"{name}: {scores}")
    axes[cell].plot(X_test[:200], y_test[:200], ".", color="#d55e00", alpha=0.3)
    axes[cell].plot(line, predict(w, line), color="black")
    axes[cell].plot(X, y, "o", color="#0072b2")
    axes[cell].set(xlabel="x", ylabel="y", ylim=(-1, 4.5))
    axes[cell].set_title(f"{name}\n{scores}", fontsize="medium")
axes["e"].semilogy(train_curve, "o-", color="#0072b2", label="training")
axes["e"].semilogy(test_curve, "o--", color="#d55e00", label="test")
axes["e"].axhline(0.2**2, color="0.4", linestyle=":", label="the noise's variance")
axes["e"].set(xlabel="degree", ylabel="mean squared error", title="Only the test error rises again")
axes["e"].legend()
plt.show()

# %% [markdown]
# No. The line is too stiff to follow the curve, and both its errors are high: it **underfits**.
# Degree 9 bends to follow the noise, and a gap opens between its two errors: it **overfits**. Each
# degree can do all that the one before it can, so the training error never tells us when to stop.
# A short descent overfits less, because it stops before the weights are large enough to make those
# bends. So how long you train is part of a model's capacity.
