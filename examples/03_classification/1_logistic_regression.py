# %% [markdown]
# # Can a straight line tell two species of iris apart?
#
# Logistic regression computes a score z = w·x + b, as linear regression does, and reads
# sigmoid(z) = 1 / (1 + e⁻ᶻ) as the probability of class 1. The *decision boundary* is the line
# where z = 0, and both classes are equally likely.

# %%
import matplotlib.pyplot as plt

import tinygrad_edu as tg
from tinygrad_edu import nn, optim

SEED = 0
tg.manual_seed(SEED)

X, species = tg.datasets.iris()
petals, y = X[species > 0, 2:], species[species > 0] - 1  # 0 is versicolor, and 1 is virginica
X_train, X_test, y_train, y_test = tg.datasets.train_test_split(
    petals, y, 0.3, stratify=True, seed=SEED
)
X_train, X_test, petals = tg.datasets.standardize(X_train, X_test, petals)

# %% [markdown]
# The loss is −log of the probability given to the true class. It is called *cross-entropy*.


# %%
def cross_entropy(z, y):
    p = 1 / (1 + tg.exp(-z))
    return -tg.log(tg.where(y == 1, p, 1 - p)).mean()


model = tg.models.LogisticRegression(2)
z, targets = model(tg.tensor(X_train))[:, 0], tg.tensor(y_train).float()
by_hand, ours = cross_entropy(z, targets), nn.BCEWithLogitsLoss()(z, targets)
print(f"before training the loss is {by_hand:.4f}, and BCEWithLogitsLoss gives {ours:.4f}")

# %% [markdown]
# `BCEWithLogitsLoss` applies the sigmoid itself, so the model ends at z, which is called a *logit*.

# %%
sgd = optim.SGD(model.parameters(), lr=0.5)
trainer = tg.Trainer(model, nn.BCEWithLogitsLoss(), sgd, validation_split=0, progress=False)
trainer.fit(X_train, y_train)

accuracy = tg.metrics.accuracy(y_test, trainer.predict(X_test))
print(f"accuracy on {len(y_test)} flowers that it has not seen: {accuracy:.0%}")

# %%
fig, ax = plt.subplots(figsize=(7, 4.5), layout="constrained")
features = ["petal length (standardised)", "petal width (standardised)"]
names = dict(class_names=["versicolor", "virginica"], feature_names=features)
boundary = tg.experiments.decision_boundary(trainer, petals, y, probabilities=True, ax=ax, **names)
ax.set_title(f"A straight boundary gets {accuracy:.0%} of new flowers right")
plt.show()

# %% [markdown]
# Nearly. The species overlap a little, so no line gets every flower right. The model knows it:
# its probabilities are near 0 or 1 far from the boundary, and in between where the flowers mix.
