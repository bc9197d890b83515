# %% [markdown]
# # Is there a best learner for all problems?
#
# With three bits there are 8 inputs, and so 2⁸ = 256 ways to label them. That is few enough to try
# *every* problem. A learner sees the labels of five inputs, and is tested on the other three.

# %%
from functools import cache
from itertools import product

import matplotlib.pyplot as plt
import numpy as np

import tinygrad_edu as tg
from tinygrad_edu import nn, optim

SEED = 0
tg.manual_seed(SEED)

inputs = np.random.default_rng(SEED).permutation(list(product([-1.0, 1.0], repeat=3)))
targets = np.array(list(product([0, 1], repeat=8)))


@cache  # many targets agree on the five training inputs
def network(labels):
    model = tg.models.MLP(3, [16], 1)
    adam = optim.Adam(model.parameters(), lr=0.05)
    options = dict(batch_size=None, max_epochs=60, validation_split=0, progress=False)
    trainer = tg.Trainer(model, nn.BCEWithLogitsLoss(), adam, **options)
    trainer.fit(inputs[:5], labels)
    return trainer.predict(inputs[5:])


LEARNERS = {
    "a network": network,
    "its opposite": lambda labels: 1 - network(labels),
    "always 0": lambda labels: np.zeros(3),
}

# %% [markdown]
# We average over all the targets, and then over the simple ones: those that ignore at least two of
# the three bits.

# %%
rules = [[0] * 8, [1] * 8, *(inputs.T > 0).tolist(), *(inputs.T < 0).tolist()]
simple = np.array([target in rules for target in targets.tolist()])

on_all, on_simple = {}, {}
for name, learn in LEARNERS.items():
    accuracy = np.array([np.mean(learn(tuple(target[:5])) == target[5:]) for target in targets])
    on_all[name], on_simple[name] = accuracy.mean(), accuracy[simple].mean()
    print(f"{name:12} all targets {on_all[name]:.1%}, simple ones {on_simple[name]:.1%}")

# %%
fig, (left, right) = plt.subplots(1, 2, figsize=(9, 4), sharey=True, layout="constrained")
for ax, scores in [(left, on_all), (right, on_simple)]:
    ax.bar_label(ax.bar(list(scores), list(scores.values()), color="#0072b2"), fmt="{:.0%}")
    ax.set(xlabel="learner", ylim=(0, 1.1))
left.set(ylabel="accuracy on unseen inputs", title="Over all 256 targets, every learner ties")
right.set_title(f"Over the {simple.sum()} simple targets, they do not")
plt.show()

# %% [markdown]
# No: there is *no free lunch*. Whatever five labels a learner sees, all eight ways to label the
# rest occur equally often, so it scores exactly 50%. Learning works only because real problems are
# not all equally likely, and a good learner leans towards the kind that we meet.
