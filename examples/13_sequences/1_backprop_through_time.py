# %% [markdown]
# # How does the gradient go back through time?
#
# A *recurrent network* (RNN) reads a sequence one step at a time. It keeps a *state* h, and uses
# the same weights at every step: hₜ = tanh(U·xₜ + W·hₜ₋₁). Written out step by step, it is a deep
# network whose layers share their weights. *Backprop through time* is plain backprop through that.

# %%
import matplotlib.pyplot as plt

import tinygrad_edu as tg
from tinygrad_edu import nn

SEED = 0
STEPS, WIDTH = 40, 64
tg.manual_seed(SEED)

x = 0.1 * tg.randn(STEPS, 1, dtype=tg.float64)
U = tg.randn(WIDTH, 1, dtype=tg.float64)


def forward(W):
    states = [tg.zeros(WIDTH, dtype=tg.float64)]
    for x_t in x:
        states.append(tg.tanh(U @ x_t + W @ states[-1]))
    return states


# %% [markdown]
# Let the loss be the sum of the last state. At each step back, the gradient passes through the tanh
# and then through W. Every step used W, so every step adds a contribution to W's gradient.


# %%
def backward(W, states):
    grad_h, grad_W, sizes = tg.ones_like(states[-1]), tg.zeros_like(W), []
    for t in range(STEPS, 0, -1):
        sizes.append(grad_h.norm().item())
        grad_sum = grad_h * (1 - states[t] ** 2)  # the slope of tanh
        grad_W += tg.outer(grad_sum, states[t - 1])
        grad_h = W.T @ grad_sum
    return grad_W, sizes[::-1]


# An orthogonal matrix turns a vector and keeps its length, so `scale` is how much W stretches.
orthogonal = tg.linalg.qr(tg.randn(WIDTH, WIDTH, dtype=tg.float64)).Q
sizes = {}
for scale in (0.7, 1.1, 4):
    W = scale * orthogonal
    grad_W, sizes[scale] = backward(W, forward(W))
    print(
        f"scale {scale:<3}: h₁ gets {sizes[scale][0] / sizes[scale][-1]:.2g} times h₄₀'s gradient"
    )

# %% [markdown]
# `nn.RNN` and `backward` do the same.

# %%
rnn = nn.RNN(1, WIDTH, bias=False).double()
rnn.load_state_dict({"weight_ih_l0": U, "weight_hh_l0": W})
_, last = rnn(x)
last.sum().backward()
print("nn.RNN gives the same gradient:", tg.allclose(rnn.weight_hh_l0.grad, grad_W, rtol=1e-3))

# %%
fig, ax = plt.subplots(figsize=(7, 4.2), layout="constrained")
for (scale, curve), colour in zip(sizes.items(), ["#009e73", "#0072b2", "#d55e00"], strict=True):
    ax.semilogy(range(1, STEPS + 1), curve, ".-", color=colour, label=f"W stretches by {scale}")
ax.set(xlabel="time step t (the loss is at step 40)", ylabel="size of the gradient of hₜ")
ax.set_title("Going back in time, the gradient vanishes or explodes")
ax.legend()
plt.show()

# %% [markdown]
# One step at a time, multiplied each time by the same matrix. If that shrinks the gradient, the
# early steps get almost none, and the network cannot learn to use them. If it stretches the
# gradient, one update can ruin the weights. Clipping the gradient cures the explosion. The next
# lesson cures the vanishing.
