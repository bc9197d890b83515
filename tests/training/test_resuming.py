"""Whatever can change a resumed run's result is restored, or applied, or refused by name."""

import contextvars
import inspect
import os
import random
import signal
import sys
from functools import partial
from pathlib import Path

import numpy as np
import pytest

import tinygrad_edu as tg
from tests.training.helpers import line, weights
from tinygrad_edu import nn, optim, serialization
from tinygrad_edu.optim import lr_scheduler
from tinygrad_edu.training import DivergenceError
from tinygrad_edu.utils.data import DataLoader, TensorDataset

X, Y = line(60, 2)


@pytest.fixture(autouse=True)
def _in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


class Scaled(nn.Module):
    """A loss with a parameter and a setting of its own."""

    def __init__(self, share=1.0):
        super().__init__()
        self.log_scale, self.share = nn.Parameter(tg.zeros(())), share

    def forward(self, out, y):
        return ((out - y).square() * (-self.log_scale).exp()).mean() + self.share * self.log_scale


def trainer(epochs, loss=None, lr=0.02, decay=0.01, schedule=None, slope=0.1, **options):
    tg.manual_seed(0)
    model = nn.Sequential(nn.Linear(2, 4), nn.LeakyReLU(slope), nn.Dropout(0.1), nn.Linear(4, 1))
    loss = loss or nn.HuberLoss()
    groups = optim.decay_groups(model, decay)
    groups[1]["params"] += list(getattr(loss, "parameters", list)())
    sgd = optim.SGD(groups, lr=lr, momentum=0.5)
    options = {"checkpoint": "run", "progress": False, "patience": None} | options
    options["scheduler"] = schedule and schedule(sgd)
    return tg.Trainer(model, loss, sgd, max_epochs=epochs, **options)


def steps(gamma):
    return lambda sgd: lr_scheduler.StepLR(sgd, 1, gamma)


def chained(gamma):
    return lambda sgd: lr_scheduler.ChainedScheduler([steps(0.9)(sgd), steps(gamma)(sgd)])


def power(p):
    return lambda out, y: (out - y).abs().pow(p).mean()


def monitoring(p):
    metrics = {"miss": lambda y, guess: float(np.mean(np.abs(y - guess) ** p))}
    return {"metrics": metrics, "monitor": "miss", "mode": "min"}


@pytest.mark.parametrize(
    "first, second, named",
    [
        ({}, {"decay": 0.5}, "the optimizer's weight_decay"),
        ({}, {"loss": nn.HuberLoss(delta=0.2)}, r"loss options \(delta\)"),
        ({"loss": Scaled(1)}, {"loss": Scaled(2)}, r"loss options \(share\)"),
        ({"loss": power(2)}, {"loss": power(3)}, "what the model or the loss computes"),
        (monitoring(2), monitoring(3), "what miss computes"),
        ({}, {"slope": 0.5}, r"layers \(1.negative_slope\)"),
        ({}, {"clip_grad_norm": 1}, "clip_grad_norm"),
        ({"schedule": steps(0.9)}, {"schedule": steps(0.5)}, "the scheduler's gamma"),
        ({"schedule": chained(0.9)}, {"schedule": chained(0.5)}, "the scheduler's gamma"),
    ],
)
def test_a_change_is_refused_by_name_and_nothing_is_touched(first, second, named):
    trainer(2, **first).fit(X, Y)
    refused = trainer(4, **second)
    before = weights(refused.model)
    with pytest.raises(ValueError, match=f"differed in: {named}\\."):
        refused.fit(X, Y, resume=True)
    assert np.array_equal(weights(refused.model), before)


def loader(x=X, y=Y, batch_size=16):
    rows = TensorDataset(tg.tensor(x), tg.tensor(y))
    return DataLoader(rows, batch_size, shuffle=True, drop_last=True, generator=tg.Generator())


@pytest.mark.parametrize(
    "change, named",
    [({"y": -Y}, "labels"), ({"x": -X}, "inputs"), ({"batch_size": 8}, "batch_size")],
)
def test_a_change_in_a_loader_is_refused(change, named):
    trainer(2).fit(loader())
    with pytest.raises(ValueError, match=f"the loader's {named}"):
        trainer(4).fit(loader(**change), resume=True)


class Noisy(TensorDataset):
    def __getitem__(self, row):
        x, y = super().__getitem__(row)
        return x + 0.1 * (random.random() + np.random.rand()), y


def test_a_loader_may_draw_from_python_and_numpy():
    def fit(epochs, path):
        random.seed(0)
        np.random.seed(0)
        data = DataLoader(Noisy(tg.tensor(X), tg.tensor(Y)), 16)
        return trainer(epochs, checkpoint=path).fit(data, resume=path is not None).val_loss

    fit(2, "run")
    assert fit(4, "run") == fit(4, None)


def test_a_loss_keeps_its_parameters_and_a_callback_its_changes():
    def fit(epochs, path):
        made = trainer(epochs, Scaled(), checkpoint=path)
        made.model[0].requires_grad_(False)
        sgd = made.optimizer = optim.SGD(
            [*made.model[3].parameters(), made.loss.log_scale], lr=0.05
        )

        def meddle(history):
            made.loss.share *= 0.9
            made.model[2].p += 0.05
            sgd.param_groups[0]["lr"] *= 0.8
            if history.epochs == 2:
                made.model[0].requires_grad_(True)
                sgd.add_param_group({"params": list(made.model[0].parameters()), "lr": 0.01})

        made.on_epoch_end = meddle
        history = made.fit(X, Y, resume=path is not None)
        return vars(history), weights(made.model).tolist(), made.loss.log_scale.item()

    fit(2, "run")
    fit(3, "run")
    assert fit(5, "run") == fit(5, None)


def test_a_callback_that_was_cut_short_is_called_again():
    def fit(path, fail_after=None):
        def halve(history):
            assert path is None or len(tg.load(path)["history"]["train_loss"]) == history.epochs
            if history.epochs == fail_after:
                raise ZeroDivisionError
            made.optimizer.param_groups[0]["lr"] /= 2

        made = trainer(4, checkpoint=path, on_epoch_end=halve)
        return vars(made.fit(X, Y, resume=path is not None))

    with pytest.raises(ZeroDivisionError):
        fit("run", 2)
    assert fit("run") == fit(None)


def test_a_rate_that_is_set_between_two_fits_is_applied():
    made = trainer(2, schedule=steps(0.5))
    made.fit(X, Y)
    made.max_epochs, made.optimizer.param_groups[0]["lr"] = 4, 0.02
    assert made.fit(X, Y, resume=True).learning_rate == [0.02, 0.01, 0.02, 0.01]


@pytest.mark.parametrize("is_new_script", [True, False])
@pytest.mark.parametrize(
    "schedule", [None, steps(0.99), lambda sgd: lr_scheduler.LambdaLR(sgd, lambda _: 1)]
)
def test_after_a_divergence_a_lower_rate_resumes(is_new_script, schedule):
    def make(lr):
        return trainer(25, nn.MSELoss(), lr, schedule=schedule, batch_size=None, slope=1.0)

    made = make(0.9)
    with pytest.raises(DivergenceError):
        made.fit(X, Y)
    assert os.path.exists("run")
    if is_new_script:
        made = make(0.05)
    else:
        for group in made.optimizer.param_groups:
            group["lr"] = 0.05
        if schedule:
            made.scheduler.base_lrs = [0.05, 0.05]
    history = made.fit(X, Y, resume=True)
    assert history.epochs == 25 and history.val_loss[-1] < 0.5 and history.learning_rate[-1] <= 0.05
    if is_new_script:
        assert vars(make(0.05).fit(X, Y, resume=True)) == vars(history)


def test_a_checkpoint_that_is_in_use_is_refused():
    def intrude(history):
        for resume in True, False:
            with pytest.raises(BlockingIOError, match="in use by another run"):
                trainer(2).fit(X, Y, resume=resume)

    trainer(2, on_epoch_end=intrude).fit(X, Y)
    assert trainer(3).fit(X, Y, resume=True).epochs == 3


def test_a_save_does_not_take_more_python_as_the_history_grows(monkeypatch):
    encode, calls = serialization.Encoder.encode, []
    monkeypatch.setattr(serialization.Encoder, "encode", lambda *a: calls.append(1) or encode(*a))
    counts = []
    trainer(30, on_epoch_end=lambda _: counts.append(len(calls))).fit(X, Y)
    assert counts[-1] - counts[-2] == counts[3] - counts[2] > 50


def test_a_rename_that_is_refused_for_a_moment_does_not_end_the_fit(monkeypatch):
    replace, answers = os.replace, iter([False, False, True] * 2)

    def busy(*paths):
        if not next(answers):
            raise PermissionError(13, "The file is being used by another process")
        replace(*paths)

    monkeypatch.setattr(os, "replace", busy)
    assert trainer(2).fit(X, Y).epochs == tg.load("run")["history"]["train_loss"].size == 2


@pytest.mark.parametrize(
    "schedule",
    [
        lambda sgd: lr_scheduler.OneCycleLR(sgd, 6.0, total_steps=60),
        lambda sgd: lr_scheduler.LambdaLR(sgd, lambda epoch: 1.0),
        lambda sgd: lr_scheduler.SequentialLR(
            sgd, [lr_scheduler.LinearLR(sgd, 0.01), steps(0.99)(sgd)], [2]
        ),
    ],
)
def test_a_scheduler_does_not_undo_a_rate_that_was_lowered_after_a_divergence(schedule):
    made = trainer(30, nn.MSELoss(), lr=3.0, schedule=schedule)
    with pytest.raises(DivergenceError):
        made.fit(X, Y)
    for group in made.optimizer.param_groups:
        group["lr"] /= 100
    assert made.fit(X, Y, resume=True).val_loss[-1] < 1


def test_another_option_of_the_monitored_metric_is_refused():
    def error(truth, guess, power):
        return np.mean(np.abs(truth - guess) ** power)

    trainer(2, monitor=partial(error, power=1), mode="min").fit(X, Y)
    with pytest.raises(ValueError, match="the monitored metric's options"):
        trainer(4, monitor=partial(error, power=2), mode="min").fit(X, Y, resume=True)


def test_a_stream_of_the_loss_and_a_note_on_the_history_are_restored():
    class Noisy(nn.Module):
        def __init__(self):
            super().__init__()
            self.stream = tg.Generator().manual_seed(1)

        def forward(self, out, y):
            return (out - y + tg.randn(y.shape, generator=self.stream) / 100).square().mean()

    trainer(2, Noisy(), on_epoch_end=lambda history: setattr(history, "note", 7)).fit(X, Y)
    resumed = trainer(4, Noisy()).fit(X, Y, resume=True)
    assert resumed.val_loss == trainer(4, Noisy(), checkpoint=None).fit(X, Y).val_loss
    assert resumed.note == 7


# Ctrl-C


@pytest.fixture
def ctrl_c():
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
    yield lambda: signal.raise_signal(signal.SIGINT)
    signal.signal(signal.SIGINT, usual)


@pytest.mark.parametrize(("compile", "step"), [(False, 2), (False, 14), (True, 14)])
def test_ctrl_c_leaves_the_scheduler_in_step_and_the_run_can_go_on(ctrl_c, compile, step):
    class Cycle(lr_scheduler.OneCycleLR):
        stop_at = None

        def step(self):
            if self.last_epoch == Cycle.stop_at:
                Cycle.stop_at = None
                ctrl_c()
            super().step()

    def make(path):
        model = nn.Linear(2, 1)
        nn.init.zeros_(model.weight), nn.init.zeros_(model.bias)
        adam = optim.Adam(model.parameters())
        options = {"batch_size": 8, "max_epochs": 4, "compile": compile, "progress": False}
        schedule = Cycle(adam, 0.1, total_steps=24)
        return tg.Trainer(model, nn.MSELoss(), adam, scheduler=schedule, checkpoint=path, **options)

    expected, made, Cycle.stop_at = make(None).fit(X, Y), make("run"), step
    assert made.fit(X, Y).interrupted and tg.is_grad_enabled()
    assert made.scheduler.last_epoch == made.optimizer.state[made.model.bias]["step"]
    assert vars(made.fit(X, Y, resume=True)) == vars(expected)


def test_ctrl_c_waits_for_an_import(ctrl_c, tmp_path, monkeypatch):
    source = "import signal\nsignal.raise_signal(signal.SIGINT)\nis_whole = True"
    (tmp_path / "slow_library.py").write_text(source)
    monkeypatch.syspath_prepend(tmp_path)
    history = trainer(9, on_epoch_end=lambda _: __import__("slow_library")).fit(X, Y)
    assert history.interrupted and sys.modules.pop("slow_library").is_whole


def test_ctrl_c_stops_a_whole_experiment(ctrl_c):
    def fit(X, y, value):
        made = trainer(9, checkpoint=None, on_epoch_end=lambda _: ctrl_c())
        made.fit(X, y)
        return made

    with pytest.raises(KeyboardInterrupt):
        tg.experiments.error_curve(fit, X, Y, "width", [1, 2])


def test_ctrl_c_in_a_finalizer_is_not_lost(ctrl_c):
    class Temporary:
        def __del__(self):
            ctrl_c()

    assert trainer(9, on_epoch_end=lambda _: Temporary()).fit(X, Y).interrupted


def test_ctrl_c_at_any_call_of_predict_leaves_every_mode_as_it_was():
    made, kept = trainer(1), []
    made.fit(X, Y)

    def interrupt(frame, event, _):
        nonlocal calls_left
        calls_left -= event == "call" and not frame.f_code.co_flags & inspect.CO_GENERATOR
        if calls_left < 0:
            raise KeyboardInterrupt  # this also ends the profiling

    for calls in range(10_000):
        calls_left = calls
        try:
            sys.setprofile(interrupt)
            contextvars.copy_context().run(made.predict, X)
            break
        except KeyboardInterrupt as error:
            kept.append(error)  # as a notebook keeps the traceback
        finally:
            sys.setprofile(None)
        assert tg.is_grad_enabled() and all(layer.training for layer in made.model.modules())
    assert len(kept) > 50


def test_ctrl_c_waits_for_a_part_of_the_package_that_loads_late(ctrl_c, monkeypatch):
    Path("late.py").write_text("import signal\nsignal.raise_signal(signal.SIGINT)\nis_whole = True")
    monkeypatch.setattr(tg, "__path__", [*tg.__path__, os.getcwd()])
    monkeypatch.setattr(tg, "_LAZY_MODULES", ["late"])
    with pytest.raises(KeyboardInterrupt):
        tg.late  # noqa: B018
    assert sys.modules.pop("tinygrad_edu.late") is vars(tg).pop("late")


def test_ctrl_c_between_the_fits_of_an_experiment_is_not_lost(ctrl_c):
    class Model:
        def predict(self, X):
            return X[:, 0]

        def __del__(self):
            ctrl_c()

    models = [lambda X: X[:, 0], lambda X: X[:, 0], Model()]
    with pytest.raises(KeyboardInterrupt):
        tg.experiments.bias_variance(
            lambda *_: models.pop(), lambda _: (X, Y), lambda X: Y, (X, Y), draws=3
        )


@pytest.mark.parametrize(
    "make, draw",
    [
        (np.random.default_rng, lambda stream: stream.random()),
        (lambda seed: np.random.Generator(np.random.MT19937(seed)), lambda s: s.random()),
        (np.random.RandomState, lambda stream: stream.rand()),
        (random.Random, lambda stream: stream.random()),
        (lambda seed: tg.Generator().manual_seed(seed), lambda s: tg.rand((), generator=s).item()),
    ],
)
def test_a_data_sets_own_random_stream_is_restored(make, draw):
    class Noisy:
        def __init__(self):
            self.stream = make(0)

        def __len__(self):
            return 40

        def __getitem__(self, row):
            return np.float32(X[row] + draw(self.stream)), np.float32(Y[row])

    def losses(epochs, file, resume=False):
        batches = DataLoader(Noisy(), 8)
        return trainer(epochs, checkpoint=file).fit(batches, resume=resume).val_loss

    losses(2, "stopped")
    assert losses(4, "stopped", resume=True) == losses(4, "whole") == losses(4, None)
