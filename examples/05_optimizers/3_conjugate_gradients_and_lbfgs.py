# %% [markdown]
# # Can an optimizer learn the shape of the bowl?
#
# Least squares is *convex*: one bowl, with one bottom. Here its 20 features have unequal scales, so
# the bowl is stretched. Two methods use past gradients to make up for that.

# %%
import matplotlib.pyplot as plt

import tinygrad_edu as tg
from tinygrad_edu import optim

SEED = 0
STEPS = 41
tg.manual_seed(SEED)

X = tg.randn(200, 20, dtype=tg.float64) * tg.logspace(-1, 0, 20)
y = X @ tg.randn(20, dtype=tg.float64) + 0.1 * tg.randn(200)


def cost(w):
    return ((X @ w - y) ** 2).mean()


least_cost = cost(tg.linalg.solve(X.T @ X, X.T @ y))

# %% [markdown]
# On a quadratic we can step to the lowest point along any direction. Steepest descent does so along
# the gradient. *Conjugate gradients* mixes in the last direction, by just the amount that keeps the
# new step from undoing the earlier ones.


# %%
def line_searches(conjugate):
    w = tg.zeros(20, dtype=tg.float64, requires_grad=True)
    direction, last_size = 0, tg.inf
    for _ in range(STEPS):
        yield (cost(w) - least_cost).item()
        (gradient,) = tg.autograd.grad(cost(w), w)
        size = gradient @ gradient
        direction = -gradient + (size / last_size * direction if conjugate else 0)
        curvature, last_size = 2 * ((X @ direction) ** 2).mean(), size
        with tg.no_grad():
            w -= (gradient @ direction) / curvature * direction


# %% [markdown]
# *L-BFGS* estimates the curvature from how the gradient changed over its last steps. It may try
# several points in a step, so it takes a function that computes the cost and its gradient.


# %%
def lbfgs():
    w = tg.zeros(20, dtype=tg.float64, requires_grad=True)
    optimizer = optim.LBFGS(
        [w], max_iter=1, max_eval=20, tolerance_change=0, line_search_fn="strong_wolfe"
    )

    def closure():
        optimizer.zero_grad()
        loss = cost(w)
        loss.backward()
        return loss

    for _ in range(STEPS):
        yield (optimizer.step(closure) - least_cost).item()


excess = {
    "steepest descent": list(line_searches(conjugate=False)),
    "conjugate gradients": list(line_searches(conjugate=True)),
    "L-BFGS": list(lbfgs()),
}

fig, ax = plt.subplots(figsize=(7, 4.2), layout="constrained")
for (name, curve), colour in zip(excess.items(), ["#009e73", "#0072b2", "#d55e00"], strict=True):
    print(f"{name:20} after 20 steps is {curve[20]:.1g} above the least cost")
    ax.semilogy(curve, color=colour, label=name)
ax.set(xlabel="step", ylabel="cost above the least possible", ylim=(1e-10, 10))
ax.set_title("Methods that remember past gradients finish far sooner")
ax.legend()
plt.show()

# %% [markdown]
# Yes. Steepest descent zigzags, even with the best step length. Conjugate gradients needs about one
# step for each weight, and L-BFGS, which is not told that the cost is quadratic, is not far behind.
# Both rely on exact gradients, so they suit small problems with no mini-batches.
