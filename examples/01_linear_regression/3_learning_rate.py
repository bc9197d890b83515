# %% [markdown]
# # How large should a step be?
#
# A step is the gradient times the *learning rate*. We train the same line from the same start with
# three rates.

# %%
import matplotlib.pyplot as plt
import numpy as np

import tinygrad_edu as tg
from tinygrad_edu import nn, optim
from tinygrad_edu.training import DivergenceError

SEED = 0
RATES = {"too small": 0.005, "about right": 0.2, "too large": 1.1}

area, price = tg.datasets.house_prices()
x = tg.datasets.standardize(area)


def costs_with(rate):
    tg.manual_seed(SEED)
    model = tg.models.LinearRegression(1)
    sgd = optim.SGD(model.parameters(), lr=rate)
    trainer = tg.Trainer(
        model, nn.MSELoss(), sgd, batch_size=None, max_epochs=30, validation_split=0, progress=False
    )
    try:
        return trainer.fit(x, price).train_loss
    except DivergenceError as error:  # the Trainer stops a run that blows up
        print(error)
        return error.history.train_loss


costs = {name: costs_with(rate) for name, rate in RATES.items()}
least_cost = tg.metrics.mse(price, np.polyval(np.polyfit(x[:, 0], price, 1), x))
for name, curve in costs.items():
    print(f"{name:12} rate {RATES[name]:<6} cost {curve[0]:,.0f} -> {curve[-1]:,.0f}")

# %%
fig, ax = plt.subplots(figsize=(7, 4.2), layout="constrained")
for (name, curve), colour in zip(costs.items(), ["#009e73", "#0072b2", "#d55e00"], strict=True):
    ax.semilogy(curve, ".-", color=colour, label=f"{name}: {RATES[name]}")
ax.axhline(least_cost, color="0.4", linestyle=":", label="least possible cost")
ax.set(xlabel="step", ylabel="cost (mean squared error)")
ax.set_title("A small rate crawls, and a large one climbs out of the bowl")
ax.legend()
plt.show()

# %% [markdown]
# On this bowl each step multiplies the distance to the bottom by 1 − 2·rate. That is 0.99 for the
# small rate, 0.6 for the middle one, and −1.2 for the large one, which jumps across and lands
# further away each time. Try rates a factor of ten apart, and keep the largest that falls steadily.
