# %% [markdown]
# # Should we minimise the training error, or something else?
#
# The **empirical risk** is the mean loss on the training rows. The **structural risk** adds a price
# for complexity, here λ · Σw². We minimise each with a polynomial of degree 9 on 12 points.

# %%
import matplotlib.pyplot as plt
import numpy as np

import tinygrad_edu as tg

SEED = 0

X, y = tg.datasets.polynomial(12, noise=0.3, seed=SEED)
test_data = tg.datasets.polynomial(2000, noise=0.3, seed=SEED + 1000)


def powers(X):
    return tg.tensor(X, dtype=tg.float64) ** tg.arange(10)


def fit(X, y, strength):
    """The gradient of mean((Aw − y)²) + λ · Σw² is 0 where (AᵀA + nλI) w = Aᵀy."""
    A, targets = powers(X), tg.tensor(y, dtype=tg.float64)
    price = len(A) * strength * tg.eye(10, dtype=tg.float64)
    price[0, 0] = 0  # the bias goes free
    weights = tg.linalg.solve(A.T @ A + price, A.T @ targets)
    return lambda X: powers(X) @ weights


# %% [markdown]
# λ = 0 is empirical risk minimisation. We try a range of others, and draw three of the fits. The
# test set is here to show the curve. To choose λ for real, use validation rows.

# %%
figure, (left, right) = plt.subplots(1, 2, figsize=(12, 4.4), layout="constrained")
strengths = [0, *(10.0**power for power in range(-7, 3))]
curve = tg.experiments.error_curve(fit, X, y, "λ", strengths, test_data=test_data, ax=right)
right.set(yscale="log", title="the λ curve")

line = np.linspace(-1, 1, 400)[:, None]
styles = [(0, "#cc79a7", "-"), (curve.best, "black", "-"), (100, "#009e73", "--")]
for strength, colour, dashes in styles:
    at = strengths.index(strength)
    train, test = curve.train_error[at], curve.test_error[at]
    print(f"λ = {strength:g}: training error {train:.3f}, test error {test:.3f}")
    left.plot(line, fit(X, y, strength)(line), dashes, color=colour, label=f"λ = {strength:g}")
left.plot(X, y, "o", color="#0072b2", label="training")
left.set(xlabel="x", ylabel="y", ylim=(-1, 4.5), title="three fits of degree 9")
left.legend()
figure.suptitle("A price on large weights makes the training error worse and the test error better")
plt.show()

# %% [markdown]
# With λ = 0 the fit has the least training error there can be, and swings wildly between the
# points. Those swings need huge weights, so even a small λ rules them out. A very large λ leaves
# only a flat line. λ is a dial for capacity, and the best setting lies between the two ends.
