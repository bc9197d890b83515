# %% [markdown]
# # What goes wrong when two features say the same thing?
#
# Each house's area is measured by the seller and by a surveyor. If the two always agreed, the
# weights (1, 1), (2, 0) and (50, −48) would fit equally well, and XᵀX would have no inverse.

# %%
import matplotlib.pyplot as plt

import tinygrad_edu as tg

SEED = 0
tg.manual_seed(SEED)


def houses(count, disagreement):
    """Areas and prices, as differences from the average house. The true weights are (1, 1)."""
    X = tg.randn(count, 1, dtype=tg.float64) + disagreement * tg.randn(count, 2)
    return X, X.sum(1) + 0.5 * tg.randn(count)


copies, _ = houses(30, disagreement=0)
rank = tg.linalg.matrix_rank(copies.T @ copies).item()
print(f"with two equal columns, the 2×2 matrix XᵀX has rank {rank}")

# %% [markdown]
# If they *nearly* agree there is an inverse, but it magnifies noise. Two cures: *ridge* adds the
# penalty λ·‖w‖² to the sum of squared errors, and *PCA* keeps only the direction in which the data
# really varies. We fit 100 training sets, and test on houses whose two areas differ more.


# %%
def least_squares(X, y):
    return tg.linalg.solve(X.T @ X, X.T @ y)


def ridge(X, y, penalty=0.5):
    return tg.linalg.solve(X.T @ X + penalty * tg.eye(2), X.T @ y)


def pca(X, y):
    direction = tg.linalg.svd(X - X.mean(0)).Vh[:1].T
    return direction @ least_squares(X @ direction, y)


training_sets = [houses(30, disagreement=0.01) for _ in range(100)]
X_test, y_test = houses(1000, disagreement=0.3)
weights, errors = {}, {}
for name, fit in {"Least squares": least_squares, "Ridge": ridge, "PCA": pca}.items():
    weights[name] = tg.stack([fit(X, y) for X, y in training_sets])
    errors[name] = ((weights[name] @ X_test.T - y_test) ** 2).mean().item()
    print(f"{name:14} first weight ± {weights[name][:, 0].std():.2f}, error {errors[name]:.2f}")

# %%
fig, axes = plt.subplots(1, 3, figsize=(11, 4), sharex=True, sharey=True, layout="constrained")
for ax, name in zip(axes, weights, strict=True):
    ax.plot(*weights[name].T, "o", color="#0072b2", alpha=0.4, label="the 100 fits")
    ax.plot(1, 1, "+", color="#d55e00", markersize=20, label="true weights")
    ax.set(xlabel="weight of the seller's area", title=f"{name}: test error {errors[name]:.2f}")
axes[0].set_ylabel("weight of the surveyor's area")
axes[1].legend()
plt.show()

# %% [markdown]
# The data fixes the sum of the two weights, but only the noise decides their difference. So the
# least-squares weights change wildly from one training set to the next, and they fail as soon as
# the two features disagree. Ridge and PCA both keep the difference near zero.
