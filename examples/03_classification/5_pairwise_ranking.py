# %% [markdown]
# # What if the classes have an order?
#
# Products have one to five stars. Five stars beat four, but by no known amount, so stars are
# neither quantities nor unrelated classes. *Pairwise ranking* learns one score for each product
# from nothing but the order: sigmoid(scoreᵢ − scoreⱼ) is the probability that i beats j.

# %%
import matplotlib.pyplot as plt
import numpy as np

import tinygrad_edu as tg
from tinygrad_edu import nn, optim

SEED = 0
tg.manual_seed(SEED)
rng = np.random.default_rng(SEED)

X = rng.normal(size=(1060, 15))
quality = X @ rng.normal(size=15) + rng.normal(0, 0.3, 1060)  # hidden: we see only the stars
stars = 1 + np.digitize(quality, np.quantile(quality, [0.2, 0.4, 0.6, 0.8]))
X_train, X_test, stars_train, stars_test = X[:60], X[60:], stars[:60], stars[60:]


def train(model, loss, X, y):
    adam = optim.Adam(model.parameters(), lr=0.1)
    options = dict(batch_size=None, validation_split=0, l2=1e-3, progress=False)
    trainer = tg.Trainer(model, loss, adam, **options)
    trainer.fit(X, y)
    return trainer


# %% [markdown]
# A linear score has scoreᵢ − scoreⱼ = w·(xᵢ − xⱼ), so ranking is logistic regression on the
# differences of pairs. Its rival is softmax regression, which scores by the stars that it expects.

# %%
i, j = np.nonzero(stars_train[:, None] != stars_train)
ranker = nn.Linear(15, 1, bias=False)
train(ranker, nn.BCEWithLogitsLoss(), X_train[i] - X_train[j], stars_train[i] > stars_train[j])
softmax = train(tg.models.LogisticRegression(15, 5), nn.CrossEntropyLoss(), X_train, stars_train)

scores = {
    "Five unrelated classes": softmax.predict_proba(X_test) @ softmax.classes,
    "Pairwise ranking": X_test @ ranker.weight.detach().numpy()[0],
}
better, worse = np.nonzero(stars_test[:, None] > stars_test)
swapped = {name: np.mean(score[better] <= score[worse]) for name, score in scores.items()}
for name, share in swapped.items():
    print(f"{name:22} puts {share:.1%} of the test pairs in the wrong order")

# %%
fig, axes = plt.subplots(1, 2, figsize=(10, 4), layout="constrained")
for ax, (name, score) in zip(axes, scores.items(), strict=True):
    ax.plot(stars_test + rng.uniform(-0.25, 0.25, 1000), score, ".", color="#0072b2", alpha=0.4)
    ax.set(xlabel="true stars (spread sideways to show the points)", ylabel="predicted score")
    ax.set_title(f"{name}: {swapped[name]:.1%} of pairs swapped")
plt.show()

# %% [markdown]
# The ranker swaps far fewer pairs. Softmax must learn five sets of weights from a dozen products
# each, while the ranker knows that one direction runs through all the classes and learns only that.
