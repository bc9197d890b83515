# %% [markdown]
# # Why does dropout work?
#
# Each dropout mask picks a thinner network out of the whole one, so training with dropout trains a
# vast family of networks that share their weights. Here we ask members of that family to vote.

# %%
import matplotlib.pyplot as plt
import numpy as np

import tinygrad_edu as tg
from tinygrad_edu import nn, optim

SEED = 0
WIDTH, DROPOUT, MEMBERS = 64, 0.7, 100

tg.manual_seed(SEED)
pixels, labels = tg.datasets.digits()
X, X_test, y, y_test = tg.datasets.train_test_split(pixels / 16, labels, 0.7, seed=SEED)
hidden, output = nn.Sequential(nn.Linear(64, WIDTH), nn.ReLU()), nn.Linear(WIDTH, 10)
model = nn.Sequential(hidden, nn.Dropout(DROPOUT), output)
adam = optim.Adam(model.parameters(), lr=0.01)
options = {"max_epochs": 40, "validation_split": 0, "seed": SEED, "progress": False}
trainer = tg.Trainer(model, nn.CrossEntropyLoss(), adam, **options)
trainer.fit(X, y)

# %% [markdown]
# One member is one mask, used for every test digit. The ensemble averages its members'
# probabilities. In eval mode dropout does nothing, and the whole network answers in a single pass.

# %%
with tg.no_grad():
    units = hidden(tg.tensor(X_test))
    masks = nn.functional.dropout(tg.ones(MEMBERS, WIDTH), DROPOUT)
    chances = tg.stack([output(units * mask).softmax(1) for mask in masks])

votes = chances.cumsum(0).argmax(2)  # the verdict of the first 1, 2, 3, … members
member_errors = [tg.metrics.error_rate(y_test, each.argmax(1)) for each in chances]
ensemble_errors = [tg.metrics.error_rate(y_test, vote) for vote in votes]
whole_error = tg.metrics.error_rate(y_test, trainer.predict(X_test))
agreement = tg.metrics.accuracy(votes[-1], trainer.predict(X_test))
print(f"one member, on average: {np.mean(member_errors):.1%} wrong")
print(f"{MEMBERS} members together: {ensemble_errors[-1]:.1%} wrong")
print(f"the whole network: {whole_error:.1%} wrong. It agrees with the vote on {agreement:.1%}.")

# %%
count = np.arange(1, MEMBERS + 1)
figure, ax = plt.subplots(figsize=(7.5, 4.5), layout="constrained")
ax.plot(count, member_errors, ".", color="0.6", label="member n alone")
ax.plot(count, ensemble_errors, color="#d55e00", linewidth=2, label="the first n members together")
ax.axhline(whole_error, color="black", linestyle="--", label="the whole network, in eval mode")
ax.set(xlabel="n", ylabel="test error rate", ylim=(0, 1.3 * max(member_errors)))
ax.set_title("One pass in eval mode does as well as an ensemble of thinned networks")
ax.legend()
plt.show()

# %% [markdown]
# Each member makes many mistakes, but they are different mistakes, so a vote cancels most of them.
# The whole network gives nearly the same answers as the vote, for the cost of one member. That is
# why you call `model.eval()` before you predict.
