# %% [markdown]
# # How do the penalties Σw² and Σ|w| differ?
#
# Of ten features, only the first three have any effect on the target. We train a linear model
# under each penalty, from weak to strong, and watch its weights.

# %%
import matplotlib.pyplot as plt
import numpy as np

import tinygrad_edu as tg
from tinygrad_edu import nn, optim

SEED = 0

tg.manual_seed(SEED)
X = tg.randn(80, 10)
y = X[:, :3] @ tg.tensor([3.0, -2.0, 1.5]) + tg.randn(80)


def weights_under(lr, **penalty):
    model = tg.models.LinearRegression(10)
    sgd = optim.SGD(model.parameters(), lr=lr)  # with plain SGD, l1 gives exact zeros
    options = {"batch_size": None, "max_epochs": 80, "validation_split": 0, "progress": False}
    tg.Trainer(model, nn.MSELoss(), sgd, **options, **penalty).fit(X, y)
    return model.weight.detach().numpy()[0]


# %%
strengths = np.logspace(-2, 1, 13)
# Σw² makes the bowl steeper, so a stronger penalty needs smaller steps.
ridge = np.array([weights_under(0.2 / (1 + strength), l2=strength) for strength in strengths])
lasso = np.array([weights_under(0.2, l1=strength) for strength in strengths])
for name, path in [("ridge", ridge), ("Lasso", lasso)]:
    print(f"{name}: weights that are exactly 0, as λ grows: {(path == 0).sum(1)}")

# %%
figure, axes = plt.subplots(1, 3, figsize=(13, 4), layout="constrained")
for ax, path, name in [(axes[0], ridge, "ridge: λ · Σw²"), (axes[1], lasso, "Lasso: λ · Σ|w|")]:
    useful = ax.plot(strengths, path[:, :3], color="#0072b2")
    useless = ax.plot(strengths, path[:, 3:], color="#d55e00", linewidth=0.8)
    ax.set(xscale="log", xlabel="λ", ylabel="weight", title=name)
    ax.legend(
        [useful[0], useless[0]], ["3 useful features", "7 useless features"], loc="lower right"
    )
axes[2].plot(strengths, (ridge != 0).sum(1), "s--", color="0.5", label="ridge")
axes[2].plot(strengths, (lasso != 0).sum(1), "o-", color="black", label="Lasso")
axes[2].set(xscale="log", xlabel="λ", ylabel="weights that are not 0", title="features in use")
axes[2].legend()
figure.suptitle("Ridge shrinks every weight, and Lasso sets the useless ones to exactly 0")
plt.show()

# %% [markdown]
# The pull of Σw² is 2λw, which fades as a weight nears 0, so ridge never gets one there. The pull
# of Σ|w| is λ however small the weight is. A feature that lowers the error by less than that is
# dropped, so over a wide range of λ Lasso keeps just the three that matter.
