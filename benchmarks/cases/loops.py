"""Training loops written by hand. A step is zero_grad, forward, loss, backward and the update."""

import os
import subprocess
import sys
from unittest import mock

from cases.case import Case, adam, mlp, on_both, sgd, small_models, task

LARGE = {"pause": 0.15}
BATCHES = 50


def stepper(model, loss_of, optimizer):
    def step(x, y):
        optimizer.zero_grad()
        loss = loss_of(model(x), y)
        loss.backward()
        optimizer.step()
        return loss

    return step


def over_batches(step, batches):
    """Fresh batches keep the loss from falling to 0, where tiny numbers make any CPU slow."""

    def work():
        for x, y in batches:
            loss = step(x, y)
        return loss.item()

    return work


def plain_steps(framework, sizes, batch, make_optimizer, count):
    model, (x, y, loss) = mlp(framework, sizes), task(framework, sizes, batch * count)
    step = stepper(model, loss, make_optimizer(framework, model))
    return over_batches(
        step, [(a.clone(), b.clone()) for a, b in zip(x.split(batch), y.split(batch), strict=True)]
    )


def loader_steps(framework, sizes):
    model, (x, y, loss) = mlp(framework, sizes), task(framework, sizes, 32 * BATCHES)
    data = framework.utils.data
    loader = data.DataLoader(data.TensorDataset(x, y), 32, shuffle=True)
    return over_batches(stepper(model, loss, sgd(framework, model)), loader)


def scalar_chain(framework, length):
    def work():
        w = x = framework.tensor(0.5, requires_grad=True)
        for _ in range(length // 4):
            x = (x * w + 0.3).tanh() - 0.1
        x.backward()
        return w.grad.item()

    return work


def network_steps(framework, name):
    nn = framework.nn

    class Sequence(nn.Module):
        def __init__(self, body):
            super().__init__()
            self.embed, self.body, self.out = nn.Embedding(65, 64), body, nn.Linear(64, 65)

        def forward(self, tokens):
            states = self.body(self.embed(tokens))
            return self.out(states[0] if isinstance(states, tuple) else states).flatten(0, 1)

    if name == "LeNet":
        block = [
            [nn.Conv2d(a, b, 5, padding=p), nn.ReLU(), nn.MaxPool2d(2)]
            for a, b, p in [(1, 6, 2), (6, 16, 0)]
        ]
        model = nn.Sequential(
            *block[0], *block[1], nn.Flatten(), mlp(framework, [400, 120, 84, 10])
        )
        x, y = framework.randn(64, 1, 28, 28), framework.randint(10, (64,))
    else:
        if name == "Transformer":
            body = nn.Sequential(
                *(nn.TransformerEncoderLayer(64, 4, 256, 0.0, batch_first=True) for _ in range(2))
            )
        else:
            body = getattr(nn, name)(64, 64, batch_first=True)
        model, x, y = (
            Sequence(body),
            framework.randint(65, (32, 32)),
            framework.randint(65, (1024,)),
        )
    return over_batches(stepper(model, nn.CrossEntropyLoss(), adam(framework, model)), [(x, y)])


def importing(module):
    """With compiled bytecode, as an installed package has."""
    command, settings = [sys.executable, "-c", f"import {module}"], {"PYTHONDONTWRITEBYTECODE": ""}
    return lambda: lambda: subprocess.run(command, env=os.environ | settings).returncode


def checks_switched(on):
    import tinygrad_edu as tg
    from tinygrad_edu.core.observers import events

    def switched():
        # `check_mistakes(False)` only mutes the listeners. To see their whole cost, take them off.
        lists = {name: [] for name, value in vars(events).items() if type(value) is list and not on}
        with mock.patch.dict(vars(events), lists):
            tg.manual_seed(0)
            return plain_steps(tg, [2, 16, 16, 2], 32, sgd, 1000)()

    return switched


def cases(seed):
    for name, sizes in small_models(seed).items():
        for label, optimizer in (("SGD", sgd), ("Adam", adam)):
            yield on_both(
                f"step {name}, {label}",
                plain_steps,
                sizes,
                32,
                optimizer,
                BATCHES,
                steps=BATCHES,
                target=2,
            )
        yield on_both(
            f"step {name}, from a DataLoader", loader_steps, sizes, steps=BATCHES, target=3
        )
    yield on_both("chain of scalar operations", scalar_chain, 400, steps=400, target=1.5)
    yield on_both(
        "step 784-256-128-10, batch 64",
        plain_steps,
        [784, 256, 128, 10],
        64,
        sgd,
        20,
        steps=20,
        target=1,
        checked=1,
        **LARGE,
    )
    yield on_both(
        "step 1024-1024-1024-10, batch 512",
        plain_steps,
        [1024] * 3 + [10],
        512,
        sgd,
        3,
        steps=3,
        target=0.8,
        checked=1,
        **LARGE,
    )
    for name in ("LeNet", "LSTM", "GRU", "Transformer"):
        yield on_both(
            f"step of a small {name}",
            network_steps,
            name,
            target=None if name == "GRU" else 0.5,
            **LARGE,
        )
    yield Case(
        "import", importing("tinygrad_edu"), importing("torch"), target=6, rounds=5, checked=1
    )
    sides = (lambda on=on: checks_switched(on) for on in (True, False))
    yield Case(
        "step 2-16-16-2, mistake checks on",
        *sides,
        peer="ours with them off",
        steps=1000,
        checked=1,
    )
