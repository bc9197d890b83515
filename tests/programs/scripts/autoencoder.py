"""A variational autoencoder of striped 4 x 4 pictures."""

import torch
import torch.nn.functional as F
from torch import nn
from torch.utils.data import DataLoader, Dataset

torch.manual_seed(3)


class Stripes(Dataset):
    def __len__(self):
        return 40

    def __getitem__(self, index):
        picture = 0.1 * torch.rand(1, 4, 4)
        picture[0, index % 4] += 0.9
        return picture, index % 4


class Autoencoder(nn.Module):
    def __init__(self):
        super().__init__()
        self.encoder = nn.Sequential(nn.Flatten(), nn.Linear(16, 8), nn.Tanh(), nn.Linear(8, 4))
        self.decoder = nn.Sequential(nn.Linear(2, 8), nn.ReLU(True), nn.Linear(8, 16), nn.Sigmoid())

    def forward(self, pictures):
        mean, log_variance = self.encoder(pictures).chunk(2, dim=1)
        code = mean + torch.randn_like(mean) * torch.exp(0.5 * log_variance)
        return self.decoder(code).view_as(pictures), mean, log_variance


model = Autoencoder()
optimizer = torch.optim.RMSprop(model.parameters(), lr=0.01)

for _ in range(5):
    total = 0.0
    for pictures, _ in DataLoader(Stripes(), batch_size=4, shuffle=True):
        rebuilt, mean, log_variance = model(pictures)
        divergence = -0.5 * torch.sum(1 + log_variance - mean.pow(2) - log_variance.exp())
        loss = F.binary_cross_entropy(rebuilt, pictures, reduction="sum") + divergence
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        total += loss.item()
    print(f"loss {total / 40:.3f}")

print(model.decoder(torch.zeros(2)).detach().view(4, 4))
