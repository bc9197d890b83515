# %% [markdown]
# # Can a network correct the size of its own signals?
#
# *Batch normalisation* standardises each unit over the rows of the batch: it subtracts their mean
# μ, and divides by their standard deviation. A learned scale and shift follow. At test time there
# may be no batch, so the layer uses running averages of the μ and σ² that it saw in training.

# %%
import matplotlib.pyplot as plt

import tinygrad_edu as tg
from tinygrad_edu import nn, optim
from tinygrad_edu.nn import functional as F

SEED = 0
SCALES = [0.25, 0.5, 1, 2, 4]
tg.manual_seed(SEED)


class BatchNorm(nn.Module):
    def __init__(self, width):
        super().__init__()
        self.scale, self.shift = nn.Parameter(tg.ones(width)), nn.Parameter(tg.zeros(width))
        self.running_mean, self.running_variance = tg.zeros(width), tg.ones(width)

    def forward(self, x):
        mean, variance = self.running_mean, self.running_variance
        if self.training:
            mean, variance = x.mean(0), x.var(0, correction=0)  # the gradient goes through these
            with tg.no_grad():
                self.running_mean += 0.1 * (mean - self.running_mean)
                self.running_variance += 0.1 * (x.var(0) - self.running_variance)
        return self.scale * (x - mean) / tg.sqrt(variance + 1e-5) + self.shift


batch, by_hand, ours = 5 + 3 * tg.randn(8, 4), BatchNorm(4), nn.BatchNorm1d(4)
agrees = [
    tg.allclose(by_hand.train(on)(batch), ours.train(on)(batch), atol=1e-5) for on in (True, False)
]
print("nn.BatchNorm1d gives the same, in training and at test time:", agrees)

# %% [markdown]
# We train a network with six hidden layers on the digits. Its weights start from a quarter to four
# times as large as the last lesson recommends.

# %%
pixels, labels = tg.datasets.digits()
X, X_test, y, y_test = map(tg.tensor, tg.datasets.train_test_split(pixels / 16, labels, seed=SEED))


def test_accuracy(norm, scale):
    model = nn.Sequential()
    for _ in range(6):
        layer = nn.Linear(64, 64, bias=False)
        nn.init.normal_(layer.weight, std=scale * (2 / 64) ** 0.5)
        model.extend([layer, norm(64), nn.ReLU()])
    model.append(nn.Linear(64, 10))
    sgd = optim.SGD(model.parameters(), lr=0.1)
    for rows in tg.randint(len(X), (120, 64)):
        sgd.zero_grad()
        loss = F.cross_entropy(model(X[rows]), y[rows])
        if loss > 1e4:  # it has diverged
            break
        loss.backward()
        sgd.step()
    with tg.no_grad():
        return tg.metrics.accuracy(y_test, model.eval()(X_test).argmax(1))


accuracy = {}
for name, norm in {"without": nn.Identity, "with batch norm": nn.BatchNorm1d}.items():
    accuracy[name] = [test_accuracy(norm, scale) for scale in SCALES]
    print(f"{name:15}", *(f"{each:5.0%}" for each in accuracy[name]))

# %%
fig, ax = plt.subplots(figsize=(7, 4.2), layout="constrained")
for (name, scores), colour in zip(accuracy.items(), ["#d55e00", "#0072b2"], strict=True):
    ax.plot([f"× {scale}" for scale in SCALES], scores, "o-", color=colour, label=name)
ax.set(xlabel="starting weights, compared with √(2/n)", ylabel="test accuracy", ylim=(0, 1.05))
ax.set_title("With batch norm, the size of the starting weights matters far less")
ax.legend()
plt.show()

# %% [markdown]
# Yes. Without batch norm, the network learns only from starting weights of about the right size.
# With it, every layer gets inputs of a good size whatever the weights before it are. The price is
# that the layer acts differently in training and at test time, so remember `model.eval()`.
