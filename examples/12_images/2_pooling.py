# %% [markdown]
# # How can a network ignore a small shift?
#
# A feature map moves when the image moves. But a 3 is still a 3 when it stands one pixel further to
# the right. *Max pooling* cuts the map into squares, and keeps only the largest number in each. It
# remembers that a pattern was found, and forgets exactly where.

# %%
import matplotlib.pyplot as plt

import tinygrad_edu as tg
from tinygrad_edu.nn import functional as F

SIZES = [1, 2, 3, 4, 6, 12]


def max_pool(maps, size):
    *others, height, width = maps.shape
    squares = maps.reshape(*others, height // size, size, width // size, size)
    return squares.amax((-3, -1))


# %% [markdown]
# We find the vertical edges of 200 digits, and of the same digits moved by one pixel. Then we
# measure how much the move changes the pooled maps, as a share of their size.

# %%
digits = tg.tensor(tg.datasets.digits()[0][:200] / 16).view(-1, 1, 8, 8)
kernel = tg.tensor([-1.0, 0.0, 1.0]).expand(1, 1, 3, 3)
images = tg.cat([F.pad(digits, (left, 6 - left, 3, 3)) for left in range(1, 5)])  # at four places
maps, moved = F.conv2d(images, kernel).relu(), F.conv2d(images.roll(1, -1), kernel).relu()

change = {}
for size in SIZES:
    before, after = max_pool(maps, size), max_pool(moved, size)
    change[size] = ((after - before).norm() / before.norm()).item()
    print(f"{size:2}×{size:<2} squares: the move changes the map by {change[size]:.0%}")
print("max_pool2d gives the same:", tg.equal(F.max_pool2d(maps, 2), max_pool(maps, 2)))

# %% [markdown]
# A small change to any number but the largest changes nothing. So on the way back, the largest
# number in each square gets the whole gradient.

# %%
x = tg.tensor([[[[1.0, 5.0, 2.0, 0.0], [3.0, 4.0, 7.0, 6.0]]]], requires_grad=True)
pooled = F.max_pool2d(x, 2)
walk = tg.Backprop(pooled, gradient=tg.tensor([[[[10.0, 20.0]]]]))
print(walk.finish())

# %%
layout = [[f"{name} {size}" for size in (1, 2, 4)] + ["change"] for name in ("digit", "moved")]
fig, axes = plt.subplot_mosaic(
    layout, figsize=(11, 4.2), width_ratios=[1, 1, 1, 2.4], layout="constrained"
)
for row, label, each in zip(layout, ["a digit's edges", "moved"], [maps, moved], strict=True):
    for cell, size in zip(row, (1, 2, 4), strict=False):
        axes[cell].imshow(max_pool(each, size)[0, 0], cmap="Blues", vmin=0, vmax=3)
        axes[cell].set(xticks=[], yticks=[], title=f"{size}×{size} squares")
    axes[row[0]].set(ylabel=label, title="no pooling")
axes["change"].plot(SIZES, list(change.values()), "o-", color="#0072b2")
axes["change"].set(xlabel="side of a square", ylabel="change, as a share of the map's size")
axes["change"].set(xticks=SIZES, title="Larger squares notice a shift less")
plt.show()

# %% [markdown]
# By pooling. The larger the squares, the less a shift matters. With one square for the whole map
# (*global* pooling) it does not matter at all. The price is that the network no longer knows where
# a pattern was, so networks pool a little at a time, with convolutions in between.
