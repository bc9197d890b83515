"""A generator learns to imitate points on a circle."""

import math

import torch
import torch.nn as nn
from torch.autograd import Variable

torch.manual_seed(4)
BATCH = 16


def initialise(module):
    if isinstance(module, nn.Linear):
        nn.init.normal_(module.weight.data, 0.0, 0.3)
        module.bias.data.fill_(0)


G = nn.Sequential(nn.Linear(3, 12), nn.ReLU(), nn.Linear(12, 2), nn.Tanh()).apply(initialise)
D = nn.Sequential(nn.Linear(2, 12), nn.LeakyReLU(0.2), nn.Linear(12, 1), nn.Sigmoid())
criterion = nn.BCELoss()
g_optimizer = torch.optim.Adam(G.parameters(), lr=0.01, betas=(0.5, 0.999))
d_optimizer = torch.optim.Adam(D.parameters(), lr=0.01, betas=(0.5, 0.999))
real_label, fake_label = torch.ones(BATCH, 1), torch.zeros(BATCH, 1)

for step in range(50):
    angles = 2 * math.pi * torch.rand(BATCH)
    real = 0.8 * torch.stack((angles.cos(), angles.sin()), dim=1)
    fake = G(Variable(torch.randn(BATCH, 3)))

    D.zero_grad()
    d_loss = criterion(D(real), real_label) + criterion(D(fake.detach()), fake_label)
    d_loss.backward()
    d_optimizer.step()

    G.zero_grad()
    g_loss = criterion(D(fake), real_label)
    g_loss.backward()
    g_optimizer.step()
    if step % 10 == 0:
        print(f"D {d_loss:.3f}, G {g_loss:.3f}, D(x) {D(real).mean().item():.2f}")
