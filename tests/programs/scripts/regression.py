"""Fit a cubic to a noisy sine."""

import torch
from torch import nn

torch.manual_seed(1)
x = torch.linspace(-2, 2, 40).unsqueeze(1)
y = torch.sin(x) + 0.1 * torch.randn(x.size())
powers = torch.cat([x**n for n in range(1, 4)], dim=1)

model = nn.Linear(3, 1)
criterion = nn.MSELoss()
optimizer = torch.optim.SGD(model.parameters(), lr=0.02, momentum=0.9)

for epoch in range(50):
    loss = criterion(model(powers), y)
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
    if (epoch + 1) % 10 == 0:
        print(f"epoch {epoch + 1}: loss {loss.item():.4f}")

print(model.weight.data, model.bias)
