# %% [markdown]
# # What does one bad row do to the line?
#
# Twenty points lie near a line, but one has been typed in wrongly. Squared loss charges an error of
# 20 as much as 400 errors of 1. Absolute loss charges it as much as 20.

# %%
import matplotlib.pyplot as plt
import numpy as np

import tinygrad_edu as tg
from tinygrad_edu import nn, optim

SEED = 0
tg.manual_seed(SEED)

x, clean = tg.datasets.polynomial(20, noise=0.2, seed=SEED, coefficients=(1, 2))
spoilt = clean.copy()
spoilt[x.argmax()] -= 20
ends = np.array([[-1.0], [1.0]])

# %% [markdown]
# Absolute loss has no closed form, so both are fitted by descent. Its slope does not shrink near
# the bottom, so the learning rate has to.


# %%
def fit_line(loss, y):
    model = tg.models.LinearRegression(1)
    sgd = optim.SGD(model.parameters(), lr=0.5)
    shrinking = optim.lr_scheduler.ExponentialLR(sgd, 0.98)
    options = dict(batch_size=None, max_epochs=300, validation_split=0, progress=False)
    trainer = tg.Trainer(model, loss, sgd, scheduler=shrinking, **options)
    trainer.fit(x, y)
    return trainer.predict(ends)


lines, shifts = {}, {}
for name, loss in {"Squared": nn.MSELoss(), "Absolute": nn.L1Loss()}.items():
    lines[name] = fit_line(loss, clean), fit_line(loss, spoilt)
    shifts[name] = np.abs(lines[name][1] - lines[name][0]).max()
    print(f"{name:8} loss: the outlier moves the line by up to {shifts[name]:.2f}")

# %%
fig, axes = plt.subplots(1, 2, figsize=(10, 4), sharey=True, layout="constrained")
for ax, (name, (before, after)) in zip(axes, lines.items(), strict=True):
    ax.plot(x, spoilt, "o", color="0.4", markersize=4)
    ax.annotate("outlier  ", (x.max(), spoilt.min()), ha="right", va="center")
    ax.plot(ends, before, color="#0072b2", label="fitted before the slip")
    ax.plot(ends, after, "--", color="#d55e00", label="fitted with the outlier")
    ax.set(xlabel="x", title=f"{name} loss: the line moves by {shifts[name]:.2f}")
axes[0].set_ylabel("y")
axes[0].legend(loc="lower left")
plt.show()

# %% [markdown]
# Under squared loss a point pulls in proportion to its error, so one wild point outpulls the rest.
# Under absolute loss every point pulls equally hard. It is the difference between a mean and a
# median.
