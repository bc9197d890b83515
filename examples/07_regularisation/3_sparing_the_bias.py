# %% [markdown]
# # Why is the bias left out of the penalty?
#
# We predict the same temperatures twice, in degrees Celsius and in kelvins. The two differ only by
# 273.15, so a sensible method should do equally well on both.

# %%
import matplotlib.pyplot as plt

import tinygrad_edu as tg
from tinygrad_edu import nn, optim

SEED = 0
STRENGTH = 0.025

tg.manual_seed(SEED)
X, celsius = tg.datasets.polynomial(60, noise=1.0, seed=SEED, coefficients=(0, 8))
targets = {"°C": celsius, "K": celsius + 273.15}


def train(y, spare_the_bias):
    model = tg.models.LinearRegression(1)
    sgd = optim.SGD(model.parameters(), lr=0.2)
    penalised = [model.weight] if spare_the_bias else [model.weight, model.bias]
    for _ in range(100):
        sgd.zero_grad()
        error = nn.functional.mse_loss(model(tg.tensor(X))[:, 0], tg.tensor(y))
        (error + STRENGTH * sum((each**2).sum() for each in penalised)).backward()
        sgd.step()
    return model, error.item()


# %%
ends = tg.tensor([[-1.0], [1.0]])
figure, axes = plt.subplots(1, 2, figsize=(10, 4), layout="constrained")
error = {}
for ax, (unit, y) in zip(axes, targets.items(), strict=True):
    ax.plot(X, y, ".", color="#0072b2")
    for name, colour, dashes in [("spared", "black", "-"), ("penalised", "#d55e00", "--")]:
        model, error[unit, name] = train(y, spare_the_bias=name == "spared")
        label = f"bias {name}: error {error[unit, name]:.1f}"
        print(f"in {unit}, {label}")
        ax.plot(ends, model(ends).detach(), dashes, color=colour, label=label)
    ax.set(xlabel="sensor reading", ylabel=f"temperature ({unit})")
    ax.legend()
figure.suptitle("With a penalised bias, the fit depends on where the scale has its zero")
plt.show()

# %% [markdown]
# A large weight makes the output swing with the input, which is how a model overfits. A large bias
# only moves the whole output up or down. Penalising it buys nothing, and drags every prediction
# towards a zero that is a matter of units. `optim.decay_groups` and the Trainer's `l1` and `l2`
# spare the biases. An optimizer's plain `weight_decay` does not.
