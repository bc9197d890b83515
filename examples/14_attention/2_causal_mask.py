# %% [markdown]
# # Why must a language model not look ahead?
#
# A language model is trained to predict the next token at every position of a text at once. But
# with self-attention, a position can simply look at the next token. The *causal mask* forbids that.
# It sets the score of every later position to −∞, which softmax turns into a weight of 0.

# %%
import math

import matplotlib.pyplot as plt

import tinygrad_edu as tg
from tinygrad_edu import nn, optim
from tinygrad_edu.nn import functional as F

SEED = 0
TOKENS, LENGTH, WIDTH = 10, 8, 32
tg.manual_seed(SEED)


def attention(Q, K, V, causal):
    scores = Q @ K.mT / WIDTH**0.5
    if causal:
        is_later = tg.ones(scores.shape[-2:], dtype=tg.bool).triu(1)
        scores = scores.masked_fill(is_later, -math.inf)
    weights = scores.softmax(-1)
    return weights @ V, weights


Q, K, V = tg.randn(3, LENGTH, WIDTH)
ours = F.scaled_dot_product_attention(Q, K, V, is_causal=True)
agrees = tg.allclose(ours, attention(Q, K, V, causal=True)[0], atol=1e-5)
print("is_causal=True gives the same:", agrees)

# %% [markdown]
# In our texts each digit is 1 or 2 more than the one before, by the toss of a coin, and 0 follows
# 9. Nobody can predict a coin, so no honest model can have a loss below log 2. Attention knows
# nothing of order, so each position also gets a learned vector of its own.


# %%
def make_texts(count):
    return (tg.randint(TOKENS, (count, 1)) + tg.randint(1, 3, (count, LENGTH)).cumsum(1)) % TOKENS


class Model(nn.Module):
    def __init__(self, causal):
        super().__init__()
        self.causal = causal
        self.token, self.position = nn.Embedding(TOKENS, WIDTH), nn.Embedding(LENGTH, WIDTH)
        self.to_qkv, self.output = nn.Linear(WIDTH, 3 * WIDTH), nn.Linear(WIDTH, TOKENS)

    def forward(self, text):
        x = self.token(text) + self.position(tg.arange(text.shape[1]))
        found, weights = attention(*self.to_qkv(x).chunk(3, -1), self.causal)
        return self.output(x + found), weights


# %% [markdown]
# After training we score each model twice: on whole texts, as in training, and as it would be used
# for writing, when the later tokens do not exist yet.

# %%
test = make_texts(500)
on_whole_texts, when_writing, looks_at = {}, {}, {}
for name, causal in {"No mask": False, "Causal mask": True}.items():
    model = Model(causal)
    adam = optim.Adam(model.parameters(), lr=0.01)
    for _ in range(200):
        texts = make_texts(32)
        scores, _ = model(texts)
        adam.zero_grad()
        F.cross_entropy(scores[:, :-1].mT, texts[:, 1:]).backward()
        adam.step()

    with tg.no_grad():
        scores, weights = model(test)
        one_by_one = tg.stack([model(test[:, :end])[0][:, -1] for end in range(1, LENGTH)], 2)
    on_whole_texts[name] = F.cross_entropy(scores[:, :-1].mT, test[:, 1:]).item()
    when_writing[name] = F.cross_entropy(one_by_one, test[:, 1:]).item()
    looks_at[name] = weights.mean(0)
    print(f"{name:11} loss {on_whole_texts[name]:.2f}, and when writing {when_writing[name]:.2f}")

# %%
fig, (*maps, ax) = plt.subplots(1, 3, figsize=(12, 3.8), layout="constrained")
for each, (name, weights) in zip(maps, looks_at.items(), strict=True):
    colours = each.imshow(weights, cmap="Blues", vmin=0, vmax=1)
    each.set(xlabel="looks at position", ylabel="position", title=name)
fig.colorbar(colours, label="mean attention weight")
ax.bar([-0.2, 0.8], list(on_whole_texts.values()), 0.4, color="0.6", label="on whole texts")
ax.bar([0.2, 1.2], list(when_writing.values()), 0.4, color="#d55e00", label="when writing")
ax.axhline(math.log(2), color="black", linestyle=":", label="the least honest loss")
ax.set_xticks([0, 1], list(looks_at))
ax.set(ylabel="loss", title="Copying is no use for writing")
ax.margins(y=0.55)
for bars in ax.containers:
    ax.bar_label(bars, fmt="%.2f")
ax.legend()
plt.show()

# %% [markdown]
# Because it would learn to copy the answer. The model with no mask looks one position ahead, and
# its loss falls below the honest limit. When it has to write, there is nothing to copy, so it
# fails. With the mask, training and writing are the same task, and the two losses are equal.
