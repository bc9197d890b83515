"""An LSTM learns a sentence letter by letter, and then writes its own."""

import torch
import torch.nn as nn
from torch.nn.utils import clip_grad_norm_

torch.manual_seed(7)
text = "the gradient flows back through the graph. " * 3
letters = sorted(set(text))
data = torch.tensor([letters.index(letter) for letter in text[:122]]).view(2, -1)


class CharLSTM(nn.Module):
    def __init__(self, vocabulary, width=12):
        super().__init__()
        self.embed = nn.Embedding(vocabulary, 6)
        self.lstm = nn.LSTM(6, width, num_layers=2, batch_first=True, dropout=0.1)
        self.linear = nn.Linear(width, vocabulary)

    def forward(self, x, state):
        out, state = self.lstm(self.embed(x), state)
        return self.linear(out.reshape(-1, out.size(2))), state


model = CharLSTM(len(letters))
criterion = nn.CrossEntropyLoss()
optimizer = torch.optim.Adam(model.parameters(), lr=0.03)

for _ in range(5):
    state = (torch.zeros(2, 2, 12), torch.zeros(2, 2, 12))
    for start in range(0, 60, 6):
        state = tuple(part.detach() for part in state)
        scores, state = model(data[:, start : start + 6], state)
        loss = criterion(scores, data[:, start + 1 : start + 7].reshape(-1))
        model.zero_grad()
        loss.backward()
        clip_grad_norm_(model.parameters(), 0.5)
        optimizer.step()
    print(f"perplexity {loss.exp().item():.2f}")

model.eval()
with torch.no_grad():
    letter, state = data[:1, :1], None
    for _ in range(20):
        scores, state = model(letter, state)
        letter = torch.multinomial(scores.div(0.8).exp(), num_samples=1)
        print(letters[letter.item()], end="")
