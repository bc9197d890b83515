"""The compiled Trainer gives the plain one's numbers."""

import copy
import functools
import os
import random
import re
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import tinygrad_edu as tg
from tests.training.helpers import weights
from tinygrad_edu import nn, optim
from tinygrad_edu.compiler.cpu import team
from tinygrad_edu.compiler.cpu.machine import Machine
from tinygrad_edu.core.primitive import primitive
from tinygrad_edu.nn import functional as F
from tinygrad_edu.optim import lr_scheduler
from tinygrad_edu.training import DivergenceError
from tinygrad_edu.training.compiled import step_tracing
from tinygrad_edu.training.descent import Descent
from tinygrad_edu.utils.data import DataLoader, TensorDataset

MODELS = int(os.environ.get("RANDOM_MODELS", "7"))

ACTIVATIONS = [nn.ReLU, nn.Tanh, nn.Sigmoid, nn.GELU, nn.LeakyReLU, nn.ELU, nn.SiLU, nn.Softplus]
ACTIVATIONS += [nn.PReLU, nn.Mish, nn.Hardswish, nn.SELU, functools.partial(nn.ReLU, inplace=True)]
OPTIMIZERS = [
    functools.partial(optim.SGD, lr=0.05),
    functools.partial(optim.SGD, lr=0.02, momentum=0.9, nesterov=True, weight_decay=0.01),
    functools.partial(optim.Adam, lr=0.01, eps=1e-4),
    functools.partial(optim.AdamW, lr=0.01, eps=1e-4, amsgrad=True),
    functools.partial(optim.RMSprop, lr=0.003, eps=1e-4, momentum=0.5, centered=True),
    functools.partial(optim.Adagrad, lr=0.05, eps=1e-4),
]
SCHEDULERS = [
    lambda optimizer: None,
    functools.partial(lr_scheduler.ExponentialLR, gamma=0.7),
    functools.partial(lr_scheduler.OneCycleLR, max_lr=0.03, total_steps=200, cycle_momentum=False),
]
LOSSES = [
    ("values", lambda n: nn.MSELoss()),
    ("classes", lambda n: nn.CrossEntropyLoss()),
    ("flags", lambda n: nn.BCEWithLogitsLoss()),
    ("values", lambda n: nn.L1Loss(reduction="sum")),
    ("classes", lambda n: nn.CrossEntropyLoss(tg.rand(n).double() + 0.5, label_smoothing=0.1)),
    ("flags", lambda n: lambda out, y: F.binary_cross_entropy(out.sigmoid(), y)),
    ("values", lambda n: nn.HuberLoss()),
    ("classes", lambda n: lambda out, y: F.nll_loss(out.log_softmax(1), y)),
    ("flags", lambda n: nn.BCEWithLogitsLoss(pos_weight=tg.tensor(2.0).double())),
    ("classes", lambda n: nn.MultiMarginLoss()),
    ("values", lambda n: nn.SmoothL1Loss()),
]


class Skip(nn.Sequential):
    def forward(self, x):
        return x + super().forward(x)


def random_run(seed, compile, widen=lambda width: width):
    """Each list is gone through in turn as the seed grows, so a few seeds cover much."""
    choose, data = random.Random(seed), np.random.default_rng(seed)
    tg.manual_seed(seed)
    rows, n_in, width, n_out = (choose.randint(*r) for r in [(60, 90), (1, 9), (2, 40), (2, 5)])
    width = widen(width)
    X, layers = data.normal(size=(rows, n_in)), [nn.Linear(n_in, width)]
    if seed % 5 == 4:
        X, layers = (
            data.integers(0, 7, (rows, 2)),
            [nn.Embedding(7, 3), nn.Flatten(), nn.Linear(6, width)],
        )
    extras = [nn.Identity(), nn.Dropout(0.3), nn.BatchNorm1d(width), nn.LayerNorm(width)]
    layers += [extras[seed % 4], ACTIVATIONS[seed % len(ACTIVATIONS)]()]
    layers += [Skip(nn.Linear(width, width), nn.Tanh())] if seed % 3 == 2 else []
    model = nn.Sequential(*layers, nn.Linear(width, n_out)).double()
    kind, make_loss = LOSSES[seed % len(LOSSES)]
    y = {
        "values": data.normal(size=(rows, n_out)),
        "classes": data.integers(0, n_out, rows),
        "flags": data.integers(0, 2, (rows, n_out)),
    }[kind]
    optimizer = OPTIMIZERS[seed % len(OPTIMIZERS)](model.parameters())
    options = {
        "batch_size": choose.choice([5, 8, 13]),
        "scheduler": choose.choice(SCHEDULERS)(optimizer),
        "l1": choose.choice([0, 0.01]),
        "l2": choose.choice([0, 0.01]),
    }
    trainer = tg.Trainer(
        model,
        make_loss(n_out),
        optimizer,
        max_epochs=8,
        patience=2,
        progress=False,
        compile=compile,
        **options,
    )
    return trainer.fit(X, y), weights(model)


@pytest.fixture
def plain_steps(monkeypatch):
    """The steps that did not run as machine code."""
    steps, step = [], Descent.step
    monkeypatch.setattr(Descent, "step", lambda *args: steps.append(1) or step(*args))
    return steps


@pytest.fixture
def split_runs(monkeypatch):
    """Has even a small step split, and lists the runs that took two threads."""
    runs, run_both = [], team.Team._run_both
    monkeypatch.setattr(os, "cpu_count", lambda: 2)
    monkeypatch.setattr(step_tracing, "least_to_split", lambda *_: 1)
    monkeypatch.setattr(step_tracing, "_remembered", {})
    monkeypatch.setattr(team.Team, "_run_both", lambda *args: runs.append(1) or run_both(*args))
    return runs


def assert_random_runs_alike(seed, plain_steps, *widen):
    history, found = random_run(seed, True, *widen)
    assert history.path == "compiled" and len(plain_steps) == 3
    expected, expected_weights = random_run(seed, False, *widen)
    assert history.train_loss == pytest.approx(expected.train_loss, rel=1e-6)
    assert history.val_loss == pytest.approx(expected.val_loss, rel=1e-6)
    assert found == pytest.approx(expected_weights, rel=1e-5, abs=1e-7)


@pytest.mark.parametrize("seed", range(MODELS))
@pytest.mark.filterwarnings("ignore:No epoch had a better")  # a random model need not learn
def test_a_random_model_trains_alike_both_ways(seed, plain_steps):
    assert_random_runs_alike(seed, plain_steps)


@pytest.mark.parametrize("seed", [seed for seed in range(MODELS + 1) if seed % 3 != 2])
@pytest.mark.filterwarnings("ignore:No epoch had a better")  # a random model need not learn
def test_a_random_model_trains_alike_on_two_threads(seed, plain_steps, split_runs):
    assert_random_runs_alike(seed, plain_steps, lambda width: 32 + width)
    assert split_runs


def fit(compile, make=None, data=None, loss=None, lr=0.05, **options):
    tg.manual_seed(0)
    model = make() if make else tg.models.MLP(2, [27], 2, activation=nn.Tanh, dropout=0.2)
    sgd = optim.SGD(model.parameters(), lr=lr)
    options = {"max_epochs": 3, "progress": False, "batch_size": 16, "compile": compile} | options
    trainer = tg.Trainer(model, loss or nn.CrossEntropyLoss(), sgd, **options)
    trainer.fit(*(data or tg.datasets.moons(101)), resume="checkpoint" in options)
    return trainer


def assert_alike(**options):
    ours, plain = fit(True, **options), fit(False, **options)
    assert ours.history.train_loss == pytest.approx(plain.history.train_loss, rel=1e-4)
    assert weights(ours.model) == pytest.approx(weights(plain.model), abs=1e-4)
    return ours


def test_one_piece_of_code_serves_other_rates_seeds_and_row_counts(plain_steps):
    first = assert_alike()
    assert "matmul" in first.program and "def epoch(" in first.source
    for options in [
        {"lr": 0.2, "seed": 1},
        {"batch_size": 1},
        {"data": tg.datasets.moons(333), "batch_size": None, "max_epochs": 6},
    ]:
        assert assert_alike(**options).source == first.source


def test_only_a_large_step_of_a_long_epoch_is_split(monkeypatch):
    monkeypatch.setattr(os, "cpu_count", lambda: 2)
    X = np.random.default_rng(0).normal(size=(3000, 300))
    options = {"make": lambda: tg.models.MLP(300, [200], 2), "batch_size": 64}
    for rows, held_out, is_split in [(3000, 0, True), (600, 0, False), (3000, 0.2, False)]:
        data = X[:rows], np.arange(rows) % 2
        trainer = assert_alike(data=data, validation_split=held_out, **options)
        assert ("swap(" in trainer.source) == is_split


def test_a_deep_model_is_split_at_every_other_layer(split_runs):
    trainer = assert_alike(make=lambda: tg.models.MLP(2, [39, 34, 50, 36], 2, dropout=0.2))
    assert "[24, 2] = input" in trainer.program and "[32, 34] = input" in trainer.program


@pytest.mark.parametrize("layer", [nn.Softmax(1), Skip(nn.Linear(34, 34)), nn.GLU()])
def test_units_that_depend_on_each_other_stay_together(layer, split_runs):
    def make():
        return nn.Sequential(nn.Linear(2, 34), copy.deepcopy(layer), nn.LazyLinear(2))

    assert_alike(make=make)
    assert not split_runs


def test_both_threads_stop_at_a_loss_that_is_not_finite(split_runs):
    X = np.linspace(-3, 3, 400)
    with pytest.raises(DivergenceError):
        fit(True, lambda: tg.models.MLP(1, [32], 1), (X, X), nn.MSELoss(), lr=0.9)
    assert split_runs


def test_large_products_go_to_blas():
    data = np.random.default_rng(0).normal(size=(1400, 300)), np.arange(1400) % 2
    assert (
        "blas_product"
        in assert_alike(
            make=lambda: tg.models.MLP(300, [400, 400], 2), data=data, batch_size=1024
        ).source
    )


@pytest.mark.parametrize("norm", [nn.Identity, nn.BatchNorm1d])
def test_a_huge_batch_of_one_column_keeps_its_digits(norm):
    X = np.random.default_rng(0).normal(3, 1, (1_000_000, 1))
    assert_alike(
        make=lambda: nn.Sequential(nn.Linear(1, 3), norm(3), nn.Linear(3, 1)),
        data=(X, np.sin(X) + 4),
        loss=nn.MSELoss(),
        **{"lr": 0.003, "batch_size": None, "max_epochs": 6, "validation_split": 0},
    )


def test_a_long_product_with_a_vector_goes_to_blas():
    X = np.random.default_rng(0).normal(3, 1, (5000, 2))
    trainer = assert_alike(
        make=lambda: nn.Sequential(nn.Linear(2, 1), nn.Flatten(0)),
        data=(X, X[:, 0]),
        loss=nn.MSELoss(),
        **{"lr": 0.003, "batch_size": None, "max_epochs": 6, "validation_split": 0},
    )
    assert "blas_product" in trainer.source


def test_random_slopes_and_a_plain_running_average_compile(plain_steps):
    def make():
        layers = nn.Linear(2, 5), nn.BatchNorm1d(5, momentum=None), nn.RReLU()
        return nn.Sequential(*layers, nn.Linear(5, 2))

    assert_alike(make=make)
    assert len(plain_steps) == 3 + 15


def test_the_progress_bar_shows_the_same_on_both_paths(capsys):
    def last_line(compile):
        fit(compile, progress=True)
        return re.sub(r"\[.*?epoch[^,]*,", "", capsys.readouterr().err.split("\r")[-1])

    shown = last_line(True)
    assert "3/3" in shown and "val_loss" in shown and shown == last_line(False)


def test_a_primitive_with_no_loop_of_its_own_runs_in_numpy(plain_steps):
    def make():
        return nn.Sequential(nn.Conv2d(1, 2, 2), nn.MaxPool2d(2), nn.Flatten(), nn.Linear(2, 2))

    data = np.random.default_rng(0).normal(size=(90, 1, 3, 3)), np.arange(90) % 2
    assert "call_numpy" in assert_alike(make=make, data=data).source
    assert len(plain_steps) == 3 + 15


def test_what_a_callback_changes_takes_effect():
    def run(compile):
        made, loss = [], nn.CrossEntropyLoss(tg.ones(2))

        def change(history):
            made[0].drop1.p = 0.1
            loss.weight[0] += 1
            made[0].fc1.weight.data *= 0.9

        def make():
            made.append(tg.models.MLP(2, [27], 2, activation=nn.Tanh, dropout=0.2))
            return made[0]

        return fit(compile, make, loss=loss, on_epoch_end=change).history.train_loss

    assert run(True) == pytest.approx(run(False), rel=1e-4)


def test_a_compiled_run_resumes_on_its_path_with_the_same_bits(tmp_path):
    unbroken = fit(True, max_epochs=5)
    fit(True, max_epochs=2, checkpoint=tmp_path / "run")
    resumed = fit("auto", max_epochs=5, checkpoint=tmp_path / "run")
    assert vars(resumed.history) == vars(unbroken.history)
    assert np.array_equal(weights(resumed.model), weights(unbroken.model))


def test_divergence_is_the_same():
    X = np.linspace(-3, 3, 400)
    errors = []
    for compile in (True, False):
        with pytest.raises(DivergenceError) as caught:
            fit(compile, lambda: nn.Linear(1, 1), (X, X), nn.MSELoss(), lr=1.0, max_epochs=9)
        errors.append((caught.value.history.epochs, str(caught.value)[:60]))
    assert errors[0] == errors[1]


def test_ctrl_c_keeps_the_best_weights(monkeypatch):
    expected, run, calls = fit(True, max_epochs=2), Machine.run, []

    def interrupted(*args):
        calls.append(run(*args))
        if len(calls) == 3:
            raise KeyboardInterrupt
        return calls[-1]

    monkeypatch.setattr(Machine, "run", interrupted)
    stopped = fit(True)
    assert stopped.history.interrupted and np.array_equal(
        weights(stopped.model), weights(expected.model)
    )


def test_ctrl_c_is_not_lost_on_the_way_into_numpy(monkeypatch, request):
    before = signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, before))
    call_numpy, calls = Machine._call_numpy, []

    def interrupted(*args):
        calls.append(1)
        if len(calls) == 2:
            signal.raise_signal(signal.SIGINT)
        return call_numpy(*args)

    monkeypatch.setattr(Machine, "_call_numpy", interrupted)
    assert fit(True, lambda: Then(lambda out: out.flip(1))).history.interrupted


class Then(nn.Linear):
    def __init__(self, function):
        super().__init__(2, 2)
        self.function = function

    def forward(self, x):
        return self.function(super().forward(x))


@pytest.mark.parametrize(
    "rows, function",
    [
        (17, lambda out: out - out.mean(0) if len(out) > 1 else out),
        (18, lambda out: out + out[:3].mean(0)),
    ],
)
def test_other_work_on_a_batch_of_a_row_or_two_is_refused(rows, function):
    with pytest.raises(RuntimeError, match="branch on the batch size"):
        fit(True, lambda: Then(function), tg.datasets.moons(48 + rows), validation_split=0)


def test_a_huge_integer_keeps_its_last_digit():
    assert_alike(make=lambda: Then(lambda out: out + ((out > 0) * (2**60 + 1) & 1)))


def test_a_tiny_multiple_of_the_batch_size_keeps_its_digits():
    assert_alike(make=lambda: Then(lambda out: out * (1e-13 * (len(out) - 1)) * 1e12))


def test_data_is_divided_exactly():
    class Buckets(nn.Embedding):
        def forward(self, x):
            return super().forward((x[:, 0] / 41).long())

    y = np.arange(100) % 2
    assert_alike(make=lambda: Buckets(2, 2), data=(41.0 * y[:, None], y))


def test_a_lone_row_may_be_squeezed():
    data = tg.datasets.moons(65)
    assert_alike(make=lambda: Then(tg.squeeze), data=data, validation_split=0)


@pytest.mark.parametrize("ignored", [-100, 255])
def test_a_rare_ignored_label_stays_compiled(ignored, plain_steps):
    X, y = tg.datasets.moons(200)
    y[20] = ignored
    loss = nn.CrossEntropyLoss(ignore_index=ignored)
    assert_alike(make=lambda: nn.Linear(2, 2), data=(X, y), loss=loss, validation_split=0)
    assert len(plain_steps) == 3 + 3 * 13


def losses_with(compile, make_optimizer, change=None, make_scheduler=SCHEDULERS[0]):
    tg.manual_seed(0)
    model = nn.Linear(2, 2)
    model.bias.requires_grad = False
    optimizer = make_optimizer(model.parameters(), lr=0.05)
    callback = change and (
        lambda history: history.epochs == 2 and change(model, optimizer) and None
    )
    options = {"max_epochs": 5, "progress": False, "on_epoch_end": callback, "compile": compile}
    options["scheduler"] = make_scheduler(optimizer)
    trainer = tg.Trainer(model, nn.CrossEntropyLoss(), optimizer, batch_size=16, **options)
    return trainer.fit(*tg.datasets.moons(100)).train_loss


@pytest.mark.parametrize(
    "optimizer, change",
    [
        (optim.Adam, lambda model, _: model.requires_grad_()),
        (optim.Adam, lambda _, optimizer: optimizer.state.clear()),
        (optim.SGD, lambda _, optimizer: optimizer.param_groups[0].update(momentum=0.9)),
    ],
)
def test_a_change_that_needs_new_state_costs_one_plain_epoch(optimizer, change, plain_steps):
    found = losses_with(True, optimizer, change)
    assert len(plain_steps) == 3 + 5
    assert found == pytest.approx(losses_with(False, optimizer, change), rel=1e-4)


def test_a_callback_may_take_a_parameter_from_the_optimizer():
    def change(model, optimizer):
        del optimizer.param_groups[0]["params"][1]

    def sgd(params, lr):
        return optim.SGD([param.requires_grad_() for param in params], lr)

    found, expected = (losses_with(compile, sgd, change) for compile in (True, False))
    assert found == pytest.approx(expected, rel=1e-4)


def test_a_callback_may_change_what_a_loss_function_was_given():
    def losses(compile):
        weight = tg.ones(2)
        loss = functools.partial(F.cross_entropy, weight=weight)
        trainer = fit(compile, loss=loss, on_epoch_end=lambda _: weight[0].add_(1))
        return trainer.history.train_loss

    assert losses(True) == pytest.approx(losses(False), rel=1e-4)


def test_a_scheduler_may_move_the_momentum_through_zero():
    def cycle(optimizer):
        return lr_scheduler.CyclicLR(optimizer, 0.01, 0.1, step_size_up=5, base_momentum=0)

    found, expected = (losses_with(compile, optim.SGD, None, cycle) for compile in (True, False))
    assert found == pytest.approx(expected, rel=1e-4)


class Late(optim.Optimizer):
    """It binds new values in its state, and hands the old ones on."""

    def __init__(self, params, lr):
        super().__init__(params, {"lr": lr})

    def update(self, param, grad, state, settings):
        last, older = state.get("last", grad * 0), state.get("older", grad * 0)
        state.update(last=grad * 1, older=last)
        param -= settings["lr"] * older


def test_an_optimizer_may_bind_new_values_in_its_state():
    assert losses_with(True, Late) == pytest.approx(losses_with(False, Late), rel=1e-4)


class Delayed(nn.Linear):
    """Two chains of buffers, of different shapes, in which each takes the one before's value."""

    def __init__(self):
        super().__init__(2, 2)
        for number in range(6):
            self.register_buffer(f"past{number}", tg.zeros(1 + number % 2))

    def forward(self, x):
        past = list(self.buffers())
        out = super().forward(x) + past[4] * past[5]
        for buffer, new in zip(past[::-1], [*past[3::-1], x[0], x[0, 0]], strict=True):
            buffer.copy_(new)
        return out


def test_buffers_may_hand_their_values_on():
    assert_alike(make=Delayed)


class Odd(nn.Linear):
    def __init__(self, quirk):
        super().__init__(2, 2)
        self.quirk, self.calls = quirk, 0
        self.rng, self.generator = np.random.default_rng(0), tg.Generator()

    def forward(self, x):
        out = super().forward(x)
        if self.quirk == "read" and out.sum() > 0:
            out = out * 2
        if self.quirk == "numpy":
            out = out + tg.tensor(np.random.rand(2)).float()
        if self.quirk == "counter":
            self.calls += 1
        if self.quirk == "rare" and random.random() < 1e-9:
            out = -out
        if self.quirk == "rng" and self.rng.random() < 1e-9:
            out = -out
        if self.quirk == "generator":
            out = out + tg.rand(2, generator=self.generator)
        if self.quirk == "mask":
            out = out + out[out > 0].sum()
        return out


@pytest.mark.parametrize(
    "quirk, cause",
    [
        ("read", r"reads a tensor's value.*line \d+: if self.quirk == \"read\""),
        ("numpy", "second trace differs.*np.random.rand"),
        ("counter", "second trace differs"),
        ("rare", "second trace differs"),
        ("rng", "second trace differs"),
        ("generator", "generator of its own.*tg.rand"),
        ("mask", r"shape of a result depends.*out\[out > 0\]"),
    ],
)
def test_what_cannot_be_traced_is_refused(quirk, cause):
    with pytest.raises(RuntimeError, match=cause):
        fit(True, lambda: Odd(quirk))


def long_auto_run(model=None, **options):
    """A run that is planned to be long enough to compile, and is stopped after two epochs."""
    tg.manual_seed(0)
    model = model or tg.models.MLP(2, [27], 2)
    adam = optim.Adam([{"params": model.parameters(), "betas": [0.9, 0.99]}])
    options = {"max_epochs": 10**6, "patience": None, "progress": False} | options
    trainer = tg.Trainer(model, nn.CrossEntropyLoss(), adam, **options)
    trainer.on_epoch_end = lambda history: history.epochs < 2 or setattr(trainer, "max_epochs", 2)
    return trainer


def test_clipping_and_a_list_of_betas_compile():
    found, expected = (
        long_auto_run(compile=compile, clip_grad_norm=0.05).fit(*tg.datasets.moons())
        for compile in ("auto", False)
    )
    assert found.path == "compiled" and found.val_loss == pytest.approx(expected.val_loss, 1e-4)


@pytest.mark.parametrize("owner", ["optimizer", "class", "layer"])
@pytest.mark.parametrize("name", ["step", "zero_grad"])
def test_auto_calls_what_the_user_has_wrapped(monkeypatch, owner, name):
    trainer, calls = long_auto_run(), []
    owners = {"optimizer": trainer.optimizer, "class": optim.Optimizer, "layer": nn.ReLU}
    name = "forward" if owner == "layer" else name
    inner = getattr(owners[owner], name)
    wrapper = functools.wraps(inner)(lambda *args: calls.append(1) or inner(*args))
    monkeypatch.setattr(owners[owner], name, wrapper)
    assert trainer.fit(*tg.datasets.moons()).path == "plain" and len(calls) >= 10


def test_auto_takes_plain_steps_when_the_compiler_fails_or_would_be_slow(monkeypatch):
    def broken(*args, **options):
        raise ImportError("Numba needs an older NumPy")

    monkeypatch.setattr("tinygrad_edu.training.compiled.epochs.compile_step", broken)
    history = long_auto_run().fit(*tg.datasets.moons())
    assert history.path == "plain" and "older NumPy" in history.path_reason
    assert history.val_loss == long_auto_run(compile=False).fit(*tg.datasets.moons()).val_loss
    with tg.check_mistakes(False):
        history = long_auto_run(tg.models.MLP(2, [4] * 20, 2)).fit(*tg.datasets.moons())
    assert history.path == "plain" and "so large a step" in history.path_reason


def test_a_primitive_of_ones_own_is_not_known_by_its_name():
    @primitive(elementwise=True)
    def tanh(x):
        return 3 * x

    tanh.rule("x", formula="3 · {grad}")(lambda grad: 3 * grad)

    class Own(nn.Linear):
        def forward(self, x):
            return tanh(super().forward(x))

    found, expected = (fit(compile, lambda: Own(2, 2)).history for compile in (True, False))
    assert found.train_loss == pytest.approx(expected.train_loss, rel=1e-4)


def test_auto_chooses_from_the_model_and_the_work_alone():
    def stop(history):
        raise KeyboardInterrupt

    def hooked():
        model = tg.models.MLP(2, [27], 2)
        model.fc1.register_forward_hook(lambda *args: None)
        return model

    long = {"max_epochs": 10**5, "patience": None, "on_epoch_end": stop}
    loader = (DataLoader(TensorDataset(*map(tg.tensor, tg.datasets.moons())), 8),)
    for options, path, reason in [
        ({}, "plain", "too few"),
        (long, "compiled", "should repay"),
        (long | {"make": lambda: Odd("")}, "plain", "own modules"),
        (long | {"make": hooked}, "plain", "no hooks"),
        (long | {"data": loader}, "plain", "DataLoader"),
    ]:
        history = fit("auto", **options).history
        assert history.path == path and reason in history.path_reason


PROGRAM = """
import sys, tinygrad_edu as tg
tg.manual_seed(0)
model = tg.models.LinearRegression(1)
sgd = tg.optim.SGD(model.parameters(), lr=0.1)
loss = lambda out, y: (out - y).erf().expm1().abs().log1p().pow(2.5).sin().mean()
history = tg.Trainer(model, loss, sgd, compile=True, progress=False, max_epochs=9).fit(*tg.datasets.polynomial(200))
print(history.train_loss, "numba" in sys.modules)
"""


def test_the_cache_serves_other_processes_and_damage_to_it_changes_nothing(tmp_path):
    def start():
        settings = {
            "TINYGRAD_EDU_CACHE": str(tmp_path),
            "PYTHONPATH": str(Path(__file__).parents[2]),
        }
        command = [sys.executable, "-c", PROGRAM]
        return subprocess.Popen(
            command, env=os.environ | settings, stdout=subprocess.PIPE, text=True
        )

    def result(process):
        return process.communicate()[0].strip().rsplit(" ", 1)

    (losses, _), (other, _) = map(result, [start(), start()])
    assert other == losses and result(start()) == [losses, "False"]
    (file,) = tmp_path.iterdir()
    data = bytearray(file.read_bytes())
    data[len(data) // 2] ^= 1
    file.write_bytes(data)
    assert result(start()) == [losses, "True"]


def test_runs_in_threads_trace_and_train_without_disturbing_each_other():
    def trainers():
        for seed in range(4):
            tg.manual_seed(seed)
            model = tg.models.MLP(2, [27], 2, activation=nn.Tanh, dropout=0.2)
            options = {
                "max_epochs": 4,
                "batch_size": 9 + seed,
                "progress": False,
                "compile": seed > 0,
            }
            yield tg.Trainer(
                model, nn.CrossEntropyLoss(), optim.SGD(model.parameters(), lr=0.05), **options
            )

    def losses(trainer):
        return trainer.fit(*tg.datasets.moons()).val_loss

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(4) as pool:
            together = list(pool.map(losses, list(trainers())))
    finally:
        sys.setswitchinterval(interval)
    assert together == list(map(losses, trainers()))
