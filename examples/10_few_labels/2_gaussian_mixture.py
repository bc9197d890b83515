# %% [markdown]
# # How can a model of the data fill in its blanks?
#
# A *density* says how likely each possible row is. A *Gaussian mixture* builds one from several
# tilted bells, p(row) = Σₖ shareₖ · Normal(row; meanₖ, covarianceₖ). It needs no labels.

# %%
import matplotlib.pyplot as plt

import tinygrad_edu as tg
from tinygrad_edu import optim
from tinygrad_edu.distributions import MultivariateNormal

SEED = 0
tg.manual_seed(SEED)

rows = tg.column_stack([*map(tg.tensor, tg.datasets.polynomial(360, noise=0.15, seed=SEED))])
complete, (known, lost) = rows[:300], rows[300:].T  # 60 rows have lost their second value


def fit_mixture(k):
    """Maximise the likelihood of the complete rows, and return the log of the density."""
    shares = tg.zeros(k, requires_grad=True)
    means = complete[tg.randperm(300)[:k]].requires_grad_()
    roots = (0.5 * tg.eye(2)).repeat(k, 1, 1).requires_grad_()

    def log_density(points):
        covariances = roots @ roots.mT + 1e-3 * tg.eye(2)  # valid, whatever the roots are
        each = MultivariateNormal(means, covariances).log_prob(points[..., None, :])
        return (shares.log_softmax(0) + each).logsumexp(-1)

    adam = optim.Adam([shares, means, roots], lr=0.03)
    for _ in range(250):
        adam.zero_grad()
        (-log_density(complete).mean()).backward()
        adam.step()
    return log_density


# %% [markdown]
# To fill a blank, weigh every value that it might have by the density of the row that it would
# make, and take the weighted mean.


# %%
def all_pairs(firsts, seconds):
    return tg.stack(tg.meshgrid(firsts, seconds, indexing="ij"), -1)


firsts, seconds = tg.linspace(-1.2, 1.2, 80), tg.linspace(-1.5, 4.5, 120)
errors = {"Column mean": (complete[:, 1].mean() - lost).abs().mean().item()}

fig, axes = plt.subplots(1, 2, figsize=(10, 4.2), sharey=True, layout="constrained")
for ax, (name, k) in zip(axes, {"One Gaussian": 1, "A mixture of five": 5}.items(), strict=True):
    log_density = fit_mixture(k)
    with tg.no_grad():
        filled = log_density(all_pairs(known, seconds)).softmax(1) @ seconds
        density = log_density(all_pairs(firsts, seconds)).exp()
    errors[name] = (filled - lost).abs().mean().item()

    ax.contourf(firsts, seconds, density.T.sqrt(), 8, cmap="Greys", alpha=0.5)
    ax.plot(known, lost, "o", color="#0072b2", markersize=4, label="lost values")
    ax.plot(known, filled, "x", color="#d55e00", label="filled in")
    ax.set(xlabel="first value", title=f"{name}: off by {errors[name]:.2f} on average")
axes[0].set_ylabel("second value")
axes[1].legend(title="darker is denser")
for name, error in errors.items():
    print(f"{name:18} mean absolute error {error:.2f}")
plt.show()

# %% [markdown]
# One Gaussian can only fill along a straight line. The mixture lays its bells along the curve, and
# its error is close to the noise in the data. The same density could fill either column, or flag a
# row as unlikely.
