# %% [markdown]
# # Can we stop a large network from overfitting without making it smaller?
#
# A network gets just 100 handwritten digits, and a fifth of them have a random label. It has room
# to learn them all by heart. We try three cures, each beside the same run without it.

# %%
import matplotlib.pyplot as plt

import tinygrad_edu as tg
from tinygrad_edu import nn, optim

SEED = 0

tg.manual_seed(SEED)
pixels, labels = map(tg.tensor, tg.datasets.digits())
rows = tg.randperm(len(labels))
X, X_val, X_test = (pixels[rows] / 16).split([100, 300, len(rows) - 400])
y, y_val, y_test = labels[rows].split([100, 300, len(rows) - 400])
y[:20] = tg.randint(10, (20,))


class Smudge(nn.Module):
    """Data augmentation: a digit with specks on it is still the same digit."""

    def forward(self, x):
        return x + 0.45 * tg.randn_like(x) if self.training else x


class Dropout(nn.Module):
    """Set a random share `p` of the units to 0, and scale the rest up to keep the same mean."""

    def __init__(self, p):
        super().__init__()
        self.p = p

    def forward(self, x):
        return x * (tg.rand_like(x) >= self.p) / (1 - self.p) if self.training else x


def epoch_to_keep(val_losses, patience):
    """Early stopping: give up when `patience` epochs have passed since the best one."""
    best = 0
    for epoch, loss in enumerate(val_losses):
        if loss < val_losses[best]:
            best = epoch
        elif epoch - best == patience:
            break
    return best


def train(dropout=0.0, augment=False, stop_early=False):
    tg.manual_seed(SEED)  # every run starts from the same weights
    network = nn.Sequential(nn.Linear(64, 128), nn.ReLU(), Dropout(dropout), nn.Linear(128, 10))
    model = nn.Sequential(Smudge(), network) if augment else network
    adam = optim.Adam(model.parameters(), lr=0.01)
    stopping = {"patience": 15} if stop_early else {"patience": None, "restore_best": False}
    options = {"batch_size": None, "max_epochs": 200, "seed": SEED, "progress": False}
    trainer = tg.Trainer(model, nn.CrossEntropyLoss(), adam, **options, **stopping)
    history = trainer.fit(X, y, validation_data=(X_val, y_val))
    return history, tg.metrics.error_rate(y_test, trainer.predict(X_test))


# %%
history, test_error = {}, {}
for name, cure in {
    "no cure": {},
    "early stopping": {"stop_early": True},
    "dropout": {"dropout": 0.9},
    "augmentation": {"augment": True},
}.items():
    history[name], test_error[name] = train(**cure)
    print(f"{name}: {test_error[name]:.1%} of the test digits are wrong")

by_hand = epoch_to_keep(history["no cure"].val_loss, patience=15)
print(f"our rule keeps epoch {by_hand}, and the Trainer {history['early stopping'].best_epoch}")

# %%
figure, axes = plt.subplots(1, 3, figsize=(13, 4), sharey=True, layout="constrained")
for ax, name in zip(axes, list(history)[1:], strict=True):
    ax.plot(history["no cure"].val_loss, "--", color="0.5", label="without")
    ax.plot(history[name].val_loss, color="#d55e00", linewidth=2, label="with")
    change = f"test error {test_error['no cure']:.0%} → {test_error[name]:.0%}"
    ax.set(xlabel="epoch", title=f"{name}: {change}")
stopped = history["early stopping"]
axes[0].plot(stopped.best_epoch, min(stopped.val_loss), "ko", label="the weights that are kept")
axes[0].set_ylabel("validation loss")
for ax in axes:
    ax.legend()
figure.suptitle("Each cure keeps the network from learning the wrong labels by heart")
plt.show()

# %% [markdown]
# The network learns what the digits share first, and the odd cases later. **Early stopping** keeps
# the weights from between the two. **Dropout** (`nn.Dropout`) turns off other units at each step,
# so no unit can be reserved for one example. **Augmentation** never shows the same image twice, so
# there is no fixed image to learn by heart.
