# %% [markdown]
# # How far can you trust one 70/30 split?
#
# We score one model on one table of 150 rows, again and again. Nothing changes but the shuffle.

# %%
import matplotlib.pyplot as plt
import numpy as np

import tinygrad_edu as tg
from tinygrad_edu.sklearn import Classifier

SEED = 0
REPEATS, K = 20, 5

X, y = tg.datasets.moons(150, noise=0.35, seed=SEED)
model = Classifier(hidden=(), l2=0.01, random_state=SEED)

# %% [markdown]
# A **hold-out** trains on 70% of the rows and scores the rest. **k-fold cross-validation** cuts the
# rows into k parts, holds out each in turn, and averages the k scores.


# %%
def score_on(held_out):
    model.fit(np.delete(X, held_out, 0), np.delete(y, held_out))
    return model.score(X[held_out], y[held_out])


rng = np.random.default_rng(SEED)
shuffles = [rng.permutation(len(y)) for _ in range(REPEATS)]
hold_out = np.array([score_on(rows[:45]) for rows in shuffles])
k_fold = np.array([np.mean([score_on(fold) for fold in np.split(rows, K)]) for rows in shuffles])

# %%
figure, ax = plt.subplots(figsize=(7.5, 4.2), layout="constrained")
for name, scores, style, colour in [
    ("70/30 hold-out", hold_out, "o", "#d55e00"),
    (f"{K}-fold", k_fold, "s", "#0072b2"),
]:
    label = f"{name}: from {scores.min():.0%} to {scores.max():.0%}"
    print(f"{label}, with a standard deviation of {scores.std():.1%}")
    ax.plot(np.arange(1, REPEATS + 1), scores, style, color=colour, label=label)
ax.set(xlabel="shuffle", ylabel="estimated accuracy", xticks=[1, 5, 10, 15, 20])
ax.set_title("A hold-out's score depends on the shuffle far more than k-fold's does")
ax.margins(y=0.3)
ax.legend()
plt.show()

# %% [markdown]
# A hold-out scores just 45 rows, so luck moves it by more than most changes to a model would.
# k-fold scores every row once, for k times the work. It removes most of the luck of the split, but
# not the luck of the table: another 150 rows would give another answer. scikit-learn's
# `cross_val_score` does k-fold for you.
