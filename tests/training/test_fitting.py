import functools
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from sklearn import linear_model, metrics

import tinygrad_edu as tg
from tests.training.helpers import classifier, line, regressor, weights
from tinygrad_edu import nn, optim
from tinygrad_edu.utils.data import DataLoader, TensorDataset

IRIS = tg.datasets.iris()


class Spy(nn.Module):
    """Notes the first feature of the rows that it sees."""

    def __init__(self, outputs=1):
        super().__init__()
        self.layer, self.trained, self.judged = nn.Linear(1, outputs), [], []

    def forward(self, x):
        assert tg.is_grad_enabled() == self.training
        (self.trained if self.training else self.judged).append(x[:, 0].long().tolist())
        return self.layer(x)


def spy_on(y, loss, outputs=1, **options):
    spy = Spy(outputs)
    sgd = optim.SGD(spy.parameters(), lr=0)
    trainer = tg.Trainer(spy, loss, sgd, **{"max_epochs": 1, "progress": False} | options)
    with tg.check_mistakes(False):  # it is not meant to learn
        return spy, trainer.fit(np.arange(len(y)), y)


def test_the_split_of_sorted_data_keeps_every_class_on_both_sides():
    y = np.repeat([0, 1, 2], [80, 18, 2])
    spy, history = spy_on(y, nn.CrossEntropyLoss(), 3)
    trained = sum(spy.trained, [])  # noqa: RUF017
    assert len(trained) == len(set(trained)) == history.train_rows == 80
    assert np.bincount(y[spy.judged[-1]]).tolist() == [16, 3, 1]
    assert not set(trained) & set(spy.judged[-1])
    assert spy_on(y, nn.CrossEntropyLoss(), 3, seed=1)[0].judged[-1] != spy.judged[-1]


def test_an_ordered_split_holds_out_the_end():
    spy, _ = spy_on(np.zeros(50), nn.MSELoss(), split="ordered", shuffle=False, batch_size=None)
    assert spy.trained == [list(range(40))] and spy.judged[-1] == list(range(40, 50))


@pytest.mark.parametrize("batch_size, sizes", [(1, [1] * 7), (3, [3, 3, 1]), (None, [7]), (9, [7])])
@pytest.mark.parametrize("reduction", ["mean", "sum"])
def test_train_loss_is_the_mean_over_rows_without_the_penalty(batch_size, sizes, reduction):
    y, loss = np.arange(7.0) ** 2, nn.MSELoss(reduction=reduction)
    spy, history = spy_on(y, loss, batch_size=batch_size, validation_split=0, l1=3, l2=3)
    assert [len(batch) for batch in spy.trained] == sizes
    expected = np.mean((spy.layer.weight.item() * np.arange(7) + spy.layer.bias.item() - y) ** 2)
    assert history.train_loss == pytest.approx([expected], rel=1e-5)
    assert history.val_loss == [] and history.best_epoch == 0


def test_training_metrics_use_at_most_2000_fixed_rows():
    spy, _ = spy_on(np.zeros(3000), nn.MSELoss(), max_epochs=2, batch_size=None)
    rows = [row for batch in spy.judged[1:] for row in batch]
    assert len(rows) == 3 * (2000 + 600) and rows[:2600] == rows[2600:5200] == rows[5200:]


def test_both_sides_are_measured_in_eval_mode():
    trainer = classifier(dropout=0.5, metrics=[tg.metrics.accuracy], restore_best=False)
    history = trainer.fit(*IRIS, validation_data=IRIS)
    assert history.train_metrics == history.val_metrics
    assert history.train_loss[-1] > 1.2 * history.val_loss[-1]
    assert trainer.evaluate(*IRIS) == {name: v[-1] for name, v in history.val_metrics.items()}


def test_the_loss_of_a_large_set_is_that_of_one_batch_under_class_weights():
    X, y = tg.datasets.digits()
    order = np.argsort(y)
    loss = nn.CrossEntropyLoss(weight=tg.arange(1.0, 11.0), ignore_index=3)
    trainer = classifier(64, 10, loss=loss)
    expected = loss(trainer.model(tg.tensor(X)), tg.tensor(y)).item()
    assert trainer.evaluate(X[order], y[order])["loss"] == pytest.approx(expected, rel=1e-5)


def test_modes_are_put_back_and_a_frozen_layer_stays_frozen():
    trainer = classifier(dropout=0.9)
    trainer.model[2].eval()
    history = trainer.fit(*IRIS)
    assert [layer.training for layer in trainer.model] == [True, True, False, True]
    assert history.train_loss == classifier().fit(*IRIS).train_loss
    trainer = classifier(dropout=0.9)
    trainer.model.eval()
    with tg.no_grad():
        assert trainer.fit(*IRIS).train_loss == classifier(dropout=0.9).fit(*IRIS).train_loss
    assert not any(module.training for module in trainer.model.modules())
    assert all(parameter.grad is None for parameter in trainer.model.parameters())


def test_the_same_seeds_give_the_same_bits_in_threads_and_leave_the_global_stream_alone():
    trainers = [classifier(dropout=0.3, seed=seed) for seed in (0, 0, 0, 1)]
    state = tg.get_rng_state()
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda trainer: trainer.fit(*IRIS), trainers))
    assert tg.equal(state, tg.get_rng_state())
    assert [np.array_equal(weights(t.model), weights(trainers[0].model)) for t in trainers] == [
        *[True] * 3,
        False,
    ]


def test_a_second_fit_goes_on_with_a_new_history():
    whole = classifier(dropout=0.2, validation_split=0, max_epochs=6).fit(*IRIS)
    trainer = classifier(dropout=0.2, validation_split=0, max_epochs=3)
    first, second = trainer.fit(*IRIS), trainer.fit(*IRIS)
    assert first.train_loss + second.train_loss == whole.train_loss


def penalised(make_optimizer, epochs, **penalty):
    X, y = line(50, 6)
    model = tg.models.LinearRegression(6).double()
    options = {"batch_size": None, "validation_split": 0, "progress": False, "max_epochs": epochs}
    tg.Trainer(model, nn.MSELoss(), make_optimizer(model.parameters()), **options, **penalty).fit(
        X, y
    )
    return weights(model)


def solution(estimator):
    estimator.fit(*line(50, 6))
    return np.append(estimator.coef_, estimator.intercept_)


SGD = functools.partial(optim.SGD, lr=0.2)
MOMENTUM = functools.partial(optim.SGD, lr=0.003, momentum=0.8)
ADAM = functools.partial(optim.Adam, lr=0.01)


@pytest.mark.parametrize(
    "make, epochs", [(SGD, 150), (MOMENTUM, 600), (ADAM, 900), (optim.LBFGS, 2)]
)
def test_every_optimizer_reaches_ridge(make, epochs):
    ridge = solution(linear_model.Ridge(alpha=50 * 0.3))
    assert penalised(make, epochs, l2=0.3) == pytest.approx(ridge, abs=1e-4)


def test_plain_sgd_reaches_lasso_with_the_same_exact_zeros():
    lasso, ours = solution(linear_model.Lasso(alpha=0.8, tol=1e-12)), penalised(SGD, 200, l1=1.6)
    assert ours == pytest.approx(lasso, abs=1e-6)
    assert (ours == 0).tolist() == (lasso == 0).tolist() and (ours == 0).sum() >= 2


@pytest.mark.parametrize("make", [MOMENTUM, ADAM])
def test_other_optimizers_reach_lasso_by_the_subgradient(make):
    lasso = solution(linear_model.Lasso(alpha=0.5))
    assert penalised(make, 700, l1=1.0) == pytest.approx(lasso, abs=0.02)


def test_weight_decay_is_twice_l2():
    X, y = line()
    first, second = regressor(l2=0.1), regressor()
    second.optimizer = optim.SGD(optim.decay_groups(second.model, 0.2), lr=0.1)
    assert first.fit(X, y).val_loss == pytest.approx(second.fit(X, y).val_loss, rel=1e-5)


@pytest.mark.parametrize("outputs, loss", [(1, nn.BCEWithLogitsLoss()), (2, nn.CrossEntropyLoss())])
def test_a_metric_gets_probabilities_if_it_asks_for_them(outputs, loss):
    X, y = tg.datasets.moons(noise=0.3)
    y = np.array(["no", "yes"])[y]
    recall = functools.partial(metrics.recall_score, pos_label="yes")
    scores = [metrics.roc_auc_score, metrics.log_loss, recall, tg.metrics.confusion_matrix]
    trainer = classifier(2, outputs, loss=loss, metrics=scores, max_epochs=3)
    trainer.fit(X, y)
    found = trainer.evaluate(X, y)
    assert found["roc_auc_score"] == metrics.roc_auc_score(y, trainer.predict_proba(X)[:, 1])
    assert found["log_loss"] == pytest.approx(found["loss"], rel=1e-4)
    assert found["recall_score"] == recall(y, trainer.predict(X))
    assert found["confusion_matrix"].sum() == len(y)


@pytest.mark.parametrize("with_validation", [True, False])
def test_it_trains_from_a_loader(with_validation):
    X, y = IRIS
    loader = DataLoader(TensorDataset(tg.tensor(X).double(), tg.tensor(y * 10)), 16, shuffle=True)
    trainer = classifier(metrics=[tg.metrics.accuracy], max_epochs=25)
    history = trainer.fit(loader, validation_data=loader if with_validation else None)
    assert (history.train_rows, history.val_rows) == ((150, 150) if with_validation else (120, 30))
    assert trainer.evaluate(loader)["accuracy"] == np.mean(trainer.predict(X) == y * 10) > 0.9
    assert np.array_equal(trainer.predict(DataLoader(loader.dataset, 16)), trainer.predict(X))


def test_a_scheduler_steps_each_epoch_or_each_batch():
    trainer = regressor(max_epochs=3)
    trainer.scheduler = optim.lr_scheduler.ExponentialLR(trainer.optimizer, 0.5)
    assert trainer.fit(*line()).learning_rate == [0.1, 0.05, 0.025]
    trainer.scheduler = optim.lr_scheduler.OneCycleLR(trainer.optimizer, 0.1, total_steps=6)
    trainer.fit(*line())
    assert trainer.scheduler.last_epoch == 6
    trainer.scheduler = optim.lr_scheduler.ReduceLROnPlateau(trainer.optimizer)
    assert min(trainer.fit(*line()).val_loss) == pytest.approx(trainer.scheduler.best, rel=1e-3)


def test_the_progress_line_shows_the_sizes(capsys):
    classifier(progress=True, max_epochs=2).fit(*IRIS)
    assert "120 training rows, 30 validation" in capsys.readouterr().err


def test_the_plot_shows_the_curves_that_are_measured_alike():
    history = classifier(dropout=0.5, metrics=[tg.metrics.accuracy]).fit(*IRIS)
    loss, accuracy = history.plot().axes
    assert list(loss.lines[0].get_ydata()) == history.train_metrics["loss"]
    assert list(accuracy.lines[1].get_ydata()) == history.val_metrics["accuracy"]
    history = regressor(validation_split=0).fit(*line())
    assert list(history.plot().axes[0].lines[0].get_ydata()) == history.train_loss
