# %% [markdown]
# # How can one linear model give each category its own line?
#
# We predict the width of an iris's sepal from its length. The species matters too, but it is a
# category, not a quantity. An *indicator* feature is 1 for the rows of one species, and else 0.

# %%
import matplotlib.pyplot as plt
import numpy as np

import tinygrad_edu as tg
from tinygrad_edu import nn, optim

SEED = 0
tg.manual_seed(SEED)

X, species = tg.datasets.iris()
length, width = X[:, :1], X[:, 1]
x = tg.datasets.standardize(length)
indicators = np.eye(3)[species]

# %% [markdown]
# The weight of an indicator shifts its species' line up or down. The weight of an indicator times
# the length is its species' slope.

# %%
designs = {
    "One line for all": x,
    "Indicators: a height each": np.hstack([x, indicators]),
    "Indicators × length: a slope each": np.hstack([x * indicators, indicators]),
}
fitted, errors = {}, {}
for name, features in designs.items():
    model = tg.models.LinearRegression(features.shape[1])
    sgd = optim.SGD(model.parameters(), lr=0.2, momentum=0.9)
    options = dict(batch_size=None, max_epochs=200, validation_split=0, progress=False)
    trainer = tg.Trainer(model, nn.MSELoss(), sgd, **options)
    trainer.fit(features, width)
    fitted[name] = trainer.predict(features)
    errors[name] = tg.metrics.mse(width, fitted[name])
    print(f"{name:34} mean squared error {errors[name]:.3f}")

# %%
fig, axes = plt.subplots(1, 3, figsize=(11, 3.8), sharey=True, layout="constrained")
for ax, name in zip(axes, designs, strict=True):
    for k, colour in enumerate(["#0072b2", "#d55e00", "#009e73"]):
        rows, label = species == k, tg.datasets.IRIS_SPECIES[k]
        ax.plot(length[rows], width[rows], "os^"[k], color=colour, alpha=0.4, ms=4, label=label)
        ends = [length[rows].argmin(), length[rows].argmax()]
        line_colour = "black" if ax is axes[0] else colour
        ax.plot(length[rows][ends], fitted[name][rows][ends], color=line_colour, linewidth=2)
    ax.set(xlabel="sepal length (cm)", title=f"{name}\nerror {errors[name]:.3f}")
axes[0].set_ylabel("sepal width (cm)")
axes[0].legend()
plt.show()

# %% [markdown]
# The single line says that longer sepals are narrower, yet within every species they are wider.
# Indicators put that right and more than halve the error. The model is still linear in its weights:
# only the features changed.
