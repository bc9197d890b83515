# %% [markdown]
# # Can we jump straight to the bottom of the bowl?
#
# At the bottom the gradient of the cost, 2·Xᵀ(Xw − y)/n, is zero. That gives the *normal equations*
# XᵀX w = Xᵀy: as many linear equations as there are weights.

# %%
import matplotlib.pyplot as plt

import tinygrad_edu as tg
from tinygrad_edu import optim

SEED = 0
tg.manual_seed(SEED)

flowers = tg.tensor(tg.datasets.iris()[0], dtype=tg.float64)
features, y = flowers[:, :3], flowers[:, 3]  # predict the petal's width from the other three sizes
features = (features - features.mean(0)) / features.std(0)
X = tg.column_stack([features, tg.ones_like(y)])  # the weight of the ones is the bias

exact = tg.linalg.solve(X.T @ X, X.T @ y)

# %% [markdown]
# Gradient descent knows nothing of that formula. Does it end in the same place?

# %%
w = tg.randn(4, dtype=tg.float64, requires_grad=True)
sgd = optim.SGD([w], lr=0.3)
path = []
for _ in range(500):
    path.append(w.detach().clone())
    sgd.zero_grad()
    ((X @ w - y) ** 2).mean().backward()
    sgd.step()

path = tg.stack(path)
distance = (path - exact).norm(dim=1)
print("least squares:   ", exact.numpy().round(4))
print("gradient descent:", path[-1].numpy().round(4))

# %%
names = [*tg.datasets.IRIS_FEATURES[:3], "bias"]

fig, (left, right) = plt.subplots(1, 2, figsize=(10, 4), layout="constrained")
for k, colour in enumerate(["#0072b2", "#d55e00", "#009e73", "black"]):
    left.plot(path[:150, k], color=colour, label=names[k])
    left.axhline(exact[k].item(), color=colour, linestyle=":")
left.set(xlabel="step", ylabel="weight", title="Each weight nears its exact value (dotted)")
left.legend(loc="lower right", ncols=2)
right.semilogy(distance, color="#0072b2")
right.set(xlabel="step", ylabel="distance from the exact weights")
right.set_title("Each step removes the same share of the gap")
plt.show()

# %% [markdown]
# Yes: one `solve` gives what descent approaches over hundreds of steps, with no learning rate to
# choose. But its cost grows with the cube of the number of features, and it exists only for a
# linear model under squared error. Descent needs nothing but a gradient.
