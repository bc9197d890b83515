# %% [markdown]
# # Can a network translate, when the words change order?
#
# English says "three hundred forty two". German says "drei hundert zwei und vierzig": the last two
# digits swap, and a word appears. So the network must read the whole phrase before it writes.

# %%
import matplotlib.pyplot as plt

import tinygrad_edu as tg
from tinygrad_edu import nn, optim
from tinygrad_edu.nn import functional as F
from tinygrad_edu.nn.utils.rnn import pad_sequence

SEED = 0
tg.manual_seed(SEED)

ONES = "one two three four five six seven eight nine"
TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
EINER = "ein zwei drei vier fünf sechs sieben acht neun"
ZEHNER = "zwanzig dreißig vierzig fünfzig sechzig siebzig achtzig neunzig"
ones = list(zip(ONES.split(), EINER.split(), strict=True))
tens = list(zip(TENS.split(), ZEHNER.split(), strict=True))
pairs = tens + [(f"{ty} {one}", f"{ein} und {zig}") for ty, zig in tens for one, ein in ones]
pairs += [(f"{one} hundred {en}", f"{ein} hundert {de}") for one, ein in ones for en, de in pairs]
WORDS = [".", *f"{ONES} {TENS} hundred {EINER} {ZEHNER} hundert und".split()]


def encode(phrases, side):
    """A row of word numbers for each phrase, filled out with the full stop, which is word 0."""
    rows = [tg.tensor([WORDS.index(word) for word in phrase.split()]) for phrase in phrases]
    return pad_sequence(rows, batch_first=True, padding_side=side)


english, german = encode([en for en, _ in pairs], "left"), encode([de for _, de in pairs], "right")
train, test = tg.randperm(len(pairs)).split([600, 200])

# %% [markdown]
# An *encoder* reads the English into one state. From that state a *decoder* writes a word at a
# time, each from the one before. In training it is given the right word before (*teacher forcing*).


# %%
class Translator(nn.Module):
    def __init__(self, width=48):
        super().__init__()
        self.embed = nn.Embedding(len(WORDS), width)
        self.encoder = nn.GRU(width, width, batch_first=True)
        self.decoder = nn.GRU(width, width, batch_first=True)
        self.output = nn.Linear(width, len(WORDS))

    def forward(self, source, so_far):
        _, state = self.encoder(self.embed(source))
        states, _ = self.decoder(self.embed(F.pad(so_far, (1, 0))), state)
        return self.output(states)

    @tg.no_grad()
    def translate(self, source):
        written = tg.zeros(len(source), 0, dtype=tg.long)
        for _ in range(german.shape[1]):
            written = tg.cat([written, self(source, written)[:, -1:].argmax(2)], 1)
        return written


model = Translator()
adam = optim.Adam(model.parameters(), lr=0.01)
accuracy = []
for _ in range(15):
    for batch in train[tg.randperm(600)].split(32):
        adam.zero_grad()
        scores = model(english[batch], german[batch, :-1])
        F.cross_entropy(scores.flatten(0, 1), german[batch].flatten()).backward()
        adam.step()
    translations = model.translate(english[test])
    accuracy.append((translations == german[test]).all(1).float().mean().item())
print(f"{accuracy[-1]:.0%} of 200 unseen phrases are translated word-perfectly")

# %%
fig, (left, right) = plt.subplots(1, 2, figsize=(10, 4), layout="constrained")
left.plot(range(1, 16), accuracy, "o-", color="#d55e00")
left.set(xlabel="epoch", ylabel="share of unseen phrases exactly right", title="It learns the rule")
for line, (row, words) in enumerate(zip(test[:5], translations, strict=False)):
    right.text(0.1, 0.9 - line / 5, pairs[row][0], color="0.4")
    right.text(0.1, 0.83 - line / 5, "→ " + " ".join(WORDS[w] for w in words if w), fontsize=12)
right.set_title("Five phrases that it has never seen")
right.axis("off")
plt.show()

# %% [markdown]
# Yes. It translates numbers that it never saw, so it has learned the words and their order, not a
# list of phrases. All that it knows of a phrase passes through one state of 48 numbers. For long
# sentences that is too little, and attention, in the next group, lets the decoder look back.
