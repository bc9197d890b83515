# %% [markdown]
# # Will more data help?
#
# With real data there is no truth to compare with, so bias and variance cannot be measured. A
# learning curve still tells them apart: train on more and more rows, and watch both errors.

# %%
from functools import partial

import matplotlib.pyplot as plt
from sklearn.model_selection import ShuffleSplit

import tinygrad_edu as tg

SEED = 0
NOISE = 0.3

X, y = tg.datasets.polynomial(1000, NOISE, seed=SEED)


def fit_polynomial(X, y, degree):
    def powers(X):
        return tg.tensor(X, dtype=tg.float64) ** tg.arange(degree + 1)

    weights = tg.linalg.lstsq(powers(X), tg.tensor(y, dtype=tg.float64)[:, None]).solution
    return lambda X: powers(X) @ weights


# %%
sizes = [20, 40, 80, 160, 320, 640]
splits = ShuffleSplit(20, test_size=0.3, random_state=SEED)
figure, axes = plt.subplots(1, 2, figsize=(11, 4.2), sharey=True, layout="constrained")
curves = {}
for ax, degree, diagnosis in zip(axes, (1, 7), ("bias", "variance"), strict=True):
    fit = partial(fit_polynomial, degree=degree)
    curve = curves[degree] = tg.experiments.learning_curve(fit, X, y, sizes, cv=splits, ax=ax)
    print(f"degree {degree}, training error:  ", curve.train_error.round(2))
    print(f"degree {degree}, validation error:", curve.test_error.round(2))
    ax.axhline(NOISE**2, color="0.4", linestyle=":", label="the noise's variance")
    ax.set(yscale="log", title=f"degree {degree}: high {diagnosis}")
    ax.legend()
axes[0].set_ylim(bottom=0.03)
figure.suptitle("More data cures variance, and does nothing for bias")
plt.show()

# %% [markdown]
# - **Both errors are high and close together**: bias. The curves have already met, so more rows
#   change nothing. Use a more flexible model, better features or a weaker penalty.
# - **The training error is low, and the validation error is far above it**: variance. More rows
#   close the gap. So do a simpler model and a stronger penalty.
