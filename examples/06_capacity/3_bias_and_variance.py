# %% [markdown]
# # Where does the test error come from?
#
# We draw 200 training sets from one noisy parabola, and fit a polynomial to each. The inputs are
# the same fifteen every time, and only the noise is new.

# %%
import matplotlib.pyplot as plt
import numpy as np

import tinygrad_edu as tg

SEED = 0
NOISE = 0.4


def truth(X):
    return 0.5 - X[:, 0] + 2 * X[:, 0] ** 2


def draw(seed, rows=15):
    X = np.linspace(-1, 1, rows)[:, None]
    return X, truth(X) + np.random.default_rng(seed).normal(0, NOISE, rows)


def polynomial_fitter(degree):
    def powers(X):
        return tg.tensor(X) ** tg.arange(degree + 1)

    def fit(X, y):
        weights = tg.linalg.lstsq(powers(X), tg.tensor(y)[:, None]).solution
        return lambda X: powers(X) @ weights

    return fit


# %% [markdown]
# **Bias²** is how far the average fit lies from the truth. **Variance** is how far the fits lie
# from their average. **Noise** is how far the targets lie from the truth. We also measure the test
# error directly, to see whether the three add up to it.

# %%
X_test, y_test = draw(SEED, rows=3000)
fit = polynomial_fitter(2)
predictions = np.array([fit(*draw(SEED + run))(X_test)[:, 0].numpy() for run in range(1, 201)])
average = predictions.mean(0)
by_hand = {
    "bias²": np.mean((average - truth(X_test)) ** 2),
    "variance": np.mean((predictions - average) ** 2),
    "noise": np.mean((y_test - truth(X_test)) ** 2),
}
error = np.mean((predictions - y_test) ** 2)
print(f"degree 2: the parts add up to {sum(by_hand.values()):.3f}, and the error is {error:.3f}")

# %% [markdown]
# `bias_variance` does the same, on training sets that it draws itself. We use it for three degrees.

# %%
figure, axes = plt.subplots(1, 4, figsize=(14, 4), layout="constrained")
parts = {}
for ax, degree in zip(axes[:3], (1, 2, 11), strict=True):
    found = parts[degree] = tg.experiments.bias_variance(
        polynomial_fitter(degree), draw, truth, (X_test, y_test), draws=200, seed=SEED
    )
    print(
        f"degree {degree:2}: bias² {found.bias_squared:.3f} + variance {found.variance:.3f} + "
        f"noise {found.noise:.3f} = {found.total:.3f}, and the measured error is {found.error:.3f}"
    )
    fits = ax.plot(X_test, found.predictions[:30].T, color="#d55e00", alpha=0.25, linewidth=0.8)
    fits[0].set_label("30 of the fits")
    ax.plot(X_test, found.predictions.mean(0), color="#0072b2", linewidth=3, label="average fit")
    ax.plot(X_test, truth(X_test), "k--", label="truth")
    ax.set(xlabel="x", ylabel="y", ylim=(-1, 4.5), title=f"degree {degree}")
    found.plot(axes[3], label=str(degree))
axes[0].legend()
axes[3].set(xlabel="degree", title="the parts add up")
figure.suptitle("A stiff model is wrong on average, and a flexible one is different every time")
plt.show()

# %% [markdown]
# The lines agree with each other, but their average misses the parabola: that is bias. The fits of
# degree 11 are right on average, but each follows its own noise: that is variance. You only ever
# get one training set, so both cost you. With the noise, they add up to the measured error.
