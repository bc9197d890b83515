"""Solutions to ../11_decisions/exercises.py."""

import numpy as np


def discounted_returns(rewards, gamma):
    returns, later = [], 0
    for reward in reversed(rewards):
        later = reward + gamma * later
        returns.append(later)
    return returns[::-1]


def improve(values, rewards, leads_to, gamma):
    return (rewards + gamma * values[leads_to]).max(1)


def move_probabilities(q, explore):
    return explore / len(q) + (1 - explore) * (np.arange(len(q)) == q.argmax())
