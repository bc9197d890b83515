# %% [markdown]
# # How can nine weights find an edge anywhere in an image?
#
# A *kernel* is a small grid of weights. Lay it on a patch of the image, multiply each pixel by its
# weight, and add up the products. A *convolution* does that at every position, with the same
# weights. Its result is called a *feature map*.

# %%
import matplotlib.pyplot as plt

import tinygrad_edu as tg
from tinygrad_edu.nn import functional as F


def convolve(image, kernel):
    size = len(kernel)
    result = tg.zeros(image.shape[0] - size + 1, image.shape[1] - size + 1)
    for i in range(result.shape[0]):
        for j in range(result.shape[1]):
            result[i, j] = (image[i : i + size, j : j + size] * kernel).sum()
    return result


# %% [markdown]
# This kernel subtracts the left side of a patch from its right side. So it gives 0 on a flat patch,
# and a large number at a vertical edge. Its transpose finds horizontal edges. We try both on a
# digit, and on the same digit moved 3 pixels down and to the right.

# %%
vertical = tg.tensor([[-1.0, 0.0, 1.0], [-1.0, 0.0, 1.0], [-1.0, 0.0, 1.0]])
kernels = {"vertical edges": vertical, "horizontal edges": vertical.T}

digit = tg.tensor(tg.datasets.digits()[0][0] / 16).view(8, 8)
images = {"a digit": F.pad(digit, (2, 5, 2, 5)), "the digit, moved": F.pad(digit, (5, 2, 5, 2))}
by_hand = tg.stack([convolve(x, kernel) for x in images.values() for kernel in kernels.values()])
by_hand = by_hand.view(2, 2, 13, 13)  # [image, kernel, row, column]

# %% [markdown]
# `conv2d` does the same for many images and many kernels at once. Both have an axis for *channels*,
# such as red, green and blue. A grey image has one channel.

# %%
ours = F.conv2d(tg.stack([*images.values()])[:, None], tg.stack([*kernels.values()])[:, None])
print("conv2d gives what our loops give:", tg.allclose(ours, by_hand))

# %% [markdown]
# In a network the kernel is learned. Each of its weights is used at every position, so the weight's
# gradient is a sum over all the positions. Here is the backward step for a very small image.

# %%
image = tg.tensor([[[[1.0, 2.0, 0.0], [0.0, 1.0, 3.0], [2.0, 0.0, 1.0]]]])
kernel = tg.tensor([[[[1.0, 0.0], [0.0, -1.0]]]], requires_grad=True)
feature_map = F.conv2d(image, kernel)
loss = feature_map.sum()
walk = tg.Backprop(loss)
print(walk.finish())

# %%
fig, axes = plt.subplots(2, 3, figsize=(9, 5.6), layout="constrained")
for row, (name, picture), maps in zip(axes, images.items(), by_hand, strict=True):
    row[0].imshow(picture, cmap="gray_r")
    row[0].set(title=name, xticks=[], yticks=[])
    for ax, title, edges in zip(row[1:], kernels, maps, strict=True):
        colours = ax.imshow(edges, cmap="RdBu", vmin=-3, vmax=3)
        ax.set(title=title, xticks=[], yticks=[])
fig.colorbar(colours, ax=axes, shrink=0.6, label="the kernel's result")
fig.suptitle("When the digit moves, its feature maps move with it")
plt.show()

# %% [markdown]
# By using the same nine weights at every position. A pattern that the kernel finds in one place, it
# finds in all places. A dense layer would need 38,025 weights to make one such map from these 225
# pixels, and it would have to learn the edge again at each position.
