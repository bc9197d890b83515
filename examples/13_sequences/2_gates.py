# %% [markdown]
# # Why do gates help a network to remember?
#
# A plain RNN rewrites its whole state at every step. An *LSTM* also has a *cell* c, which it only
# scales and adds to. Three *gates*, each between 0 and 1, say how much of the old cell to keep, how
# much that is new to write, and how much to show.

# %%
import matplotlib.pyplot as plt

import tinygrad_edu as tg
from tinygrad_edu import nn, optim
from tinygrad_edu.nn import functional as F

SEED = 0
STEPS, WIDTH = 40, 16
tg.manual_seed(SEED)


def lstm_by_hand(sequence, U, W, bias_u, bias_w):
    h = c = tg.zeros(WIDTH)
    for x in sequence:
        write, keep, new, show = (x @ U.T + bias_u + h @ W.T + bias_w).chunk(4, -1)
        c = keep.sigmoid() * c + write.sigmoid() * new.tanh()
        h = show.sigmoid() * c.tanh()
    return h


def make_sequences(count):
    """Forty random signs. The label is the first, and a second input marks that step."""
    bits = tg.randint(2, (STEPS, count))
    is_first = (tg.arange(STEPS) == 0)[:, None].expand(STEPS, count)
    return tg.stack([2 * bits - 1, is_first], 2).float(), bits[0]


X_test, y_test = make_sequences(300)
lstm = nn.LSTM(2, WIDTH)
agrees = tg.allclose(lstm(X_test)[0][-1], lstm_by_hand(X_test, *lstm.parameters()), atol=1e-5)
print("nn.LSTM gives the same:", agrees)

# %% [markdown]
# On its way back along the cell, the gradient is multiplied only by the `keep` gate, which books
# call the *forget gate*. We start that gate nearly open, with a bias of 4: sigmoid(4) is 0.98. The
# `write` gate starts nearly shut, so that 40 steps do not flood the cell. Then we measure how much
# each step's input affects the last state, and train.

# %%
with tg.no_grad():
    write_bias, keep_bias, _, _ = lstm.bias_hh_l0.chunk(4)
    write_bias.fill_(-2)
    keep_bias.fill_(4)

influence, losses, accuracy = {}, {}, {}
for name, layer in {"plain RNN": nn.RNN(2, WIDTH), "LSTM": lstm}.items():
    x = X_test.clone().requires_grad_()
    (gradient,) = tg.autograd.grad(layer(x)[0][-1].sum(), x)
    influence[name] = gradient.abs().mean((1, 2))

    output, losses[name] = nn.Linear(WIDTH, 2), []
    parameters = [*layer.parameters(), *output.parameters()]
    adam = optim.Adam(parameters, lr=0.01)
    for _ in range(120):
        x, labels = make_sequences(32)
        adam.zero_grad()
        loss = F.cross_entropy(output(layer(x)[0][-1]), labels)
        loss.backward()
        nn.utils.clip_grad_norm_(parameters, 1.0)
        adam.step()
        losses[name].append(loss.item())
    accuracy[name] = tg.metrics.accuracy(y_test, output(layer(X_test)[0][-1]).argmax(1))
    print(f"{name:9} remembers the sign in {accuracy[name]:.0%} of new sequences")

# %%
fig, (left, right) = plt.subplots(1, 2, figsize=(10, 4), layout="constrained")
for name, colour in {"plain RNN": "#d55e00", "LSTM": "#0072b2"}.items():
    left.semilogy(range(1, STEPS + 1), influence[name], color=colour, label=name)
    right.plot(losses[name], color=colour, label=f"{name}: {accuracy[name]:.0%} right")
left.set(xlabel="time step", ylabel="gradient of the input, before training")
left.set_title("The LSTM's gradient reaches the first step")
right.set(xlabel="training step", ylabel="loss", title="So the LSTM learns to remember it")
left.legend()
right.legend()
plt.show()

# %% [markdown]
# An open gate gives the gradient a path through time on which it hardly shrinks, as a residual
# connection does through depth. The plain RNN gets almost no gradient from the first step, so it
# only guesses. The gate has to be open: try a `keep` bias of 0.
# A *GRU*, which the next lesson uses, is the same idea with two gates.
