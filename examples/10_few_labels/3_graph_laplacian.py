# %% [markdown]
# # Can unlabelled points help a classifier?
#
# We have 300 points and only two labels. But neighbours probably share a label. So we join
# points that are close together, and penalise the scores f for differing along those edges:
# Σ (fᵢ − fⱼ)² = fᵀLf, where L is the *graph Laplacian*.

# %%
import matplotlib.pyplot as plt

import tinygrad_edu as tg
from tinygrad_edu import optim
from tinygrad_edu.nn import functional as F

SEED = 0

X, y = map(tg.tensor, tg.datasets.moons(300, noise=0.05, seed=SEED))
X_test, y_test = tg.datasets.moons(1000, noise=0.05, seed=SEED + 1)
labelled, signs = tg.stack([y.argmin(), y.argmax()]), tg.tensor([-1.0, 1.0])  # one of each class

edges = (tg.cdist(X, X) < 0.25).float()
laplacian = edges.sum(1).diag() - edges

# %% [markdown]
# The score is a weighted sum of bumps, one on each point (a *kernel* model), and a second penalty
# keeps it smooth. With the hinge loss, max(0, 1 − margin), that is a support vector machine, and
# with the graph's penalty too it is a *Laplacian SVM*.


# %%
def bumps(points):
    return tg.exp(-((tg.cdist(tg.as_tensor(points), X) / 0.25) ** 2))


def train(loss_of, graph_penalty):
    kernel, weights = bumps(X), tg.zeros(300, requires_grad=True)
    lbfgs = optim.LBFGS([weights], max_iter=200, line_search_fn="strong_wolfe")

    def closure():
        lbfgs.zero_grad()
        f = kernel @ weights
        penalty = 0.01 * weights @ f + graph_penalty * f @ laplacian @ f
        loss = loss_of(signs * f[labelled]).mean() + penalty
        loss.backward()
        return loss

    lbfgs.step(closure)
    return lambda points: bumps(points) @ weights.detach() > 0


classifiers = {
    "Hinge loss, labels only": train(lambda margin: F.relu(1 - margin), 0),
    "Cross-entropy + Laplacian": train(lambda margin: F.softplus(-margin), 0.3),
    "Hinge loss + Laplacian": train(lambda margin: F.relu(1 - margin), 0.3),
}
accuracy = {name: tg.metrics.accuracy(y_test, rule(X_test)) for name, rule in classifiers.items()}

# %%
first, second = tg.meshgrid(tg.linspace(-1.4, 2.4, 90), tg.linspace(-0.9, 1.4, 70), indexing="ij")
grid = tg.stack([first, second], -1).view(-1, 2)

fig, axes = plt.subplots(1, 3, figsize=(11, 3.4), sharey=True, layout="constrained")
for ax, (name, rule) in zip(axes, classifiers.items(), strict=True):
    print(f"{name:26} test accuracy {accuracy[name]:.0%}")
    regions = rule(grid).view(first.shape)
    ax.contourf(first, second, regions, [-1, 0.5, 2], colors=["#0072b2", "#d55e00"], alpha=0.2)
    ax.plot(*X.T, ".", color="0.4", markersize=3)
    for point, marker, colour in zip(X[labelled], "o^", ["#0072b2", "#d55e00"], strict=True):
        ax.plot(*point, marker, color=colour, markersize=12, markeredgecolor="white")
    ax.set(xlabel="feature 1", title=f"{name}: {accuracy[name]:.0%}")
axes[0].set_ylabel("feature 2")
plt.show()

# %% [markdown]
# Yes. Alone, the two labels only split the plane between them. With the graph's penalty each label
# spreads along its own moon, and the boundary moves to the gap, where it cuts no edges. This
# *semi-supervised* learning helps only if the classes really are parted by such a gap.
