# %% [markdown]
# # What does one bad row do to the line?
#
# Twenty points lie near a line, but one has been typed in wrongly. Under squared loss, one error of
# 20 costs as much as 400 errors of 1. Under absolute loss, it costs as much as 20 errors of 1.

# %%
import matplotlib.pyplot as plt
import numpy as np

import tinygrad_edu as tg
from tinygrad_edu import optim

SEED = 0
tg.manual_seed(SEED)

x, clean = tg.datasets.polynomial(20, noise=0.2, seed=SEED, coefficients=(1, 2))
spoilt = clean.copy()
spoilt[x.argmax()] -= 20
ends = tg.tensor([[-1.0], [1.0]])

# %% [markdown]
# Absolute loss has no closed form, so we fit both lines by descent. The slope of |error| does not
# shrink near the bottom, so the learning rate has to shrink.

# %%
LOSSES = {
    "Squared": lambda errors: (errors**2).mean(),
    "Absolute": lambda errors: errors.abs().mean(),
}


def fit_line(loss_of, y):
    model = tg.models.LinearRegression(1)
    sgd = optim.SGD(model.parameters(), lr=0.5)
    shrinking = optim.lr_scheduler.ExponentialLR(sgd, 0.98)
    for _ in range(300):
        sgd.zero_grad()
        loss_of(model(tg.tensor(x))[:, 0] - tg.tensor(y)).backward()
        sgd.step()
        shrinking.step()
    return model(ends).detach().numpy()


lines, shifts = {}, {}
for name, loss in LOSSES.items():
    lines[name] = fit_line(loss, clean), fit_line(loss, spoilt)
    shifts[name] = np.abs(lines[name][1] - lines[name][0]).max()
    print(f"{name:8} loss: the outlier moves the line by up to {shifts[name]:.2f}")

# %%
fig, axes = plt.subplots(1, 2, figsize=(10, 4), sharey=True, layout="constrained")
for ax, (name, (before, after)) in zip(axes, lines.items(), strict=True):
    ax.plot(x, spoilt, "o", color="0.4", markersize=4)
    ax.annotate("outlier  ", (x.max(), spoilt.min()), ha="right", va="center")
    ax.plot(ends, before, color="#0072b2", label="fitted to the correct data")
    ax.plot(ends, after, "--", color="#d55e00", label="fitted with the outlier")
    ax.set(xlabel="x", title=f"{name} loss: the line moves by {shifts[name]:.2f}")
axes[0].set_ylabel("y")
axes[0].legend(loc="lower left")
plt.show()

# %% [markdown]
# Under squared loss (`nn.MSELoss`), a point pulls on the line in proportion to its error, so one
# outlier can pull harder than all the rest. Under absolute loss (`nn.L1Loss`), every point pulls
# equally hard. A mean and a median differ in the same way.
