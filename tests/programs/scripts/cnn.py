"""A convolutional network with batch norm tells rows from columns."""

import torch
import torch.nn as nn
import torch.nn.functional as F
from torch.utils.data import DataLoader, TensorDataset

torch.manual_seed(6)
labels = torch.arange(40) % 2
pictures = 0.5 * torch.randn(40, 1, 8, 8)
for i, line in enumerate(torch.randint(8, (40,))):
    if labels[i]:
        pictures[i, 0, line, :] += 1
    else:
        pictures[i, 0, :, line] += 1


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.features = nn.Sequential(
            nn.Conv2d(1, 4, kernel_size=3, padding=1, bias=False),
            nn.BatchNorm2d(4),
            nn.ReLU(inplace=True),
            nn.MaxPool2d(2),
        )
        self.conv = nn.Conv2d(4, 4, 3, padding=1)
        self.dropout = nn.Dropout2d(0.1)
        self.classifier = nn.Linear(4 * 2 * 2, 2)

    def forward(self, x):
        x = self.features(x)
        out = self.dropout(self.conv(x))
        out += x
        out = F.avg_pool2d(F.relu(out), 2)
        return F.log_softmax(self.classifier(out.view(out.size(0), -1)), dim=1)


net = Net()
loader = DataLoader(TensorDataset(pictures, labels), batch_size=4, shuffle=True, num_workers=0)
optimizer = torch.optim.SGD(net.parameters(), lr=0.05, momentum=0.9, weight_decay=5e-4)
scheduler = torch.optim.lr_scheduler.OneCycleLR(optimizer, 0.05, epochs=5, steps_per_epoch=10)
print(net)

for _ in range(5):
    net.train()
    for data, target in loader:
        optimizer.zero_grad()
        F.nll_loss(net(data), target).backward()
        optimizer.step()
        scheduler.step()
    net.eval()
    with torch.no_grad():
        predicted = net(pictures).argmax(dim=1, keepdim=True)
    print(predicted.eq(labels.view_as(predicted)).sum().item(), net.features[1].running_var)
