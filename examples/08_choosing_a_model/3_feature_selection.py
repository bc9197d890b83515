# %% [markdown]
# # Which features should the model use?
#
# There are too many subsets to try them all, so we search greedily. **Forward** selection starts
# with none and adds the feature that helps most. **Backward** selection starts with all and drops
# the one that is missed least.
#
# We predict a shop's profit. It is income minus costs, and those two rise and fall together.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from sklearn.model_selection import cross_val_score

from tinygrad_edu.sklearn import Regressor

SEED = 0

rng = np.random.default_rng(SEED)
size, profit, *noise = rng.normal(size=(7, 1200))
shops = pd.DataFrame(
    {
        "income": 50 + 10 * size + profit / 2,
        "costs": 50 + 10 * size - profit / 2,
        "reviews": profit + noise[0],
        "queue": profit + 1.5 * noise[1],
        "age": noise[2],
        "floor": noise[3],
    }
)
y = profit + 0.2 * noise[4]
X, X_test, y, y_test = shops[:200], shops[200:], y[:200], y[200:]
model = Regressor(hidden=(), random_state=SEED)

# %% [markdown]
# Each search keeps two features, and judges its candidates by cross-validation.


# %%
def best_of(candidates):
    return max(candidates, key=lambda columns: cross_val_score(model, X[columns], y, cv=3).mean())


forward = []
while len(forward) < 2:
    forward = best_of([[*forward, new] for new in X if new not in forward])

backward = list(X)
while len(backward) > 2:
    backward = best_of([[kept for kept in backward if kept != dropped] for dropped in backward])

chosen = {"forward": forward, "backward": backward}


def test_score(columns):
    return model.fit(X[columns], y).score(X_test[columns], y_test)


alone = {column: test_score([column]) for column in X}
together = {direction: test_score(columns) for direction, columns in chosen.items()}
for direction, columns in chosen.items():
    print(f"{direction} keeps {columns}, with a test R² of {together[direction]:.2f}")

# %%
figure, (left, right) = plt.subplots(1, 2, figsize=(11, 4), sharey=True, layout="constrained")
left.bar_label(left.bar(list(alone), list(alone.values()), color="0.6"), fmt="%.2f")
left.set(xlabel="one feature alone", ylabel="test R²", ylim=(-0.12, 1.08))
names = [f"{direction}:\n{' and '.join(columns)}" for direction, columns in chosen.items()]
right.bar_label(right.bar(names, list(together.values()), 0.5, color="#d55e00"), fmt="%.2f")
right.set(xlabel="the pair that each search keeps")
figure.suptitle("Forward selection misses two features that only help together")
plt.show()

# %% [markdown]
# Income alone says next to nothing about profit, and nor do costs, so the forward search never
# takes either. The backward search starts with both, and sees that it cannot spare them. It costs
# more, since it trains large models first. Both are greedy: neither is sure to find the best set.
# scikit-learn has both, as `SequentialFeatureSelector`.
