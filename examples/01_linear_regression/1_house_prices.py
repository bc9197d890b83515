# %% [markdown]
# # What should a house of 2000 square feet cost?
#
# Five houses were sold. Our model is a line, price = weight · area + bias. Its *cost* is the mean
# squared error on those five sales, and training is the search for the line of least cost.

# %%
import matplotlib.pyplot as plt
import numpy as np

import tinygrad_edu as tg
from tinygrad_edu import nn, optim

SEED = 0
tg.manual_seed(SEED)

area, price = tg.datasets.house_prices()
x, x_new = tg.datasets.standardize(area, [[2000]])  # lesson 4 shows why

# %% [markdown]
# Five rows are too few to hold any out, so every step of gradient descent uses them all.

# %%
model = tg.models.LinearRegression(1)
sgd = optim.SGD(model.parameters(), lr=0.1)
trainer = tg.Trainer(
    model, nn.MSELoss(), sgd, batch_size=None, max_epochs=100, validation_split=0, progress=False
)
trainer.fit(x, price)

fitted = trainer.predict(x)
estimate = trainer.predict(x_new).item()
best_cost = tg.metrics.mse(price, fitted)
print(f"cost {best_cost:.0f}; 2000 square feet should cost {estimate:.1f} thousand")

# %% [markdown]
# Is there a better line? Tilt this one about its middle, and measure the cost at each slope.

# %%
best_slope = model.weight.item() / area.std()  # in thousands for each square foot
slopes = np.linspace(0, 0.33, 100)
costs = [tg.metrics.mse(price, model.bias.item() + s * (area - area.mean())) for s in slopes]

fig, (left, right) = plt.subplots(1, 2, figsize=(10, 4), layout="constrained")
left.vlines(area[:, 0], price, fitted, color="0.6", label="errors")
left.plot(area, price, "o", color="#0072b2", label="sales")
left.plot(np.sort(area, 0), np.sort(fitted), color="black", label="trained line")
left.plot(2000, estimate, "*", color="#d55e00", markersize=15, label="2000 square feet")
left.set(xlabel="area (square feet)", ylabel="price (thousands)")
left.set_title(f"The line prices the house at {estimate:.1f} thousand")
left.legend()
right.plot(slopes, costs, color="#0072b2")
right.plot(best_slope, best_cost, "o", color="black", label="trained line")
right.set(xlabel="slope (thousands for each square foot)", ylabel="cost (mean squared error)")
right.set_title("Every other slope costs more")
right.legend()
plt.show()

# %% [markdown]
# The house should cost 357.0 thousand. The cost is a bowl with a single lowest point, and training
# found it. The next lesson shows how.
