# %% [markdown]
# # Do more features always help?
#
# Two features tell a ring from the ring inside it. We add more and more features that are only
# noise, and turn the axes at random, so that no single column holds the signal. There are always
# 90 training rows.

# %%
import matplotlib.pyplot as plt
import numpy as np

import tinygrad_edu as tg
from tinygrad_edu.sklearn import Classifier

SEED = 0
ROWS = 90

rng = np.random.default_rng(SEED)
rings, ring_labels = tg.datasets.circles(ROWS + 1000, noise=0.08, seed=SEED)
blobs, blob_labels = tg.datasets.blobs(ROWS + 1000, seed=SEED)


def among_noise(signal, dimensions, spread):
    noise = rng.normal(0, spread, (len(signal), dimensions - 2))
    return np.hstack([signal, noise]) @ np.linalg.qr(rng.normal(size=(dimensions, dimensions))).Q


def test_error(X, y):
    network = Classifier(hidden=(32,), lr=0.03, max_epochs=30, random_state=SEED)
    return 1 - network.fit(X[:ROWS], y[:ROWS]).score(X[ROWS:], y[ROWS:])


# %% [markdown]
# **PCA** keeps the directions along which the rows spread most, and never looks at the labels.


# %%
def pca(X):
    """Every row's place along the two directions in which the training rows spread most."""
    _, directions = np.linalg.eigh(np.cov(X[:ROWS].T))  # the widest direction comes last
    return X @ directions[:, [-1, -2]]


dimensions = [2, 4, 8, 16, 32, 64, 128]
tables = [among_noise(rings, count, spread=0.15) for count in dimensions]
raw = [test_error(X, ring_labels) for X in tables]
reduced = [test_error(pca(X), ring_labels) for X in tables]
print("dimensions:", dimensions, "\nall of them:", np.round(raw, 2), "\nPCA:", np.round(reduced, 2))

# %% [markdown]
# **LDA** keeps the directions that best separate the classes' means. To see the difference, we hide
# three clouds in noise that spreads further than they do.


# %%
def lda(X, y):
    """Rescale so that a class spreads equally in all directions. Then do PCA on the class means."""
    means = np.array([X[:ROWS][y[:ROWS] == label].mean(0) for label in range(3)])
    variances, directions = np.linalg.eigh(np.cov((X - means[y])[:ROWS].T))
    rescale = directions / np.sqrt(variances)
    _, apart = np.linalg.eigh(np.cov((means @ rescale).T))
    return X @ rescale @ apart[:, [-1, -2]]


loud = among_noise(blobs, 8, spread=5)
projected = {"PCA": pca(loud), "LDA": lda(loud, blob_labels)}
loud_error = {name: test_error(X, blob_labels) for name, X in projected.items()}
print("test error with loud noise:", {name: round(error, 2) for name, error in loud_error.items()})

# %%
figure, (ax, *others) = plt.subplots(1, 3, figsize=(13, 4.2), layout="constrained")
ax.plot(dimensions, raw, "o-", color="#d55e00", label="all dimensions")
ax.plot(dimensions, reduced, "s--", color="black", label="the first two of PCA")
ax.set(xscale="log", xlabel="dimensions", ylabel="test error rate", title="rings in quiet noise")
ax.set_xticks(dimensions, map(str, dimensions))
ax.set_xticks([], minor=True)
ax.legend()
for ax, (name, X) in zip(others, projected.items(), strict=True):
    for label, colour in enumerate(["#0072b2", "#d55e00", "#009e73"]):
        points = X[blob_labels == label][-100:]
        ax.plot(*points.T, "o^s"[label], color=colour, markersize=4, label=f"class {label}")
    title = f"clouds in loud noise, after {name}\ntest error {loud_error[name]:.0%}"
    ax.set(xlabel="first direction", ylabel="second direction", title=title)
ax.legend()
figure.suptitle("Extra dimensions hurt. PCA removes quiet noise, and LDA can remove loud noise")
plt.show()

# %% [markdown]
# Each new dimension is one more way to tell the 90 training rows apart by accident, so the test
# error climbs though the signal is unchanged. This is the **curse of dimensionality**. PCA undoes
# most of it when the signal is what varies most, and throws the signal away when it is not. LDA
# finds it even then, if the classes' means differ and there are many more rows than dimensions.
