# %% [markdown]
# # What happens to the errors as a model gets more capacity?
#
# We fit every degree from 0 to 8 to twenty noisy points from a parabola, and test on 1,000
# others. One such training set may be lucky, so we average over twenty of them.

# %%
import matplotlib.pyplot as plt
from sklearn.model_selection import ShuffleSplit

import tinygrad_edu as tg

SEED = 0
NOISE = 0.2

X, y = tg.datasets.polynomial(2000, NOISE, seed=SEED)
splits = ShuffleSplit(20, train_size=20, test_size=1000, random_state=SEED)


def fit_polynomial(X, y, degree):
    """Solve by least squares, and return a function that predicts."""

    def powers(X):
        return tg.tensor(X, dtype=tg.float64) ** tg.arange(degree + 1)

    weights = tg.linalg.lstsq(powers(X), tg.tensor(y, dtype=tg.float64)[:, None]).solution
    return lambda X: powers(X) @ weights


# %%
figure, ax = plt.subplots(figsize=(7, 4.5), layout="constrained")
curve = tg.experiments.error_curve(fit_polynomial, X, y, "degree", range(9), cv=splits, ax=ax)
for degree, train, test in zip(curve.values, curve.train_error, curve.test_error, strict=True):
    print(f"degree {degree:2}: training error {train:.3f}, test error {test:.3f}")
print("the best degree is", curve.best)

ax.axhline(NOISE**2, color="0.4", linestyle=":")
ax.set(yscale="log", title="Training error only falls, while test error falls and rises again")
ax.set_ylim(bottom=0.01)
ax.legend(ax.lines, ["training", "test", "the noise's variance"])
plt.show()

# %% [markdown]
# Each degree can do all that the one before it can, so the training error never rises, and it
# cannot tell us when to stop. The test error is lowest near the true degree. To the left both
# errors are high, which is underfitting. To the right a gap opens, which is overfitting. No model
# can beat the noise on new points, so a training error well below it means that noise was learned.
