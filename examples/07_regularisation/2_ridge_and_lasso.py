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

# %% [markdown]
# *Ridge* adds λ·Σw² to the cost, and so 2λw to the gradient. *Lasso* adds λ·Σ|w|, which moves every
# weight towards 0 by the same distance. We stop a weight at 0 if that move would carry it past.


# %%
def gradient_of_the_error(w):
    return 2 * X.T @ (X @ w - y) / len(y)


def fit_ridge(strength):
    w, rate = tg.zeros(10), 0.2 / (1 + strength)  # Σw² makes the bowl steeper
    for _ in range(80):
        w -= rate * (gradient_of_the_error(w) + 2 * strength * w)
    return w.numpy()


def fit_lasso(strength):
    w, rate = tg.zeros(10), 0.2
    for _ in range(80):
        w -= rate * gradient_of_the_error(w)
        w = w.sign() * (w.abs() - rate * strength).clamp(min=0)
    return w.numpy()


strengths = np.logspace(-2, 1, 13)
ridge, lasso = (np.array([fit(each) for each in strengths]) for fit in (fit_ridge, fit_lasso))
for name, path in [("ridge", ridge), ("Lasso", lasso)]:
    print(f"{name}: weights that are exactly 0, as λ grows: {(path == 0).sum(1)}")

# %% [markdown]
# The Trainer's options `l2` and `l1` are these two penalties.

# %%
agrees = {}
for penalty, by_hand in {"l2": fit_ridge(0.5), "l1": fit_lasso(0.5)}.items():
    model = nn.Linear(10, 1, bias=False)
    sgd = optim.SGD(model.parameters(), lr=0.2)  # with plain SGD, l1 gives exact zeros
    options = {"batch_size": None, "validation_split": 0, "progress": False, penalty: 0.5}
    tg.Trainer(model, nn.MSELoss(), sgd, **options).fit(X, y)
    agrees[penalty] = np.allclose(model.weight.tolist(), by_hand, atol=1e-3)
print("the Trainer finds the same weights:", agrees)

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
