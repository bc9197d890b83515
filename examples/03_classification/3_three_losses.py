# %% [markdown]
# # We want few mistakes, so why do we minimise cross-entropy?
#
# Write the labels as t = ±1. The *margin* t·z is positive when the score z is on the right side,
# and large when it is far on that side. Three losses of the margin:

# %%
import matplotlib.pyplot as plt

import tinygrad_edu as tg
from tinygrad_edu import optim

SEED = 0
tg.manual_seed(SEED)

LOSSES = {
    "0-1": lambda margin: (1 - margin.sign()) / 2,
    "squared": lambda margin: (1 - margin) ** 2,  # the same as (t − z)²
    "cross-entropy": lambda margin: -margin.sigmoid().log(),
}

# %% [markdown]
# Two classes lie side by side, and a third of one class lies far out, safely on its own side.
# Each loss trains the same model from the same poor start.

# %%
centres = tg.tensor([[-1.0, 0.0]] * 90 + [[1.0, 0.0]] * 60 + [[12.0, 0.0]] * 30)
X, t = centres + 0.4 * tg.randn(180, 2), centres[:, 0].sign()

lines, errors = {}, {}
for name, loss_of in LOSSES.items():
    w, b = tg.tensor([0.1, 1.0], requires_grad=True), tg.tensor(0.0, requires_grad=True)
    adam = optim.Adam([w, b], lr=0.05)
    for _ in range(300):
        adam.zero_grad()
        loss_of(t * (X @ w + b)).mean().backward()
        adam.step()
    lines[name] = [*w.tolist(), b.item()]
    errors[name] = (t * (X @ w + b) <= 0).float().mean().item()
    print(f"{name:14} gets {errors[name]:.0%} of the points wrong")

# %%
margins = tg.linspace(-2, 3.5, 500)

fig, (left, right) = plt.subplots(1, 2, figsize=(11, 4), width_ratios=[2, 3], layout="constrained")
right.plot(*X[t < 0].T, "o", color="0.3", markersize=4)
right.plot(*X[t > 0].T, "+", color="0.3")
for (name, (w1, w2, b)), colour in zip(
    lines.items(), ["#009e73", "#d55e00", "#0072b2"], strict=True
):
    left.plot(margins, LOSSES[name](margins), color=colour, label=name)
    label = f"{name}: {errors[name]:.0%} wrong"
    right.axline((-b / w1, 0), (-(b + w2) / w1, 1), color=colour, label=label)
left.set(xlabel="margin t·z", ylabel="loss", ylim=(-0.1, 4), title="What each loss charges")
right.set(xlabel="feature 1", ylabel="feature 2", xlim=(-3, 14))
right.set_title("Only cross-entropy finds the gap")
left.legend()
right.legend(loc=(0.42, 0.7))
plt.show()

# %% [markdown]
# The 0-1 loss is flat on both sides of its jump, so its gradient is 0 and the boundary never moves.
# The squared loss also punishes a margin above 1, so the far points drag the boundary into their
# own class. Cross-entropy has a slope wherever a point is wrong, and almost none where it is safe.
