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
# The ideal step is the gradient divided by the curvature. *L-BFGS* estimates that from its last few
# steps, and from how much the gradient changed over each. Two loops over this history turn the
# gradient into a step, with no matrix stored.


# %%
def lbfgs_step(gradient, history):
    if not history:
        return -gradient / gradient.abs().sum().clamp(min=1)  # a short first step
    step, shares = -gradient, []
    for move, change in reversed(history):  # take out the parts whose curvature was measured
        shares.insert(0, (move @ step) / (move @ change))
        step = step - shares[0] * change
    move, change = history[-1]
    step = step * (move @ change) / (change @ change)  # guess one curvature for the rest
    for (move, change), share in zip(history, shares, strict=True):  # put the parts back as moves
        step = step + (share - (change @ step) / (move @ change)) * move
    return step


def lbfgs(memory=10):
    w, history = tg.zeros(20, dtype=tg.float64, requires_grad=True), []
    (gradient,) = tg.autograd.grad(cost(w), w)
    for _ in range(STEPS):
        yield (cost(w) - least_cost).item()
        move, before = lbfgs_step(gradient, history[-memory:]), gradient
        with tg.no_grad():
            w += move
        (gradient,) = tg.autograd.grad(cost(w), w)
        history.append((move, gradient - before))


# %% [markdown]
# `optim.LBFGS` takes many steps in one call, so it needs a function that computes the cost and its
# gradient. That function is called a *closure*.

# %%
w = tg.zeros(20, dtype=tg.float64, requires_grad=True)
optimizer = optim.LBFGS([w], max_iter=20, history_size=10)


def closure():
    optimizer.zero_grad()
    loss = cost(w)
    loss.backward()
    return loss


optimizer.step(closure)
ours = (cost(w) - least_cost).item()
print(f"{'optim.LBFGS':20} after 20 steps is {ours:.1g} above the least cost")

# %%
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
# step for each weight. L-BFGS is not told that the cost is quadratic, and needs about twice as
# many. Both rely on exact gradients, so they suit small problems with no mini-batches.
