# %% [markdown]
# # Does descent always find the best fit?
#
# We fit a wave, y = sin(frequency · x), with one parameter. The model is not linear in it, and the
# cost is no longer a single bowl.

# %%
import matplotlib.pyplot as plt

import tinygrad_edu as tg
from tinygrad_edu import optim

SEED = 0
tg.manual_seed(SEED)

x = tg.linspace(-3, 3, 100)
y = tg.sin(4 * x) + 0.2 * tg.randn(100)


def costs(frequencies):
    return ((tg.sin(frequencies[:, None] * x) - y) ** 2).mean(1)


# %% [markdown]
# Start from 30 random frequencies. Each cost depends on its own frequency alone, so descent on
# their sum makes all 30 runs at once.

# %%
starts = 1 + 11 * tg.rand(30)
frequencies = starts.clone().requires_grad_()
sgd = optim.SGD([frequencies], lr=0.1)
for _ in range(1000):
    sgd.zero_grad()
    costs(frequencies).sum().backward()
    sgd.step()

ends = frequencies.detach()
best, worst = ends[costs(ends).argmin()], ends[costs(ends).argmax()]
found = (ends - best).abs() < 0.01
print(f"{found.sum()} of 30 runs found the best frequency, {best:.2f}; the true one is 4")

# %%
grid = tg.linspace(0.5, 13, 500)

fig, (left, right) = plt.subplots(1, 2, figsize=(10, 4), layout="constrained")
left.plot(grid, costs(grid), color="0.5")
left.plot(starts, costs(starts), "o", color="0.3", markerfacecolor="white", label="starts")
left.plot(ends[~found], costs(ends[~found]), "s", color="#d55e00", label="stuck")
left.plot(ends[found], costs(ends[found]), "*", color="#0072b2", markersize=14, label="best")
left.set(xlabel="frequency", ylabel="cost", title=f"Only {found.sum()} of 30 runs reach the bottom")
left.legend()
right.plot(x, y, ".", color="0.4")
right.plot(x, tg.sin(best * x), color="#0072b2", label="best run")
right.plot(x, tg.sin(worst * x), "--", color="#d55e00", linewidth=1, label="a stuck run")
right.set(xlabel="x", ylabel="y", ylim=(-1.6, 2), title="A local minimum can be a useless fit")
right.legend(loc="upper center", ncols=2)
plt.show()

# %% [markdown]
# No. Descent goes to the bottom of whichever valley it starts in, and there the gradient is zero.
# Most runs end in such a *local minimum*. The plain remedy is to start several times and keep the
# lowest cost.
