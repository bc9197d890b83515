# %% [markdown]
# # Can we read a strip of digits without cutting it up?
#
# Each strip holds four handwritten digits at uneven spacings. Its label says which digits they are,
# but not where. No digit in a test strip was seen in training.

# %%
from itertools import groupby, product

import matplotlib.pyplot as plt
import numpy as np

import tinygrad_edu as tg
from tinygrad_edu import nn, optim

SEED = 0
WIDTH, BLANK = 44, 10
tg.manual_seed(SEED)
rng = np.random.default_rng(SEED)

X, y = tg.datasets.digits()
X_train, X_test, y_train, y_test = tg.datasets.train_test_split(X / 16, y, seed=SEED)


def make_strips(images, digits, count):
    chosen, strips = rng.integers(len(images), size=(count, 4)), np.zeros((count, 8, WIDTH))
    for strip, four in zip(strips, chosen, strict=True):
        lefts = 8 * np.arange(4) + np.sort(rng.integers(WIDTH - 31, size=4))
        for left, image in zip(lefts, images[four], strict=True):
            strip[:, left : left + 8] = image.reshape(8, 8)
    return tg.tensor(strips, dtype=tg.float32), tg.tensor(digits[chosen])


# %% [markdown]
# Convolutions slide along the strip, and at each place score the ten digits and a *blank*. To
# read the result, merge repeats and drop blanks: "·33·3·" is "33". The *CTC loss* adds up the
# probabilities of all the ways to spell the label like that, so nobody has to mark the places.


# %%
def read(path):
    return [symbol for symbol, _ in groupby(path) if symbol != BLANK]


chances = tg.randn(4, 11).softmax(1)  # for a strip with only four places, and the label "37"
spellings = [path for path in product([3, 7, BLANK], repeat=4) if read(path) == [3, 7]]
by_hand = -sum(chances[range(4), path].prod() for path in spellings).log()
ours = nn.CTCLoss(BLANK, reduction="sum")(chances.log()[:, None], tg.tensor([[3, 7]]), [4], [2])
print(f"{len(spellings)} spellings give a loss of {by_hand:.4f}, and CTCLoss gives {ours:.4f}")

# %% [markdown]
# A real strip has far too many spellings to list. `CTCLoss` gets their sum one place at a time.

# %%
model = nn.Sequential(
    *[nn.Conv1d(8, 48, 5, padding=2), nn.BatchNorm1d(48), nn.ReLU(), nn.MaxPool1d(2)],
    *[nn.Conv1d(48, 96, 5, padding=2), nn.BatchNorm1d(96), nn.ReLU()],
    *[nn.Conv1d(96, 11, 1), nn.LogSoftmax(1)],
)
ctc = nn.CTCLoss(blank=BLANK)
adam = optim.Adam(model.parameters(), lr=0.02)
cooling = optim.lr_scheduler.CosineAnnealingLR(adam, 200)
for _ in range(200):
    strips, labels = make_strips(X_train, y_train, 16)
    log_chances = model(strips).permute(2, 0, 1)  # [place, strip, symbol]
    adam.zero_grad()
    ctc(log_chances, labels, [len(log_chances)] * 16, [4] * 16).backward()
    adam.step()
    cooling.step()

strips, labels = make_strips(X_test, y_test, 300)
model.eval()
with tg.no_grad():
    paths = model(strips).argmax(1).tolist()
readings = [read(path) for path in paths]
accuracy = np.mean([found == label for found, label in zip(readings, labels.tolist(), strict=True)])
print(f"{accuracy:.0%} of 300 test strips are read with no mistake")

# %%
fig, axes = plt.subplots(3, figsize=(7.5, 5.4), layout="constrained")
for ax, strip, path, found in zip(axes, strips, paths, readings, strict=False):
    ax.imshow(strip, cmap="gray_r")
    ax.set_xticks(2 * np.arange(len(path)) + 0.5, ["0123456789·"[symbol] for symbol in path])
    ax.tick_params(length=0, labelcolor="#d55e00", labelsize=13)
    ax.set(yticks=[], ylabel="read as " + "".join(map(str, found)))
axes[-1].set_xlabel("the likeliest symbol at each place (· is the blank)")
fig.suptitle(f"It finds the digits by itself, and reads {accuracy:.0%} of strips perfectly")
plt.show()

# %% [markdown]
# Yes. The network learns to say "blank" nearly everywhere, and to name a digit when its window is
# over one. It was never told where any digit was. Speech is transcribed in the same way.
