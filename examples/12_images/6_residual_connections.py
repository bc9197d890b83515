# %% [markdown]
# # Why does a deeper network train worse, and what helps?
#
# A deep network could do all that a shallow one does, if its extra layers passed their input on
# unchanged. But a layer with random weights scrambles its input. A *residual connection* adds the
# input to the layer's result, x + f(x). Now a layer that does little is close to doing nothing.

# %%
import matplotlib.pyplot as plt

import tinygrad_edu as tg
from tinygrad_edu import nn, optim
from tinygrad_edu.nn import functional as F

SEED = 0
DEPTHS, WIDTH = [2, 8, 24], 32
tg.manual_seed(SEED)


class Block(nn.Module):
    def __init__(self, residual):
        super().__init__()
        self.residual = residual
        self.f = nn.Sequential(nn.BatchNorm1d(WIDTH), nn.ReLU(), nn.Linear(WIDTH, WIDTH))

    def forward(self, x):
        return x + self.f(x) if self.residual else self.f(x)


# %% [markdown]
# Both kinds of network have batch norm, so their signals neither vanish nor explode. They have the
# same number of weights, too. We look only at the *training* loss, so overfitting plays no part.

# %%
pixels, labels = map(tg.tensor, tg.datasets.digits())


def training_losses(depth, residual):
    blocks = [Block(residual) for _ in range(depth)]
    model = nn.Sequential(nn.Linear(64, WIDTH), *blocks, nn.Linear(WIDTH, 10))
    sgd, losses = optim.SGD(model.parameters(), lr=0.05), []
    for rows in tg.randint(len(labels), (100, 64)):
        sgd.zero_grad()
        loss = F.cross_entropy(model(pixels[rows] / 16), labels[rows])
        loss.backward()
        sgd.step()
        losses.append(loss.item())
    return tg.tensor(losses).view(-1, 10).mean(1).tolist()  # the mean of every ten steps


losses = {}
for name, residual in {"Plain: f(x)": False, "Residual: x + f(x)": True}.items():
    losses[name] = {depth: training_losses(depth, residual) for depth in DEPTHS}
    print(
        f"{name:18}", *(f" {depth} blocks: {each[-1]:.2f}" for depth, each in losses[name].items())
    )

# %%
fig, axes = plt.subplots(1, 2, figsize=(10, 4), sharey=True, layout="constrained")
for ax, (name, curves) in zip(axes, losses.items(), strict=True):
    for (depth, curve), colour in zip(
        curves.items(), ["#009e73", "#0072b2", "#d55e00"], strict=True
    ):
        ax.plot(range(10, 101, 10), curve, color=colour, label=f"{depth} blocks")
    ax.set(xlabel="step", title=name)
axes[0].set(ylabel="training loss", ylim=0)
axes[1].legend()
fig.suptitle("Depth slows a plain network down, but not a residual one")
plt.show()

# %% [markdown]
# In the plain network, both the input and the gradient must pass through every random layer, and
# little that is useful survives 24 of them. The derivative of x + f(x) is 1 + f′(x). That 1 is a
# direct path from the loss to every block. ResNets and Transformers are both built this way.
