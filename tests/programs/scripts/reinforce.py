"""REINFORCE learns to walk to the right end of a corridor."""

import torch
import torch.nn as nn
import torch.nn.functional as F
from torch.distributions import Categorical

torch.manual_seed(5)
LENGTH, GAMMA = 4, 0.9


class Policy(nn.Module):
    def __init__(self):
        super().__init__()
        self.hidden = nn.Linear(LENGTH, 8)
        self.scores = nn.Linear(8, 2)

    def forward(self, state):
        return F.softmax(self.scores(F.relu(self.hidden(state))), dim=1)


policy = Policy()
optimizer = torch.optim.Adam(policy.parameters(), lr=0.02)
lengths = []

for _ in range(50):
    place, log_probs, rewards, entropy = 0, [], [], 0
    while place < LENGTH and len(rewards) < 10:
        choices = Categorical(policy(torch.eye(LENGTH)[place].unsqueeze(0)))
        action = choices.sample()
        log_probs.append(choices.log_prob(action))
        entropy += choices.entropy().mean()
        place = max(0, place + 2 * action.item() - 1)
        rewards.append(1.0 if place == LENGTH else -0.1)

    returns, future = [], 0
    for reward in reversed(rewards):
        future = reward + GAMMA * future
        returns.insert(0, future)
    loss = -(torch.cat(log_probs) * torch.tensor(returns)).sum() - 0.01 * entropy
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
    lengths.append(len(rewards))

print(lengths)
