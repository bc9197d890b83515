"""An encoder and a decoder with attention learn to reverse sequences of different lengths."""

import random

import torch
import torch.nn as nn
import torch.nn.functional as F
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence, pad_sequence
from torch.utils.data import DataLoader

torch.manual_seed(8)
random.seed(8)
PAD, START, WORDS, WIDTH = 0, 1, 7, 8
sentences = [torch.randint(2, WORDS, (random.randint(2, 4),)) for _ in range(40)]


def collate(batch):
    targets = [sentence.flip(0) for sentence in batch]
    return pad_sequence(batch), [len(sentence) for sentence in batch], pad_sequence(targets)


class Encoder(nn.Module):
    def __init__(self):
        super().__init__()
        self.embedding = nn.Embedding(WORDS, WIDTH, padding_idx=PAD)
        self.gru = nn.GRU(WIDTH, WIDTH, bidirectional=True)

    def forward(self, source, lengths):
        packed = pack_padded_sequence(self.embedding(source), lengths, enforce_sorted=False)
        outputs, hidden = self.gru(packed)
        outputs, _ = pad_packed_sequence(outputs)
        return outputs[:, :, :WIDTH] + outputs[:, :, WIDTH:], hidden.sum(0)


class Decoder(nn.Module):
    def __init__(self):
        super().__init__()
        self.embedding = nn.Embedding(WORDS, WIDTH)
        self.cell = nn.GRUCell(WIDTH, WIDTH)
        self.out = nn.Linear(2 * WIDTH, WORDS)

    def forward(self, word, hidden, memory, padding):
        hidden = self.cell(self.embedding(word), hidden)
        scores = torch.einsum("bh,tbh->bt", hidden, memory).masked_fill(padding, float("-inf"))
        context = torch.bmm(F.softmax(scores, dim=1).unsqueeze(1), memory.transpose(0, 1))
        return self.out(torch.cat((hidden, context.squeeze(1)), 1)), hidden


encoder, decoder = Encoder(), Decoder()
optimizer = torch.optim.Adam([*encoder.parameters(), *decoder.parameters()], lr=0.02)
criterion = nn.CrossEntropyLoss(ignore_index=PAD)

for _ in range(5):
    for source, lengths, target in DataLoader(sentences, 4, shuffle=True, collate_fn=collate):
        memory, hidden = encoder(source, lengths)
        word = torch.full((len(lengths),), START, dtype=torch.long)
        outputs = torch.zeros(*target.shape, WORDS)
        for t in range(target.size(0)):
            outputs[t], hidden = decoder(word, hidden, memory, source.t() == PAD)
            guess = outputs[t].topk(1)[1].squeeze(1).detach()
            word = target[t] if random.random() < 0.5 else guess
        loss = criterion(outputs.view(-1, WORDS), target.view(-1))
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
    print(f"{loss.item():.3f}", source[:, 0].tolist(), outputs[:, 0].argmax(1).tolist())
