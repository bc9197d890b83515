"""How time and memory grow with ten times the work: python benchmarks/growth.py

A ratio near 10 or below is in line with the work. It also follows memory over 100,000 steps.
"""

import time
import tracemalloc

import numpy as np

import tinygrad_edu as tg
from tinygrad_edu import nn, optim


def fit(rows=2000, width=32, epochs=5):
    rng, model = np.random.default_rng(0), tg.models.MLP(50, [width], 3)
    X, y = rng.normal(size=(rows, 50)), rng.choice(["a", "b", "c"], rows)
    options = {"max_epochs": epochs, "patience": None, "progress": False, "compile": False}
    tg.Trainer(model, nn.CrossEntropyLoss(), optim.Adam(model.parameters()), **options).fit(X, y)


def chain(length):
    x = w = tg.tensor(0.5, requires_grad=True)
    for _ in range(length // 2):
        x = (x * w).cos()
    return x


WORK = {
    "rows": lambda times: fit(rows=2000 * times),
    "parameters": lambda times: fit(width=200 * times),
    "epochs": lambda times: fit(rows=200, epochs=30 * times),
    "graph depth": lambda times: chain(10_000 * times).backward(),
    "sequence length": lambda times: nn.LSTM(8, 16)(tg.ones(200 * times, 4, 8))[0].sum().backward(),
    "steps in a walk": lambda times: [str(step) for step in tg.Backprop(chain(500 * times))],
    "nodes in a drawing": lambda times: tg.draw(chain(5000 * times)),
}


def seconds(work, times):
    start = time.perf_counter()
    work(times)
    return time.perf_counter() - start


def peak_bytes(work, times):
    tracemalloc.start()
    work(times)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def kilobytes_held(marks):
    model, x, y = tg.models.MLP(4, [8], 3), tg.randn(32, 4), tg.randint(3, (32,))
    sgd = optim.SGD(model.parameters(), lr=1e-3, momentum=0.9, weight_decay=1e-2)
    tracemalloc.start()
    for step in range(1, marks[-1] + 1):
        sgd.zero_grad()
        nn.functional.cross_entropy(model(x), y).backward()
        sgd.step()
        if step in marks:
            yield tracemalloc.get_traced_memory()[0] // 1024
    tracemalloc.stop()


if __name__ == "__main__":
    print("| Ten times the | Time | Peak memory |\n| --- | --- | --- |")
    for name, work in WORK.items():
        usual = min(seconds(work, 1) for _ in range(3))
        ratios = seconds(work, 10) / usual, peak_bytes(work, 10) / peak_bytes(work, 1)
        print(f"| {name} | {ratios[0]:.1f}× | {ratios[1]:.1f}× |")
    early, late = kilobytes_held([1000, 100_000])
    print(f"\nA training loop holds {early} KB after 1,000 steps, and {late} KB after 100,000.")
