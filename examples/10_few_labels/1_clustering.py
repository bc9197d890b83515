# %% [markdown]
# # Can we find groups with no labels at all?
#
# *k-means* looks for k centres such that every point is near one of them. Its cost is the mean
# squared distance to the nearest centre. That has a gradient, so we can descend it like any other.

# %%
import matplotlib.pyplot as plt
import numpy as np

import tinygrad_edu as tg
from tinygrad_edu import optim

SEED = 0
tg.manual_seed(SEED)

points, hidden_labels = tg.datasets.blobs(300, noise=0.7, seed=SEED, n_classes=4)
X = tg.tensor(points)


def k_means(k):
    centres = X[tg.randperm(len(X))[:k]].requires_grad_()
    sgd = optim.SGD([centres], lr=0.9)
    for _ in range(40):
        sgd.zero_grad()
        distances, clusters = ((X[:, None] - centres) ** 2).sum(2).min(1)
        cost = distances.mean()
        cost.backward()
        sgd.step()
    return cost.item(), centres.detach(), clusters.numpy()


# %% [markdown]
# The cost has local minima, so we keep the best of five starts. Nobody tells us k, so we try seven.

# %%
best = {k: min((k_means(k) for _ in range(5)), key=lambda run: run[0]) for k in range(1, 8)}
costs = {k: run[0] for k, run in best.items()}
_, centres, clusters = best[4]

# Only now do we look at the labels. Each cluster is named after its most common label.
agreement = tg.metrics.confusion_matrix(hidden_labels, clusters).max(0).sum() / len(X)
print("cost for each k:", np.round(list(costs.values()), 2))
print(f"with k = 4, {agreement:.0%} of the points are grouped as their hidden labels say")

# %%
fig, (left, right) = plt.subplots(1, 2, figsize=(10, 4.2), layout="constrained")
for k, colour in enumerate(["#0072b2", "#d55e00", "#009e73", "#cc79a7"]):
    left.plot(*points[clusters == k].T, "os^D"[k], color=colour, markersize=4)
left.plot(*centres.T, "kX", markersize=12, label="centres")
left.set(xlabel="feature 1", ylabel="feature 2", title="Four centres find the four groups")
left.legend()
right.plot(list(costs), list(costs.values()), "o-", color="#0072b2")
right.set(xlabel="number of centres k", ylabel="cost", title="Past k = 4, a centre gains little")
plt.show()

# %% [markdown]
# Yes, when the groups are compact and apart. More centres always lower the cost, so the cost cannot
# choose k. Look for the *elbow*, where it stops falling fast.
