# %% [markdown]
# # How does gradient descent find the best line?
#
# The gradient of the cost points uphill. So take a small step the other way, and repeat.

# %%
import matplotlib.pyplot as plt
import numpy as np

import tinygrad_edu as tg

SEED = 0
RATE, STEPS = 0.1, 60

area, price = tg.datasets.house_prices()
x = (area[:, 0] - 2000) / 1000  # so the bias is the price of 2000 square feet
start = np.random.default_rng(SEED).uniform(-100, 0, 2).tolist()

# %% [markdown]
# First by hand. With error = w·x + b − price and cost = mean(error²), the chain rule gives
# ∂cost/∂w = 2·mean(error·x) and ∂cost/∂b = 2·mean(error).

# %%
w, b = start
by_hand = [start]
for _ in range(STEPS):
    error = w * x + b - price
    w -= RATE * 2 * np.mean(error * x)
    b -= RATE * 2 * np.mean(error)
    by_hand.append([w, b])

# %% [markdown]
# Then by autograd. We write only the cost, and `backward` works out its derivatives.

# %%
inputs, targets = tg.tensor(x), tg.tensor(price)
w, b = (tg.tensor(value, requires_grad=True) for value in start)
by_autograd = [start]
for _ in range(STEPS):
    cost = ((w * inputs + b - targets) ** 2).mean()
    cost.backward()
    with tg.no_grad():  # the update is no part of the model, so it is not recorded
        w -= RATE * w.grad
        b -= RATE * b.grad
    w.grad = b.grad = None  # or the next gradients would be added to these
    by_autograd.append([w.item(), b.item()])

by_hand, by_autograd = np.array(by_hand), np.array(by_autograd)
best = np.polyfit(x, price, 1)
print(f"after {STEPS} steps (w, b) = {by_autograd[-1].round(1)}; the best is {best.round(1)}")
print(f"the two paths differ by at most {np.abs(by_hand - by_autograd).max():.1g}")

# %%
ws, bs = np.meshgrid(np.linspace(-250, 550, 80), np.linspace(-130, 520, 80))
costs = np.mean((ws[..., None] * x + bs[..., None] - price) ** 2, axis=-1)

fig, ax = plt.subplots(figsize=(6.5, 5.2), layout="constrained")
ax.contour(ws, bs, np.sqrt(costs), 12, colors="0.7", linewidths=1)  # the root spaces them evenly
ax.plot(*by_hand.T, "o-", color="#0072b2", markerfacecolor="white", label="by hand")
ax.plot(*by_autograd.T, ".", color="#d55e00", markersize=5, label="by autograd")
ax.plot(*best, "k*", markersize=12, label="least cost")
ax.set(xlabel="weight w", ylabel="bias b", aspect="equal")
ax.set_title("Each step crosses the cost's contours at a right angle")
ax.legend(loc="lower right")
plt.show()

# %% [markdown]
# The two paths are the same: autograd does the calculus that we did. The steps shorten by
# themselves near the bottom, because the gradient shrinks where the bowl flattens.
