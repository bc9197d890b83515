"""Time a whole training step beside PyTorch: python benchmarks/step.py

A step is zero_grad, forward, loss, backward, and SGD with momentum and weight decay.
"""

import statistics
import time
from itertools import pairwise

import torch

import tinygrad_edu

MODELS = [[13, 1], [2, 16, 16, 2], [64, 128, 10]]
BATCH, ROUNDS, STEPS = 32, 15, 300


def make_step(framework, sizes):
    nn = framework.nn
    framework.manual_seed(0)
    layers = [layer for pair in pairwise(sizes) for layer in (nn.Linear(*pair), nn.ReLU())]
    model = nn.Sequential(*layers[:-1])
    x = framework.randn(BATCH, sizes[0])
    if sizes[-1] == 1:
        loss_fn, y = nn.MSELoss(), framework.randn(BATCH, 1)
    else:
        loss_fn, y = nn.CrossEntropyLoss(), framework.randint(sizes[-1], (BATCH,))
    sgd = framework.optim.SGD(model.parameters(), lr=0.01, momentum=0.9, weight_decay=1e-4)

    def step():
        sgd.zero_grad()
        loss = loss_fn(model(x), y)
        loss.backward()
        sgd.step()
        return loss

    return step


def microseconds(step):
    start = time.perf_counter()
    for _ in range(STEPS):
        step()
    return (time.perf_counter() - start) / STEPS * 1e6


def main():
    print(f"{'model':12} {'ours µs':>8} {'PyTorch µs':>11} {'ratio':>6}")
    for sizes in MODELS:
        ours, theirs = make_step(tinygrad_edu, sizes), make_step(torch, sizes)
        for _ in range(20):
            if abs(ours().item() - theirs().item()) > 1e-4:
                raise SystemExit(f"{sizes}: the two sides compute different losses")
        # Taking turns spreads the machine's noise over both sides.
        rounds = [(microseconds(ours), microseconds(theirs)) for _ in range(ROUNDS)]
        our_time, their_time = map(statistics.median, zip(*rounds, strict=True))
        name = "-".join(map(str, sizes))
        print(f"{name:12} {our_time:8.0f} {their_time:11.0f} {their_time / our_time:5.2f}×")


if __name__ == "__main__":
    main()
