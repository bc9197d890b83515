# %% [markdown]
# # How do we get down a narrow valley?
#
# This loss is 100 times more curved across the valley than along it. Plain descent needs a rate
# small enough for the steep walls, and then it creeps along the floor.

# %%
import matplotlib.pyplot as plt
import numpy as np

import tinygrad_edu as tg
from tinygrad_edu import optim

SEED = 0
START = np.random.default_rng(SEED).uniform([-10, 1], [-8, 2])


def valley(along, across):
    return (along**2 + 100 * across**2) / 2


# %% [markdown]
# *Momentum* steps along a running sum of the gradients, in which the zigzags cancel and the steady
# pull adds up. *Adam* also divides each parameter's step by the usual size of its gradient.

# %%
OPTIMIZERS = {
    "Plain descent": lambda parameters: optim.SGD(parameters, lr=0.018),
    "Momentum": lambda parameters: optim.SGD(parameters, lr=0.018, momentum=0.8),
    "Adam": lambda parameters: optim.Adam(parameters, lr=0.4, betas=(0.8, 0.999)),
}
paths, losses = {}, {}
for name, make_optimizer in OPTIMIZERS.items():
    point = tg.tensor(START, requires_grad=True)
    optimizer, path = make_optimizer([point]), [START]
    for _ in range(80):
        optimizer.zero_grad()
        valley(*point).backward()
        optimizer.step()
        path.append(point.tolist())
    paths[name] = np.array(path)
    losses[name] = valley(*paths[name].T)
    print(f"{name:14} loss after 80 steps: {losses[name][-1]:.1g}")

# %%
along, across = np.meshgrid(np.linspace(-10.5, 2, 100), np.linspace(-2.2, 2.2, 100))

layout = [[name, "losses"] for name in paths]
fig, axes = plt.subplot_mosaic(layout, figsize=(10, 5), layout="constrained")
for (name, path), colour in zip(paths.items(), ["#009e73", "#0072b2", "#d55e00"], strict=True):
    axes[name].contour(along, across, valley(along, across) ** 0.5, colors="0.8", linewidths=1)
    axes[name].plot(*path.T, ".-", color=colour, linewidth=1, markersize=4)
    axes[name].plot(0, 0, "k*")
    axes[name].set(ylabel="across", title=name)
    axes["losses"].semilogy(losses[name], color=colour, label=name)
axes["Adam"].set_xlabel("along the valley")
axes["losses"].set(xlabel="step", ylabel="loss", title="Momentum and Adam reach the bottom")
axes["losses"].legend()
plt.show()

# %% [markdown]
# After 80 steps plain descent is still on its way. Momentum, at the same rate, has arrived. So has
# Adam, whose first steps are as long in the flat direction as in the steep one. Both overshoot and
# swing back, so their losses do not fall at every step.
