# %% [markdown]
# # When is a convolutional network better than a dense one?
#
# A *convolutional network* (CNN) is a stack of convolutions, activations and pooling. We compare
# one with a dense network on the digits. Each digit stands at a random place in a 12×12 image.

# %%
import matplotlib.pyplot as plt
import numpy as np

import tinygrad_edu as tg
from tinygrad_edu import nn, optim

SEED = 0
tg.manual_seed(SEED)
rng = np.random.default_rng(SEED)

pixels, y = tg.datasets.digits()
images = np.zeros((len(y), 1, 12, 12), np.float32)  # [image, channel, row, column]
for image, digit, (top, left) in zip(
    images, pixels, rng.integers(5, size=(len(y), 2)), strict=True
):
    image[0, top : top + 8, left : left + 8] = digit.reshape(8, 8) / 16
X, X_test, y, y_test = tg.datasets.train_test_split(images, y, 0.4, seed=SEED)

# %% [markdown]
# The first convolution finds strokes. The second sees a larger part of the image, and finds shapes
# that are made of strokes. The last pooling keeps the best match of each shape, wherever it was.

# %%
cnn = nn.Sequential(
    nn.Conv2d(1, 16, 3),  # 16 maps of 10×10
    nn.ReLU(),
    nn.MaxPool2d(2),  # 16 maps of 5×5
    nn.Conv2d(16, 48, 3),  # 48 maps of 3×3
    nn.ReLU(),
    nn.MaxPool2d(3),  # 48 numbers
    nn.Flatten(),
    nn.Linear(48, 10),
)
dense = nn.Sequential(nn.Flatten(), nn.Linear(144, 128), nn.ReLU(), nn.Linear(128, 10))

histories, accuracy, sizes = {}, {}, {}
for name, model in {"dense": dense, "CNN": cnn}.items():
    adam = optim.Adam(model.parameters(), lr=0.01)
    options = dict(max_epochs=12, patience=None, restore_best=False, seed=SEED, progress=False)
    trainer = tg.Trainer(model, nn.CrossEntropyLoss(), adam, **options)
    histories[name] = trainer.fit(X, y, validation_data=(X_test, y_test))
    accuracy[name] = tg.metrics.accuracy(y_test, trainer.predict(X_test))
    sizes[name] = sum(parameter.numel() for parameter in model.parameters())
    print(f"{name:5} has {sizes[name]:6,} parameters, and reads {accuracy[name]:.0%} of new digits")

# %%
fig, axes = plt.subplot_mosaic(
    "abcL;defL", figsize=(11, 4), width_ratios=[1, 1, 1, 3], layout="constrained"
)
for cell, image, label in zip("abcdef", X_test, y_test, strict=False):
    axes[cell].imshow(image[0], cmap="gray_r")
    axes[cell].set(title=label, xticks=[], yticks=[])
for (name, history), colour in zip(histories.items(), ["#d55e00", "#0072b2"], strict=True):
    label = f"{name}, new digits ({accuracy[name]:.0%} right)"
    axes["L"].plot(range(1, 13), history.val_loss, color=colour, label=label)
    axes["L"].plot(range(1, 13), history.train_loss, ":", color=colour, label=f"{name}, training")
axes["L"].set(xlabel="epoch", ylabel="loss", title="Only the CNN does well on new digits")
axes["L"].legend()
plt.show()

# %% [markdown]
# When the same pattern can appear in many places. The dense network must learn each digit at each
# of 25 positions, and it has seen only about four examples of each. The CNN has fewer than half as
# many parameters, and what it learns at one position it can use at the others.
