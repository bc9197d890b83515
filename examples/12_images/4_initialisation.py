# %% [markdown]
# # How large should the starting weights be?
#
# A unit adds up n inputs, each times a random weight with the standard deviation σ. That multiplies
# the mean square of the signal by n·σ². A ReLU then sets half of the results to 0, which halves the
# mean square. So a layer keeps the signal's size only if σ = √(2/n). This is *He initialisation*.

# %%
import matplotlib.pyplot as plt

import tinygrad_edu as tg
from tinygrad_edu import nn

SEED = 0
WIDTH, DEPTH = 256, 20
tg.manual_seed(SEED)


def with_spread(sigma):
    return lambda: sigma * tg.randn(WIDTH, WIDTH)


he = (2 / WIDTH) ** 0.5
STARTS = {
    "twice √(2/n)": with_spread(2 * he),
    "√(2/n)": with_spread(he),
    "half of √(2/n)": with_spread(he / 2),
    "nn.init.kaiming_normal_": lambda: nn.init.kaiming_normal_(tg.empty(WIDTH, WIDTH)),
}

# %% [markdown]
# We send random inputs through 20 layers, and a random gradient back. At each layer we measure the
# size (the root mean square) of both.


# %%
def size_of(x):
    return x.square().mean().sqrt().item()


forward, backward = {}, {}
for name, make_weights in STARTS.items():
    signals = [tg.randn(32, WIDTH, requires_grad=True)]
    for _ in range(DEPTH):
        signals.append(tg.relu(signals[-1] @ make_weights()))
    gradients = tg.autograd.grad(signals[-1], signals, tg.randn(32, WIDTH))
    forward[name], backward[name] = [*map(size_of, signals)], [*map(size_of, gradients)]
    print(
        f"{name:24} output {forward[name][-1]:<8.2g} gradient at the input {backward[name][0]:.2g}"
    )

# %%
fig, (left, right) = plt.subplots(1, 2, figsize=(11, 4), sharey=True, layout="constrained")
for name, colour in zip(STARTS, ["#d55e00", "#0072b2", "#009e73", "black"], strict=True):
    style = ":" if colour == "black" else "-"
    left.semilogy(forward[name], style, color=colour, label=name)
    right.semilogy(backward[name], style, color=colour)
left.set(xlabel="layer", ylabel="size", xticks=range(0, 21, 5), title="The signal, going forward →")
right.set(xlabel="layer", xticks=range(0, 21, 5), title="← The gradient, going back")
fig.legend(title="σ of the weights", loc="outside right center")
plt.show()

# %% [markdown]
# About √(2/n), where n is the number of a unit's inputs. For a convolution, n is the channels times
# the pixels of the kernel. An error in σ is multiplied in at every layer. So a factor of 2 becomes
# a factor of a million after 20 layers, for the signal and for the gradient alike.
