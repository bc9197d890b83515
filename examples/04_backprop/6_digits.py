# %% [markdown]
# # Can a network read handwriting?
#
# Each digit is 8×8 pixels. We write the model and the training loop by hand, just as in PyTorch.

# %%
import matplotlib.pyplot as plt

import tinygrad_edu as tg
from tinygrad_edu import nn, optim
from tinygrad_edu.utils.data import DataLoader, TensorDataset

SEED = 0
tg.manual_seed(SEED)

X, y = tg.datasets.digits()
parts = tg.datasets.train_test_split(X / 16, y, stratify=True, seed=SEED)
X_train, X_test, y_train, y_test = map(tg.tensor, parts)
loader = DataLoader(TensorDataset(X_train, y_train), batch_size=32, shuffle=True)


class Reader(nn.Module):
    def __init__(self):
        super().__init__()
        self.hidden = nn.Linear(64, 128)
        self.dropout = nn.Dropout(0.2)
        self.output = nn.Linear(128, 10)

    def forward(self, pixels):
        return self.output(self.dropout(tg.relu(self.hidden(pixels))))


model = Reader()
criterion = nn.CrossEntropyLoss()
optimizer = optim.SGD(model.parameters(), lr=0.05, momentum=0.9)

# %% [markdown]
# For each batch: clear the old gradients, run forward, run backward, and step.

# %%
train_accuracy, test_accuracy = [], []
for _ in range(30):
    model.train()
    for pixels, labels in loader:
        optimizer.zero_grad()
        loss = criterion(model(pixels), labels)
        loss.backward()
        optimizer.step()

    model.eval()  # turns dropout off
    with tg.no_grad():
        guesses = model(X_test).argmax(1)
        train_accuracy.append((model(X_train).argmax(1) == y_train).float().mean().item())
        test_accuracy.append((guesses == y_test).float().mean().item())
print(f"accuracy on {len(y_test)} held-out digits: {test_accuracy[-1]:.1%}")

# %%
fig = plt.figure(figsize=(10, 4), layout="constrained")
left, right = fig.subfigures(1, 2)
ax = left.subplots()
ax.plot(range(1, 31), train_accuracy, color="#0072b2", label="training")
ax.plot(range(1, 31), test_accuracy, "--", color="#d55e00", label="held out")
ax.set(xlabel="epoch", ylabel="accuracy", title=f"It reads {test_accuracy[-1]:.1%} of new digits")
ax.legend()
right.suptitle("Held-out digits, mistakes first")
mistakes_first = (guesses == y_test).int().argsort(stable=True)
for ax, i in zip(right.subplots(3, 5).flat, mistakes_first, strict=False):
    ax.imshow(X_test[i].view(8, 8), cmap="gray_r")
    colour = "black" if guesses[i] == y_test[i] else "#d55e00"
    ax.set_title(f"{y_test[i]} read as {guesses[i]}", color=colour, fontsize=10)
    ax.axis("off")
plt.show()

# %% [markdown]
# Yes: one hidden layer reads more than 96% of digits that it has never seen. The four lines in the
# inner loop stay the same for any model, and they are what `tg.Trainer` runs for you.
