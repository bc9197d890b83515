# %% [markdown]
# # Why *squared* error?
#
# Forget costs, and tell a story: y is a line plus Gaussian noise of spread σ. *Maximum likelihood*
# picks the line and the σ under which the data that we saw is most probable.

# %%
import math

import matplotlib.pyplot as plt

import tinygrad_edu as tg
from tinygrad_edu import optim
from tinygrad_edu.distributions import Normal

SEED = 0
tg.manual_seed(SEED)

x, y = map(tg.tensor, tg.datasets.polynomial(60, noise=0.5, seed=SEED, coefficients=(1, 2)))
X = tg.column_stack([x, tg.ones(60)])

# %% [markdown]
# Under that story, −log p(y) = (y − ŷ)²/2σ² + log σ + ½·log 2π, where ŷ is the line's prediction.
# The rows are independent, so their log-probabilities add up. We learn log σ, to keep σ positive.


# %%
def log_probability(y, prediction, sigma):
    return -((y - prediction) ** 2) / (2 * sigma**2) - sigma.log() - math.log(2 * math.pi) / 2


w = tg.randn(2, requires_grad=True)
log_sigma = tg.zeros((), requires_grad=True)
adam = optim.Adam([w, log_sigma], lr=0.1)
for _ in range(400):
    adam.zero_grad()
    loss = -log_probability(y, X @ w, log_sigma.exp()).mean()
    loss.backward()
    adam.step()
likeliest, sigma = w.detach(), log_sigma.exp().item()
ours = -Normal(X @ likeliest, sigma).log_prob(y).mean()
print(f"the loss is {loss:.4f}, and `Normal.log_prob` gives {ours:.4f}")

least_squares = tg.linalg.solve(X.T @ X, X.T @ y)
typical_error = ((X @ least_squares - y) ** 2).mean().sqrt().item()
print(f"maximum likelihood: {likeliest}, σ = {sigma:.4f}")
print(f"least squares:      {least_squares}, root mean squared error = {typical_error:.4f}")

# %%
ends = tg.tensor([[-1.0, 1.0], [1.0, 1.0]])
line = ends @ likeliest

fig, ax = plt.subplots(figsize=(7, 4.5), layout="constrained")
ax.fill_between([-1, 1], line - 2 * sigma, line + 2 * sigma, color="0.9", label="± 2σ")
ax.plot(x, y, ".", color="0.3")
ax.plot([-1, 1], line, color="#56b4e9", linewidth=5, label="maximum likelihood")
ax.plot([-1, 1], ends @ least_squares, "k--", label="least squares")
ax.set(xlabel="x", ylabel="y", title="The likeliest line is the least-squares line")
ax.legend()
plt.show()

# %% [markdown]
# The lines are the same, because the squared error is the only part of −log p(y) that depends on
# the line. So choosing squared error means assuming Gaussian noise. The likeliest σ is the root
# mean squared error, which also tells us how far to trust a prediction.
