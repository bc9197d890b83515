# %% [markdown]
# # Can a tiny GPT learn to write a story that makes sense?
#
# A *GPT* predicts the next word, and writes by drawing one word after another from its predictions.
# Our stories all have one plot. To end one rightly, the model must remember who lost what.

# %%
import re

import matplotlib.pyplot as plt
import numpy as np

import tinygrad_edu as tg
from tinygrad_edu import nn, optim
from tinygrad_edu.nn import functional as F

SEED = 0
WIDTH, HEADS, LENGTH, STEPS = 32, 4, 18, 400
tg.manual_seed(SEED)
rng = np.random.default_rng(SEED)

NAMES = ["Ada", "Bo", "Chen", "Dara", "Emil", "Femi"]
ANIMALS = ["dog", "cat", "crow", "fox", "goat", "horse"]
COLOURS = ["red", "blue", "green", "black"]
THINGS = ["hat", "key", "book", "ball", "coat", "cup"]
TIMES = ["", "today", "last week", "a year ago"]  # so that a word's position varies


def make_story():
    owner, animal, colour, thing = map(rng.choice, [NAMES, ANIMALS, COLOURS, THINGS])
    plot = f"{owner} lost a {colour} {thing} and a {animal} took the {colour} {thing} to {owner}"
    return f"{rng.choice(TIMES)} {plot}".strip()


stories = [make_story() for _ in range(500)]
WORDS = [".", *sorted({word for story in stories for word in story.split()})]
data = tg.zeros(len(stories), LENGTH + 1, dtype=tg.long)  # full stops stand around each story
for row, story in zip(data, stories, strict=True):
    row[1 : 1 + len(story.split())] = tg.tensor([WORDS.index(word) for word in story.split()])

# %% [markdown]
# A *Transformer block* has two parts, each with a residual connection. In the first, the words
# exchange information by causal self-attention. Several *heads* do that side by side, each with its
# own share of the columns. In the second, a small network works on each word alone. *Layer norm*
# is like batch norm, but it standardises each word's own numbers, so it needs no batch.

# %%
x = tg.linspace(-1, 3, 2 * WIDTH).view(2, WIDTH) ** 2  # two words
by_hand = (x - x.mean(1, keepdim=True)) / (x.var(1, keepdim=True, correction=0) + 1e-5).sqrt()
agrees = tg.allclose(nn.LayerNorm(WIDTH)(x), by_hand, atol=1e-5)
print("nn.LayerNorm gives the same, until it learns a scale and a shift:", agrees)


class Block(nn.Module):
    def __init__(self):
        super().__init__()
        self.norm1, self.norm2 = nn.LayerNorm(WIDTH), nn.LayerNorm(WIDTH)
        self.to_qkv, self.join_heads = nn.Linear(WIDTH, 3 * WIDTH), nn.Linear(WIDTH, WIDTH)
        self.mlp = tg.models.MLP(WIDTH, [2 * WIDTH], WIDTH)

    def forward(self, x):
        qkv = self.to_qkv(self.norm1(x)).unflatten(2, (3, HEADS, -1))
        Q, K, V = qkv.permute(2, 0, 3, 1, 4)  # each is [story, head, word, column]
        found = F.scaled_dot_product_attention(Q, K, V, is_causal=True)
        x = x + self.join_heads(found.transpose(1, 2).flatten(2))
        return x + self.mlp(self.norm2(x))


class GPT(nn.Module):
    def __init__(self):
        super().__init__()
        self.word, self.position = nn.Embedding(len(WORDS), WIDTH), nn.Embedding(LENGTH, WIDTH)
        self.blocks = nn.Sequential(Block(), Block())
        self.norm, self.output = nn.LayerNorm(WIDTH), nn.Linear(WIDTH, len(WORDS))

    def forward(self, words):
        x = self.word(words) + self.position(tg.arange(words.shape[1]))
        return self.output(self.norm(self.blocks(x)))

    @tg.no_grad()
    def write(self, count, temperature=0.7):
        """A temperature below 1 makes the likely words more likely still."""
        words = tg.zeros(count, 1, dtype=tg.long)
        for _ in range(LENGTH):
            chances = (self(words)[:, -1] / temperature).softmax(1)
            words = tg.cat([words, tg.multinomial(chances, 1)], 1)
        return [" ".join(WORDS[word] for word in row).strip(". ") for row in words.tolist()]


model = GPT()
adam = optim.Adam(model.parameters(), lr=0.01)
cooling = optim.lr_scheduler.CosineAnnealingLR(adam, STEPS)
losses, samples = [], {}
for step, rows in enumerate(tg.randint(len(data), (STEPS, 16))):
    if step in (0, 10, 30):
        samples[step] = model.write(1)
    adam.zero_grad()
    loss = F.cross_entropy(model(data[rows, :-1]).mT, data[rows, 1:])
    loss.backward()
    adam.step()
    cooling.step()
    losses.append(loss.item())

# %% [markdown]
# A story makes sense if it follows the plot, and the same thing goes to the same person.

# %%
time, name, animal, colour, thing = map("|".join, [TIMES, NAMES, ANIMALS, COLOURS, THINGS])
plot = rf"({time}) ?({name}) lost a ({colour}) ({thing}) and a ({animal}) took the \3 \4 to \2"

written = model.write(100)
sensible = [story for story in written if re.fullmatch(plot, story)]
new = [story for story in sensible if story not in stories]
samples[STEPS] = written[:3]
print(*written[:5], sep="\n")
print(f"of 100 stories, {len(sensible)} make sense, and {len(new)} of those are new")

# %%
fig, (left, right) = plt.subplots(1, 2, figsize=(12, 4), width_ratios=[2, 3], layout="constrained")
left.plot(losses, color="#0072b2")
left.set(xlabel="step", ylabel="loss", ylim=0, title="The loss falls until only chance is left")
for line, (step, texts) in enumerate(samples.items()):
    right.text(0, 0.95 - line / 5, f"after {step} steps", color="#d55e00")
    right.text(0, 0.92 - line / 5, "\n".join(text[:80] for text in texts), va="top")
right.set_title(f"In the end, {len(sensible)} of 100 stories make sense")
right.axis("off")
plt.show()

# %% [markdown]
# Yes. It learns first which word follows which, and later to look back for the owner and the thing.
# Most of its stories are not in the training set, so it has learned the rule. The loss cannot reach
# 0, because the first mention of each name and thing is random. GPT-2 is this same design with 124
# million parameters: see gpt2.py.
