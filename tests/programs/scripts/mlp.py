"""Classify three clouds of points, with dropout, shuffled batches and a schedule."""

import torch
import torch.nn as nn
import torch.optim as optim
from torch.optim.lr_scheduler import StepLR
from torch.utils.data import DataLoader, TensorDataset, random_split

torch.manual_seed(2)
device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
labels = torch.randint(0, 3, (100,))
points = torch.randn(3, 5)[labels] + 0.7 * torch.randn(100, 5)
train_set, test_set = random_split(TensorDataset(points, labels), [80, 20])
train_loader = DataLoader(train_set, batch_size=8, shuffle=True)
test_loader = DataLoader(test_set, batch_size=16)

model = nn.Sequential(nn.Linear(5, 16), nn.ReLU(), nn.Dropout(0.3), nn.Linear(16, 3)).to(device)
criterion = nn.CrossEntropyLoss()
optimizer = optim.Adam(model.parameters(), lr=0.02, weight_decay=1e-4)
scheduler = StepLR(optimizer, step_size=2, gamma=0.7)
print(model)

for epoch in range(5):
    model.train()
    for inputs, targets in train_loader:
        optimizer.zero_grad()
        loss = criterion(model(inputs.to(device)), targets.to(device))
        loss.backward()
        optimizer.step()
    scheduler.step()

    model.eval()
    correct = 0
    with torch.no_grad():
        for inputs, targets in test_loader:
            _, predicted = torch.max(model(inputs), 1)
            correct += (predicted == targets).sum().item()
    print(epoch, scheduler.get_last_lr(), f"{correct}/{len(test_loader.dataset)}")
