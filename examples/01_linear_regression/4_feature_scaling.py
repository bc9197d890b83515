# %% [markdown]
# # Why scale the features?
#
# One weight is multiplied by an area in the thousands, and another by a few bedrooms. The cost is
# far more curved along the first than along the second, and one learning rate must serve both.

# %%
import matplotlib.pyplot as plt
import numpy as np

import tinygrad_edu as tg
from tinygrad_edu import nn, optim

SEED = 0
rng = np.random.default_rng(SEED)

area = rng.uniform(1000, 3000, 100)
bedrooms = rng.integers(1, 6, 100)
price = 50 + 0.1 * area + 40 * bedrooms + rng.normal(0, 15, 100)
raw = np.column_stack([area, bedrooms])
scaled = (raw - raw.mean(0)) / raw.std(0)  # each column gets mean 0 and standard deviation 1
print("standardize gives the same:", np.allclose(tg.datasets.standardize(raw), scaled, atol=1e-5))

# %% [markdown]
# Descent diverges once the rate is above 2 / (the cost's greatest curvature). To be fair to both
# versions of the data, each gets a quarter of its own highest rate.

# %%
costs, ratios = {}, {}
for name, X in {"raw": raw, "scaled": scaled}.items():
    with_ones = np.column_stack([X, np.ones(len(X))])
    curvatures = np.linalg.eigvalsh(2 * with_ones.T @ with_ones / len(X))
    rate, ratios[name] = 0.5 / curvatures.max(), curvatures.max() / curvatures.min()

    tg.manual_seed(SEED)
    model = tg.models.LinearRegression(2)
    sgd = optim.SGD(model.parameters(), lr=rate)
    options = dict(batch_size=None, max_epochs=500, validation_split=0, progress=False)
    costs[name] = tg.Trainer(model, nn.MSELoss(), sgd, **options).fit(X, price).train_loss
    print(f"{name:6} rate {rate:.1g}, curvature ratio {ratios[name]:.2g}", end=", ")
    print(f"final cost {costs[name][-1]:.0f}")

# %%
fig, ax = plt.subplots(figsize=(7, 4.2), layout="constrained")
ax.loglog(range(1, 501), costs["raw"], color="#d55e00", label="raw features")
ax.loglog(range(1, 501), costs["scaled"], color="#0072b2", label="scaled features")
ax.axhline(15**2, color="0.4", linestyle=":", label="variance of the noise in the prices")
ax.set(xlabel="step", ylabel="cost (mean squared error)")
ax.set_title("On raw features, descent stalls far above the least cost")
ax.legend()
plt.show()

# %% [markdown]
# On raw features the cost is a long, narrow valley. The rate must be tiny for the sake of the area,
# and then the bias and the bedrooms' weight hardly move. Scaling makes the bowl round, and about
# ten steps reach its bottom. The best fit is the same in both cases. Only the path differs.
