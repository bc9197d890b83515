"""Whole training runs in several threads at once. Grad mode alone is in core/test_grad_mode.py."""

import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

import tinygrad_edu as tg
from tinygrad_edu import nn, optim
from tinygrad_edu.nn import functional as F


@pytest.fixture(autouse=True)
def _switch_often():
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    yield
    sys.setswitchinterval(interval)


def at_once(jobs):
    start = threading.Barrier(len(jobs), timeout=60)

    def run(job):
        start.wait()
        return job()

    with ThreadPoolExecutor(len(jobs)) as pool:
        return list(pool.map(run, jobs))


def data_and_model(seed):
    tg.manual_seed(seed)
    model = nn.Sequential(nn.Linear(2, 5), nn.BatchNorm1d(5), nn.Tanh(), nn.Linear(5, 2))
    return tg.randn(32, 2), tg.randint(0, 2, (32,)), model


def loop(mistake=None, seed=0):
    """A job that gives its validation losses, or the kind of the warning that stopped it."""
    X, y, model = data_and_model(seed)

    def job():
        sgd, losses = optim.SGD(model.parameters(), lr=0.1), []
        try:
            for _ in range(40):
                model.train()
                if mistake != "no zero_grad":
                    sgd.zero_grad()
                scores = model(X).softmax(1) if mistake == "softmax twice" else model(X)
                F.cross_entropy(scores, y).backward()
                sgd.step()
                model.train(mistake == "evaluation in training mode")
                with tg.no_grad():
                    loss = F.cross_entropy(model(X), y)
                losses.append((loss.item(), loss.requires_grad))
        except tg.MistakeWarning as warning:
            return warning.kind
        return losses

    return job


def compiled_fit(seed):
    X, y, model = data_and_model(seed)
    sgd = optim.SGD(model.parameters(), lr=0.1)
    options = {"batch_size": 8, "max_epochs": 5, "progress": False, "compile": True}
    trainer = tg.Trainer(model, nn.CrossEntropyLoss(), sgd, validation_split=0, **options)
    return lambda: (trainer.fit(X, y).train_loss, trainer.program)


def test_each_thread_gets_its_own_numbers_warnings_and_trace():
    pytest.importorskip("numba", reason="needs pip install '.[fast]'")
    mistakes = ["no zero_grad", "softmax twice", "evaluation in training mode"]

    def jobs():
        return [*map(loop, mistakes), loop(seed=1), loop(seed=2), compiled_fit(3), compiled_fit(4)]

    together = at_once(jobs())
    assert together == [job() for job in jobs()]
    assert together[:3] == mistakes and len(together[3]) == 40 and together[-1][1]


def test_a_pools_thread_does_not_blame_a_model_for_the_one_it_trained_before():
    X, y = tg.randn(8, 2), tg.randn(8, 1)

    def train(model, sgd=None):
        sgd = sgd or optim.SGD(model.parameters(), lr=0.1)
        losses = []
        for _ in range(10):
            sgd.zero_grad()
            loss = F.mse_loss(model(X), y)
            loss.backward()
            sgd.step()
            losses.append(loss.item())
        return losses

    first, second = nn.Linear(2, 1), nn.Linear(2, 1)
    with ThreadPoolExecutor(1) as pool:
        pool.submit(train, first).result()
        losses = pool.submit(train, second, optim.SGD(second.parameters(), lr=0.1)).result()
    assert losses[-1] < losses[0]


def test_a_walk_finds_its_names_while_another_thread_changes_the_variables():
    results, settings, done = {}, SimpleNamespace(), threading.Event()

    def keep_changing():
        while not done.is_set():
            for space in (results, vars(settings), globals()):
                for number in range(50):
                    if space.pop(f"run{number}", None) is None:
                        space[f"run{number}"] = number

    def walk():
        try:
            w = results["w"] = settings.w = tg.tensor(1.0, requires_grad=True)
            return {tg.Backprop(w * 2).next().edges[0].name for _ in range(100)}
        finally:
            done.set()

    assert at_once([keep_changing, walk]) == [None, {"w"}]
