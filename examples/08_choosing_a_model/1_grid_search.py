# %% [markdown]
# # Which rows should choose the model?
#
# The **training** rows set the weights. The **validation** rows choose between settings, such as a
# network's width and its penalty. The **test** rows are kept back, to score the choice at the end.

# %%
import matplotlib.pyplot as plt
import numpy as np

import tinygrad_edu as tg
from tinygrad_edu.sklearn import Classifier

SEED = 0
TRAINING, VALIDATION, TEST = 120, 300, 2000

X, y = tg.datasets.circles(TRAINING + VALIDATION + TEST, noise=0.15, seed=SEED)
X = np.hstack([X, np.random.default_rng(SEED).normal(size=(len(X), 2))])  # two useless features
X, X_val, X_test = np.split(X, [TRAINING, TRAINING + VALIDATION])
y, y_val, y_test = np.split(y, [TRAINING, TRAINING + VALIDATION])

# %% [markdown]
# A **grid search** trains a model for every combination of the settings. L-BFGS takes each one as
# far as it will go.

# %%
widths, penalties = [1, 4, 32], [0, 0.001, 0.005, 0.1]
grid = [{"hidden": (width,), "l2": l2} for width in widths for l2 in penalties]
options = dict(activation="tanh", optimizer="lbfgs", max_epochs=6, random_state=SEED)
networks = [Classifier(**settings, **options).fit(X, y) for settings in grid]
accuracy = {
    "training": np.array([network.score(X, y) for network in networks]),
    "validation": np.array([network.score(X_val, y_val) for network in networks]),
}

winner, test_accuracy = {}, {}
for rows, scores in accuracy.items():
    winner[rows] = scores.argmax()
    test_accuracy[rows] = networks[winner[rows]].score(X_test, y_test)
    print(f"the {rows} rows choose {grid[winner[rows]]}")
    print(f"  accuracy on them {scores.max():.1%}, and on the test rows {test_accuracy[rows]:.1%}")

# %%
figure, axes = plt.subplots(1, 2, figsize=(11, 4), layout="constrained")
for ax, (rows, scores) in zip(axes, accuracy.items(), strict=True):
    table = scores.reshape(len(widths), len(penalties))
    ax.imshow(table, cmap="Blues", vmin=0.6, vmax=1.2, aspect="auto")
    for (row, column), score in np.ndenumerate(table):
        ax.text(column, row, f"{score:.0%}", ha="center", va="center")
    row, column = divmod(winner[rows], len(penalties))
    ax.plot(column, row, "s", markersize=50, fillstyle="none", color="#d55e00", markeredgewidth=3)
    ax.set_xticks(range(len(penalties)), map(str, penalties))
    ax.set_yticks(range(len(widths)), map(str, widths))
    verdict = f"its choice scores {test_accuracy[rows]:.0%} on the test rows"
    ax.set(xlabel="penalty (l2)", ylabel="hidden units", title=f"{rows} accuracy\n{verdict}")
figure.suptitle("The training rows choose a model that overfits, and the validation rows do not")
plt.show()

# %% [markdown]
# The training score rewards whatever learns the rows by heart. The validation score finds a model
# that carries over to new rows. But it is the best of twelve noisy scores, so on average it
# is too high. That is why you report the test score, and never choose by it. scikit-learn's
# `GridSearchCV` runs such a search for you.
