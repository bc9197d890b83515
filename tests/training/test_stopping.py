import pickle

import numpy as np
import pytest

import tinygrad_edu as tg
from tests.training.helpers import classifier, line, regressor, weights
from tinygrad_edu import nn, optim
from tinygrad_edu.training import DivergenceError

IRIS = tg.datasets.iris()


def scripted(scores, **options):
    """A run whose validation score follows a script: the start first, then each epoch."""
    X, y = line()
    remaining, seen = iter(scores), []

    def score(y_true, y_pred):
        return next(remaining) if len(y_true) == 12 else 0

    trainer = regressor(
        lr=0.01,
        monitor=score,
        mode="min",
        max_epochs=len(scores) - 1,
        on_epoch_end=lambda history: seen.append(weights(trainer.model)),
        **options,
    )
    start = weights(trainer.model)
    return trainer.fit(X, y), weights(trainer.model), seen, start


def test_patience_counts_epochs_in_a_row_without_a_new_best():
    history, end, seen, _ = scripted([9, 5, 6, 6, 4, 4, 7, 7, 1, 1], patience=3)
    assert (history.epochs, history.best_epoch) == (7, 3)
    assert "patience" in history.stop_reason
    assert np.array_equal(end, seen[3])


def test_the_best_weights_come_back_after_the_last_epoch_too():
    history, end, seen, _ = scripted([9, 5, 3, 4], patience=None)
    assert "max_epochs" in history.stop_reason and np.array_equal(end, seen[1])


def test_a_gain_below_min_delta_does_not_renew_patience_but_its_weights_are_kept():
    history, end, seen, _ = scripted([9, 5, 4.9, 4.8, 1], patience=2, min_delta=0.5)
    assert history.epochs == 3 and np.array_equal(end, seen[2])


def test_the_starting_weights_stay_if_no_epoch_beats_them():
    with pytest.warns(tg.MistakeWarning, match="No epoch had a better validation score"):
        history, end, _, start = scripted([1, 2, 2, 2], patience=2)
    assert history.best_epoch is None and "starting weights" in history.stop_reason
    assert np.array_equal(end, start)


def test_a_score_that_is_always_nan_is_told():
    with pytest.warns(tg.MistakeWarning, match="score was NaN in every epoch"):
        scripted([np.nan] * 3)


def test_restore_best_false_keeps_the_last_weights():
    history, end, seen, _ = scripted([9, 1, 2, 3], restore_best=False)
    assert history.best_epoch == 0 and np.array_equal(end, seen[-1])


@pytest.mark.parametrize("error", [KeyboardInterrupt, ZeroDivisionError])
def test_weights_and_buffers_come_back_when_a_step_is_cut_short(error):
    class Counting(nn.Linear):
        def __init__(self):
            super().__init__(1, 1)
            self.register_buffer("steps", tg.zeros(()))

        def forward(self, x):
            if self.training:
                self.steps += 1
                if self.steps == 8:
                    raise error
            return super().forward(x)

    model, seen = Counting(), []
    sgd = optim.SGD(model.parameters(), lr=0.05)
    record = lambda history: seen.append(weights(model))  # noqa: E731
    trainer = tg.Trainer(model, nn.MSELoss(), sgd, progress=False, on_epoch_end=record)
    if error is KeyboardInterrupt:
        assert "Interrupted" in trainer.fit(*line()).stop_reason
    else:
        with pytest.raises(error):
            trainer.fit(*line())
    assert trainer.history.epochs == 3 and model.steps == 6 and model.training
    assert np.array_equal(weights(model), seen[trainer.history.best_epoch])


def test_a_known_metric_is_watched_in_its_own_direction():
    history = classifier(metrics=[tg.metrics.accuracy], monitor="accuracy").fit(*IRIS)
    assert history.best_epoch == np.argmax(history.val_metrics["accuracy"]) > 0
    history = classifier(monitor=tg.metrics.error_rate).fit(*IRIS)
    assert history.best_epoch == np.argmin(history.val_metrics["error_rate"]) > 0


def test_an_unknown_metric_needs_a_direction():
    with pytest.raises(ValueError, match="mode='max'"):
        classifier(monitor=lambda y_true, y_pred: 0)


@pytest.mark.parametrize(
    "options",
    [
        {"validation_split": 0},
        {"patience": 1},
        {"patience": 3, "restore_best": False},
        {"batch_size": None, "max_epochs": 4},
    ],
)
@pytest.mark.parametrize("scale", [6, 1e3, 1e25])
def test_divergence_raises_and_leaves_finite_weights(options, scale):
    X, y = line()
    trainer = regressor(**options)
    with pytest.raises(DivergenceError, match=r"learning rate.*scale the features") as caught:
        trainer.fit(X * scale, y)
    assert np.abs(weights(trainer.model)).max() < 100
    assert caught.value.history is trainer.history
    assert pickle.loads(pickle.dumps(caught.value)).history.epochs == trainer.history.epochs


def test_a_fit_after_divergence_is_not_spoiled_by_old_momentum():
    model = nn.Linear(1, 1)
    sgd = optim.SGD(model.parameters(), lr=50, momentum=0.9)
    trainer = tg.Trainer(model, nn.MSELoss(), sgd, progress=False)
    with pytest.raises(DivergenceError):
        trainer.fit(*line())
    sgd.param_groups[0]["lr"] = 0.02
    assert min(trainer.fit(*line()).val_loss) < 0.2


def test_a_wobble_from_a_start_near_zero_is_no_divergence():
    X, _ = line()
    model = nn.Linear(1, 1)
    y = model(tg.tensor(X).float()).detach() + 1e-6
    adam = optim.Adam(model.parameters(), lr=0.05)
    with pytest.warns(tg.MistakeWarning, match="No epoch"):
        history = tg.Trainer(model, nn.MSELoss(), adam, patience=2, progress=False).fit(X, y)
    assert max(history.train_loss) > 1e4 * history.start["train"]
    assert history.best_epoch is None


@pytest.mark.parametrize("target", [0, 1e-6])
def test_a_wobble_on_tiny_targets_is_no_divergence(target):
    X, y = line()
    trainer = regressor(max_epochs=30)
    trainer.fit(X, y * target)
    trainer.optimizer, trainer.patience = optim.Adam(trainer.model.parameters(), lr=0.05), 1
    history = trainer.fit(X, y * target)
    assert history.train_metrics["loss"][-1] > 1e4 * history.start["train"]


def test_a_run_that_ends_very_far_up_has_diverged_even_if_it_is_falling():
    trainer = regressor(batch_size=None, validation_split=0, max_epochs=6)
    trainer.optimizer = optim.SGD(trainer.model.parameters(), lr=1e4)
    trainer.on_epoch_end = lambda history: trainer.optimizer.param_groups[0].update(lr=0.01)
    with pytest.raises(DivergenceError):
        trainer.fit(*line())
    assert trainer.history.train_loss[-1] < trainer.history.train_loss[1]
