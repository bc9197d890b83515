# %% [markdown]
# # Is an estimate right on average?
#
# An estimate depends on the sample that happened to be drawn. Its **bias** is how far its average
# over many samples lies from the truth. We draw 4,000 samples of five numbers from one Gaussian.

# %%
import matplotlib.pyplot as plt

import tinygrad_edu as tg
from tinygrad_edu import optim
from tinygrad_edu.nn import functional as F

SEED = 0
SAMPLES, N, MEAN, VARIANCE = 4000, 5, 3.0, 4.0

tg.manual_seed(SEED)
x = MEAN + VARIANCE**0.5 * tg.randn(SAMPLES, N)

# %% [markdown]
# We fit a Gaussian to each sample by maximum likelihood, all at once.

# %%
mean = tg.zeros(SAMPLES, 1, requires_grad=True)
log_variance = tg.zeros(SAMPLES, 1, requires_grad=True)
adam = optim.Adam([mean, log_variance], lr=0.1, betas=(0.9, 0.9))
schedule = optim.lr_scheduler.CosineAnnealingLR(adam, 300)
for _ in range(300):
    adam.zero_grad()
    F.gaussian_nll_loss(mean.expand_as(x), x, log_variance.exp()).backward()
    adam.step()
    schedule.step()

# %% [markdown]
# The descent ends at the sample's mean, and at Σ(x − mean)² / n. Beside each we put a rival.

# %%
means = {"Σx / n (fitted)": mean.detach(), "Σx / (n + 2)": x.sum(1) / (N + 2)}
variances = {
    "Σ(x − mean)² / (n − 1)": x.var(1),
    "Σ(x − mean)² / n (fitted)": log_variance.detach().exp(),
}

bias = {}
figure, axes = plt.subplots(1, 2, figsize=(11, 4), layout="constrained")
panels = [("mean", MEAN, means, (-1, 7)), ("variance", VARIANCE, variances, (0, 12))]
for ax, (quantity, truth, estimates, span) in zip(axes, panels, strict=True):
    for (name, values), colour in zip(estimates.items(), ["#0072b2", "#d55e00"], strict=True):
        average = values.mean().item()
        bias[name] = average - truth
        print(f"{name}: {average:.2f} on average, where the {quantity} is {truth}")
        ax.hist(values.flatten().numpy(), 48, range=span, color=colour, alpha=0.35)
        ax.axvline(average, color=colour, linewidth=3, label=f"{name}: average {average:.2f}")
    ax.axvline(truth, color="black", linestyle="--", label="the truth")
    ax.set(xlabel=f"estimate of the {quantity}", ylabel="samples")
    ax.margins(y=0.35)
    ax.legend(framealpha=1)
figure.suptitle("Unbiased estimates (blue) average to the truth, and biased ones (orange) miss it")
plt.show()

# %% [markdown]
# The sample mean is unbiased. Dividing by n + 2 pulls it towards 0, which makes it biased but also
# steadier: regularisation makes the same trade. The fitted variance is too small by a factor of
# (n − 1) / n, because it measures the spread around a mean that was fitted to the same five
# numbers. A training error is too small for the same reason. Dividing by n − 1 removes the bias.
