# %% [markdown]
# # How can a network look something up?
#
# A dictionary compares a *query* with its *keys*, and returns the *value* of the key that matches.
# *Attention* is a soft version of that, which has a gradient. It scores every key by its dot
# product with the query, turns the scores into weights with softmax, and returns the weighted mean
# of the values.

# %%
import matplotlib.pyplot as plt

import tinygrad_edu as tg
from tinygrad_edu import nn, optim
from tinygrad_edu.nn import functional as F

SEED = 0
WIDTH = 16
tg.manual_seed(SEED)


def attention(Q, K, V):
    scores = Q @ K.mT / WIDTH**0.5  # without the root, wider vectors would give larger scores
    weights = scores.softmax(-1)  # a row for each query, which sums to 1
    return weights @ V, weights


# %% [markdown]
# Our task is a price list in English, with questions in German. The prices are new every time, so
# they cannot be learned by heart. The network learns a key for each English word and a query for
# each German one. Nobody tells it which words belong together: the loss sees only the prices.

# %%
ENGLISH = ["apple", "bread", "cheese", "egg", "fish", "milk"]
GERMAN = ["Brot", "Milch", "Apfel", "Fisch", "Käse", "Ei"]
asked_for = tg.tensor([1, 5, 0, 4, 2, 3])  # used only to work out the right answers

Q = nn.Parameter(0.5 * tg.randn(6, WIDTH))
K = nn.Parameter(0.5 * tg.randn(6, WIDTH))
weights_before = attention(Q, K, tg.zeros(6, 1))[1].detach()

adam = optim.Adam([Q, K], lr=0.05)
for _ in range(100):
    prices = tg.randn(32, 6, 1)  # 32 price lists, as differences from the usual price
    answers, weights = attention(Q, K, prices)
    adam.zero_grad()
    F.mse_loss(answers, prices[:, asked_for]).backward()
    adam.step()

V = tg.tensor([[0.5], [2.0], [6.0], [0.3], [9.0], [1.2]])
answers, weights = attention(Q.detach(), K.detach(), V)
for question, answer, row in zip(GERMAN, answers, asked_for, strict=True):
    print(
        f"{question:5} costs {answer.item():.1f}, and the list says {ENGLISH[row]}: {V[row, 0]:.1f}"
    )

ours = F.scaled_dot_product_attention(Q, K, V)
print("scaled_dot_product_attention gives the same:", tg.allclose(ours, answers, atol=1e-5))

# %%
fig, axes = plt.subplots(1, 2, figsize=(10, 4), layout="constrained")
for ax, table, title in zip(axes, [weights_before, weights], ["Before", "After"], strict=True):
    colours = ax.imshow(table, cmap="Blues", vmin=0, vmax=1)
    ax.set_xticks(range(6), ENGLISH)
    ax.set_yticks(range(6), GERMAN)
    ax.set(xlabel="key", ylabel="query", title=f"{title} training")
fig.colorbar(colours, label="attention weight")
plt.show()

# %% [markdown]
# By learning queries that point the same way as the right keys. At first every query takes about
# the mean of all the prices. After training, each puts nearly all its weight on one. In
# *self-attention*, three linear layers make a query, a key and a value from every word of one text,
# so each word can look up any other in a single step, however far away it is.
