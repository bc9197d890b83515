import functools
import importlib
import random
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise


@dataclass
class Case:
    """`ours` and `theirs` set up, and return a function that does the work and gives numbers."""

    name: str
    ours: Callable
    theirs: Callable | None = None
    peer: str = "PyTorch"
    target: float | None = None
    steps: int = 1  # in one call of the work; times are reported for one
    rounds: int = 9
    checked: int = 3  # calls whose results are compared
    tolerance: float = 2e-3
    pause: float = 0  # before each turn, so that the other side's threads have gone to sleep


def on_both(name, make, *args, **options):
    """A case from one function, which is given each framework in turn."""

    def side(module):
        framework = importlib.import_module(module)
        framework.manual_seed(0)
        return make(framework, *args)

    return Case(name, *(functools.partial(side, m) for m in ("tinygrad_edu", "torch")), **options)


def small_models(seed):
    """Layer widths by name: three fixed ones, and two of their size that the seed draws."""
    choose = random.Random(seed).randint
    fixed = [[13, 1], [2, 16, 16, 2], [64, 128, 10]]
    drawn = [
        [choose(3, 30), choose(8, 40), choose(8, 40), 1],
        [choose(20, 80), choose(40, 110), choose(3, 12)],
    ]
    return {"-".join(map(str, s)) + "*" * (s in drawn): s for s in fixed + drawn}


def mlp(framework, sizes):
    nn = framework.nn
    layers = [layer for pair in pairwise(sizes) for layer in (nn.Linear(*pair), nn.ReLU())]
    return nn.Sequential(*layers[:-1])


def task(framework, sizes, rows):
    """(x, y, the loss): regression for one output, and otherwise classification."""
    x = framework.randn(rows, sizes[0])
    if sizes[-1] == 1:
        return x, framework.randn(rows, 1), framework.nn.MSELoss()
    return x, framework.randint(sizes[-1], (rows,)), framework.nn.CrossEntropyLoss()


def sgd(framework, model):
    return framework.optim.SGD(model.parameters(), lr=0.01, momentum=0.9, weight_decay=1e-4)


def adam(framework, model):
    return framework.optim.Adam(model.parameters(), lr=1e-4)
