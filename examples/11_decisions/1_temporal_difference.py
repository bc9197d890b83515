# %% [markdown]
# # How can we learn what a position is worth before the game ends?
#
# A walker takes random steps on a 4×4 grid until it reaches the goal, which pays 1, or the pit,
# which pays −1. A square's *value* is the payment to expect from there, discounted by γ each step.

# %%
import matplotlib.pyplot as plt
import numpy as np

import tinygrad_edu as tg
from tinygrad_edu import optim

SEED = 0
GOAL, PIT, GAMMA = 3, 12, 0.95
rng = np.random.default_rng(SEED)

rows, columns = np.divmod(np.arange(16), 4)
moves = [(-1, 0), (1, 0), (0, -1), (0, 1)]  # a step into a wall goes nowhere
leads_to = np.column_stack([4 * (rows + i).clip(0, 3) + (columns + j).clip(0, 3) for i, j in moves])
reward = np.zeros(16)
reward[[GOAL, PIT]] = 1, -1
goes_on = reward == 0

# %% [markdown]
# If we know the rules, the values solve a linear system: value = mean(reward + γ · next value).

# %%
chances = np.eye(16)[leads_to].mean(1) * goes_on[:, None]
exact = np.linalg.solve(np.eye(16) - GAMMA * chances, chances @ reward)

# %% [markdown]
# *Temporal-difference* learning needs only experience. After a step from one square to the next, it
# moves the first square's value towards a target: reward + γ · the next square's value. The target
# is held fixed, so it gets no gradient. Here 32 walkers share one table of values.

# %%
values = tg.zeros(16, requires_grad=True)
sgd = optim.SGD([values], lr=0.5)
shrinking = optim.lr_scheduler.ExponentialLR(sgd, 0.998)
here, errors = rng.choice(np.flatnonzero(goes_on), 32), []
for _ in range(1500):
    there = leads_to[here, rng.integers(4, size=32)]
    with tg.no_grad():
        errors.append(np.abs(values.detach().numpy() - exact).max())
        target = tg.tensor(reward[there]) + GAMMA * values[there]
    sgd.zero_grad()
    ((values[here] - target) ** 2).mean().backward()
    sgd.step()
    shrinking.step()
    here = np.where(goes_on[there], there, rng.choice(np.flatnonzero(goes_on), 32))
print(f"the largest error in a value fell from {errors[0]:.2f} to {errors[-1]:.3f}")

# %%
fig, axes = plt.subplots(1, 3, figsize=(11, 3.7), layout="constrained")
for ax, table, title in [(axes[0], exact, "Exact values"), (axes[1], values.tolist(), "Learned")]:
    ax.imshow((table + reward).reshape(4, 4), cmap="RdBu", vmin=-1.7, vmax=1.7)
    for square, value in enumerate(table):
        text = {GOAL: "goal", PIT: "pit"}.get(square, f"{value:z.2f}")
        ax.text(columns[square], rows[square], text, ha="center", va="center")
    ax.set(xlabel="column", ylabel="row", xticks=range(4), yticks=range(4), title=title)
axes[2].plot(errors, color="#0072b2")
axes[2].set(xlabel="step", ylabel="largest error", title="Guesses correct each other", ylim=0)
plt.show()

# %% [markdown]
# By learning each guess from the next one. Only the squares beside the goal and the pit ever see a
# reward. Their values spread outwards a step at a time, until the table matches the exact one.
