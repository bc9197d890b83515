# %% [markdown]
# # What if there are more than two classes?
#
# Give each class a linear score of its own. *Softmax* turns the scores into probabilities,
# pₖ = exp(zₖ) / Σ exp(z), and the cross-entropy loss is −log p of the true class.

# %%
import matplotlib.pyplot as plt
import numpy as np

import tinygrad_edu as tg
from tinygrad_edu import nn, optim

SEED = 0
COLOURS = ["#0072b2", "#d55e00", "#009e73"]
tg.manual_seed(SEED)

X, y = tg.datasets.iris()
petals = X[:, 2:]
X_train, X_test, y_train, y_test = tg.datasets.train_test_split(
    petals, y, 0.3, stratify=True, seed=SEED
)
walk = np.linspace([1, 0.1], [7, 2.5], 200)  # from the smallest petals to the largest


# %%
def softmax(z):
    return tg.exp(z) / tg.exp(z).sum(1, keepdim=True)


def cross_entropy(z, labels):
    return -tg.log(softmax(z)[tg.arange(len(z)), labels]).mean()


model = tg.models.LogisticRegression(2, n_classes=3)
z, labels = model(tg.tensor(X_train)), tg.tensor(y_train)
by_hand, ours = cross_entropy(z, labels), nn.CrossEntropyLoss()(z, labels)
print(f"before training the loss is {by_hand:.4f}, and CrossEntropyLoss gives {ours:.4f}")

# %%
sgd = optim.SGD(model.parameters(), lr=0.05, momentum=0.9)
trainer = tg.Trainer(model, nn.CrossEntropyLoss(), sgd, validation_split=0, progress=False)
trainer.fit(X_train, y_train)

accuracy = tg.metrics.accuracy(y_test, trainer.predict(X_test))
chances = softmax(model(tg.tensor(walk).float())).detach().numpy()
print(f"accuracy on {len(y_test)} flowers that it has not seen: {accuracy:.0%}")

# %%
fig, (left, right) = plt.subplots(1, 2, figsize=(10, 4), layout="constrained")
tg.experiments.decision_boundary(trainer, petals, y, class_names=tg.datasets.IRIS_SPECIES, ax=left)
for chance, colour in zip(chances.T, COLOURS, strict=True):
    right.plot(walk[:, 0], chance, color=colour)
left.plot(*walk.T, "k:")
left.set(xlabel="petal length (cm)", ylabel="petal width (cm)")
left.set_title(f"The highest score wins: {accuracy:.0%} right on new flowers")
right.set(xlabel="petal length along the dotted line (cm)", ylabel="probability")
right.set_title("The three probabilities always sum to 1")
plt.show()

# %% [markdown]
# Each class gets a region with straight edges, since two linear scores tie along a line. With two
# classes only the difference of the scores matters, and that is logistic regression again.
