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
STEPS = 80
START = np.random.default_rng(SEED).uniform([-10, 1], [-8, 2])


def valley(along, across):
    return (along**2 + 100 * across**2) / 2


# %% [markdown]
# *Momentum* steps along a running sum of the gradients, the *velocity*. In that sum the zigzags
# cancel, and the steady pull adds up. *Adam* keeps a running mean m of the gradient, and a running
# mean v of its square. Dividing by √v gives every parameter a step of about the same size.


# %%
def gradient_at(point):
    return point * [1, 100]


def plain_descent(point, rate=0.018):
    for _ in range(STEPS):
        point = point - rate * gradient_at(point)
        yield point


def momentum(point, rate=0.018, beta=0.8):
    velocity = 0
    for _ in range(STEPS):
        velocity = beta * velocity + gradient_at(point)
        point = point - rate * velocity
        yield point


def adam(point, rate=0.4, beta1=0.8, beta2=0.999):
    m = v = 0
    for t in range(1, STEPS + 1):
        m = beta1 * m + (1 - beta1) * gradient_at(point)
        v = beta2 * v + (1 - beta2) * gradient_at(point) ** 2
        # Both means start at 0, so at first they are too small by these factors.
        m_corrected, v_corrected = m / (1 - beta1**t), v / (1 - beta2**t)
        point = point - rate * m_corrected / (np.sqrt(v_corrected) + 1e-8)
        yield point


paths, losses = {}, {}
for name, rule in {"Plain descent": plain_descent, "Momentum": momentum, "Adam": adam}.items():
    paths[name] = np.array([START, *rule(START)])
    losses[name] = valley(*paths[name].T)
    print(f"{name:14} loss after {STEPS} steps: {losses[name][-1]:.1g}")

# %% [markdown]
# The optimizers in `optim` follow the same rules, with the gradient from `backward`.

# %%
OPTIMIZERS = {
    "Plain descent": lambda parameters: optim.SGD(parameters, lr=0.018),
    "Momentum": lambda parameters: optim.SGD(parameters, lr=0.018, momentum=0.8),
    "Adam": lambda parameters: optim.Adam(parameters, lr=0.4, betas=(0.8, 0.999)),
}
agrees = {}
for name, make_optimizer in OPTIMIZERS.items():
    point = tg.tensor(START, requires_grad=True)
    optimizer = make_optimizer([point])
    for _ in range(STEPS):
        optimizer.zero_grad()
        valley(*point).backward()
        optimizer.step()
    agrees[name] = np.allclose(point.tolist(), paths[name][-1])
print("optim ends at the same point:", agrees)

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
