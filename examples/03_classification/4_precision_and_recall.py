# %% [markdown]
# # Is 95% accuracy good?
#
# One patient in twenty is ill, so calling everyone healthy is right 95% of the time. Two other
# numbers show the fault. *Precision*: of those we flag, how many are ill? *Recall*: of the ill,
# how many do we flag? *F1* is their harmonic mean, which is high only if both are.

# %%
import matplotlib.pyplot as plt
import numpy as np

import tinygrad_edu as tg
from tinygrad_edu import metrics, nn, optim

SEED = 0
tg.manual_seed(SEED)

y = (np.arange(6000) < 300).astype(int)
X = np.random.default_rng(SEED).normal(size=(6000, 2)) + 1.2 * y[:, None]  # two blood tests
X_train, X_val, y_train, y_val = tg.datasets.train_test_split(X, y, 0.5, stratify=True, seed=SEED)

model = tg.models.LogisticRegression(2)
sgd = optim.SGD(model.parameters(), lr=1.0, momentum=0.9)
options = dict(batch_size=None, validation_split=0, progress=False)
trainer = tg.Trainer(model, nn.BCEWithLogitsLoss(), sgd, **options)
trainer.fit(X_train, y_train)

# %% [markdown]
# The model gives a probability. Where to put the *threshold* on it is our decision.


# %%
def scores_of(flagged, ill):
    found = np.sum(flagged & ill)
    precision, recall = found / flagged.sum(), found / ill.sum()
    f1 = 2 * precision * recall / (precision + recall)
    return {"accuracy": np.mean(flagged == ill), "precision": precision, "recall": recall, "f1": f1}


chance = trainer.predict_proba(X_val)[:, 1]
thresholds = np.arange(1, 61) / 100
rows = [scores_of(chance > cut, y_val == 1) for cut in thresholds]
scores = {name: np.array([row[name] for row in rows]) for name in rows[0]}
usual, best = thresholds.searchsorted(0.5), scores["f1"].argmax()
for i in [usual, best]:
    print(f"threshold {thresholds[i]:.2f}:", *(f"{k} {v[i]:.2f} " for k, v in scores.items()))
ours = metrics.f1(y_val, (chance > 0.5).astype(int))
print(f"tg.metrics has all four. At 0.50 its f1 is {ours:.2f}.")

# %%
fig, (*tables, ax) = plt.subplots(
    1, 3, figsize=(11, 3.8), width_ratios=[1, 1, 2], layout="constrained"
)
for table, cut in zip(tables, thresholds[[usual, best]], strict=True):
    counts = tg.experiments.ConfusionMatrix.from_predictions(y_val, chance > cut, ["well", "ill"])
    counts.plot(table)
    table.set_title(f"Threshold {cut:.2f}")
for (name, values), colour in zip(scores.items(), ["0.5", "#0072b2", "#d55e00", "k"], strict=True):
    ax.plot(thresholds, values, color=colour, label=name)
ax.axvline(thresholds[best], color="0.4", linestyle=":")
ax.set(xlabel="threshold", ylabel="score", title="The threshold trades recall for precision")
fig.legend(loc="outside right center")
plt.show()

# %% [markdown]
# Not here. At the usual threshold of 0.5 the model is over 95% accurate and misses most of the ill.
# A lower one finds far more of them, at the price of false alarms, and accuracy hardly notices.
# Choose the threshold on validation rows, by what each kind of mistake costs.
