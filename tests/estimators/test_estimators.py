import functools

import numpy as np
import pandas as pd
import pytest
from sklearn import datasets
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.preprocessing import StandardScaler

import tinygrad_edu as tg
from tinygrad_edu import nn, optim
from tinygrad_edu.nn import functional as F
from tinygrad_edu.sklearn import Classifier, Regressor

IRIS = tg.datasets.iris()
DIABETES = datasets.load_diabetes(return_X_y=True, scaled=False)


def test_the_defaults_classify_raw_data():
    X, X_test, y, y_test = tg.datasets.train_test_split(*datasets.load_wine(return_X_y=True))
    assert Classifier().fit(X, y).score(X_test, y_test) > 0.95


def test_the_defaults_fit_large_units():
    X, y = datasets.make_friedman1(500, random_state=0)
    X, X_test, y, y_test = tg.datasets.train_test_split(1000 + 4000 * X, 20_000 * y)
    regressor = Regressor().fit(X, y)
    assert regressor.score(X_test, y_test) > 0.93
    rescaled = Regressor().fit(X / 1e6, y + 1e12).predict(X_test / 1e6) - 1e12
    assert rescaled == pytest.approx(regressor.predict(X_test), rel=1e-4)


@pytest.mark.parametrize(
    "data",
    [DIABETES, tg.datasets.house_prices(), datasets.load_linnerud(return_X_y=True)],
    ids=["diabetes", "five houses", "three targets"],
)
def test_linear_regression_is_least_squares_in_the_users_units(data):
    ours, theirs = Regressor(()).fit(*data), LinearRegression().fit(*data)
    assert ours.coef_.shape == theirs.coef_.shape
    assert ours.coef_ == pytest.approx(theirs.coef_, rel=1e-3)
    assert ours.intercept_ == pytest.approx(theirs.intercept_, rel=1e-3)
    assert ours.history_.stop_reason.startswith("The training loss settled")


def test_l2_is_ridge_on_standardised_features():
    X, y = DIABETES
    ridge = Ridge(alpha=0.5 * len(X)).fit(StandardScaler().fit_transform(X), y)
    assert Regressor((), l2=0.5).fit(X, y).coef_ * X.std(0) == pytest.approx(ridge.coef_, rel=1e-4)


def test_l1_under_plain_sgd_gives_exact_zeros():
    X = np.random.default_rng(0).normal(size=(60, 4))
    lasso = Regressor((), l1=0.2, optimizer="sgd", lr=0.1, batch_size=None).fit(X, X[:, 2])
    assert np.flatnonzero(lasso.coef_).tolist() == [2]


@pytest.mark.parametrize("class_weight", [None, "balanced"])
@pytest.mark.parametrize("first_row", [30, 70], ids=["three classes", "two classes"])
def test_logistic_regression_is_scikit_learns(first_row, class_weight):
    X, y = IRIS[0][first_row:].astype(float), IRIS[1][first_row:]
    scaled = StandardScaler().fit_transform(X)
    ours = Classifier((), l2=0.01, class_weight=class_weight).fit(X, y)
    theirs = LogisticRegression(alpha=2 * 0.01 * len(X), class_weight=class_weight, tol=1e-9)
    theirs.fit(scaled, y)
    assert ours.coef_ * X.std(0) == pytest.approx(theirs.coef_, abs=1e-4)
    assert ours.predict_proba(X) == pytest.approx(theirs.predict_proba(scaled), abs=1e-4)
    assert (X @ ours.coef_.T + ours.intercept_).squeeze() == pytest.approx(
        ours.decision_function(X)
    )


def test_only_linear_models_have_coefficients():
    assert not hasattr(Regressor(()), "coef_")
    with pytest.raises(AttributeError, match="Only a linear model"):
        _ = Classifier(max_epochs=1).fit(*IRIS).coef_


def test_the_scaling_comes_from_the_training_rows_alone():
    X = np.eye(100)  # a column's mean is 0 only if its row was left out
    fitted = Regressor((2,), max_epochs=1).fit(X, np.arange(100.0))
    is_training = fitted.model_.features.mean.numpy() > 0
    assert is_training.sum() == fitted.history_.train_rows == 90
    assert fitted.model_.targets.mean.item() == pytest.approx(np.flatnonzero(is_training).mean())


def test_too_few_rows_for_a_split_are_all_trained_on():
    history = Classifier(max_epochs=2, validation_split=0.2).fit(*tg.datasets.xor()).history_
    assert (history.train_rows, history.val_rows) == (4, 0)


def test_early_stopping_follows_the_patience():
    history = Regressor((32,), lr=0.03, patience=3, min_delta=0).fit(*DIABETES).history_
    assert history.epochs == history.best_epoch + 4


def test_the_model_takes_raw_rows_and_can_be_drawn_and_stepped_through():
    X, y = IRIS
    fitted = Classifier((4,), dropout=0.5, max_epochs=2).fit(X, y)
    scores = fitted.model_(tg.tensor(X[:3]))
    assert scores.softmax(1).detach().numpy() == pytest.approx(fitted.predict_proba(X[:3]))
    loss = F.cross_entropy(scores, tg.tensor(y[:3]))
    assert "relu" in tg.draw(loss, model=fitted.model_).digraph.source
    walk = tg.Backprop(loss, model=fitted.model_)
    walk.finish()
    assert walk.grad(next(fitted.model_.parameters())).abs().sum() > 0


class Recurrent(nn.Module):
    """It makes a float32 tensor of its own, and drops the last axis."""

    def __init__(self, n_in, n_out):
        super().__init__()
        self.rnn, self.out = nn.GRU(1, 4, batch_first=True), nn.Linear(4, n_out)

    def forward(self, x):
        _, last = self.rnn(x.unsqueeze(2), tg.zeros(1, len(x), 4))
        return self.out(last[0]).squeeze(1)


def test_any_module_can_be_built():
    X, y = IRIS
    quick = {"module": Recurrent, "lr": 0.05, "max_epochs": 8}
    assert Classifier(class_weight="balanced", **quick).fit(X, y).score(X, y) > 0.85
    assert Regressor(**quick).fit(X, y).score(X, y) > 0.85


def test_a_module_that_the_function_shares_is_not_trained():
    shared = nn.Linear(4, 3)
    before = shared.weight.clone()
    Classifier(module=lambda n_in, n_out: shared, max_epochs=1).fit(*IRIS)
    assert tg.equal(shared.weight, before)


@pytest.mark.parametrize(
    "options",
    [
        {"optimizer": "RMSprop"},
        {"momentum": 0.9},
        {"optimizer": optim.AdamW, "lr": 0.05, "weight_decay": 0.1},
        {"optimizer": functools.partial(optim.SGD, lr=0.1, momentum=0.9, nesterov=True)},
        {"optimizer": functools.partial(optim.LBFGS, max_iter=3, line_search_fn="strong_wolfe")},
    ],
)
def test_each_way_to_choose_an_optimizer_learns(options):
    assert Classifier((16,), max_epochs=15, **options).fit(*IRIS).score(*IRIS) > 0.8


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"hidden": (0,)}, "whole numbers above 0"),
        ({"hidden": nn.Linear}, "as module="),
        ({"hidden": (), "dropout": 0.5}, "there are none"),
        ({"module": nn.Linear(4, 3)}, "each fit needs a new one"),
        ({"module": nn.Linear, "dropout": 0.5}, "dropout has no effect"),
        ({"module": lambda n_in, n_out: nn.Linear(n_in, 7)}, r"must give shape \[2, 3\]"),
        ({"optimizer": "adma"}, "optimizer is one of"),
        ({"optimizer": "adam", "momentum": 0.9}, "momentum"),
        ({"validation_split": 20}, "validation_split is a share"),
        ({"random_state": "one"}, "random_state is a whole number"),
        ({"compile": "yes"}, "compile must be one of"),
    ],
)
def test_a_bad_parameter_is_named(options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        Classifier(**options).fit(*IRIS)


@pytest.mark.parametrize(
    ("column", "message"), [(["a", "b"], "'town' of X holds text"), ([1, None], "column 'town'")]
)
def test_a_bad_column_is_named_and_the_failed_fit_leaves_no_stale_model(column, message):
    regressor = Regressor(()).fit(*tg.datasets.house_prices())
    with pytest.raises(ValueError, match=message):
        regressor.fit(pd.DataFrame({"area": [1, 2], "town": column}), [1, 2])
    with pytest.raises(NotFittedError):
        regressor.predict([[1, 2]])


def test_many_rare_classes_do_not_take_over_the_validation_rows():
    rng = np.random.default_rng(1)
    labels = np.r_[rng.integers(0, 2, 300), np.repeat(np.arange(2, 42), 2)]
    rows = rng.normal(size=(380, 2)) + 5 * (labels[:, None] == [0, 1])
    assert Classifier(max_epochs=20).fit(rows, labels).score(rows[:300], labels[:300]) > 0.9


@pytest.mark.parametrize("batch_size", [1, 2, None])
def test_class_weights_act_at_every_batch_size(batch_size):
    labels, options = np.arange(40) % 4 // 3, {"lr": 0.01, "validation_split": 0, "hidden": 3}
    epochs = 4 * (batch_size or 40)
    balanced = Classifier(
        class_weight="balanced", batch_size=batch_size, max_epochs=epochs, **options
    )
    chance = balanced.fit(np.zeros((40, 1)), labels).predict_proba([[0]])[0, 1]
    assert chance == pytest.approx(0.5, abs=0.06)  # with no weights it is 0.25


def test_no_random_state_follows_numpys_seed():
    def fit(seed):
        np.random.seed(seed)
        rows = np.eye(4)
        return Regressor(random_state=None, max_epochs=1).fit(rows, rows[0]).predict(rows).tolist()

    assert fit(1) == fit(1) != fit(2)


@pytest.mark.parametrize("unit", ["datetime64[D]", "timedelta64[D]"])
@pytest.mark.parametrize("holder", [np.asarray, pd.DataFrame])
def test_a_blank_date_is_refused_in_fit_and_predict(unit, holder):
    days = np.arange(20).astype(unit)[:, None]
    fitted = Regressor(hidden=()).fit(holder(days), np.arange(20.0))
    days[5] = "NaT"
    for call in fitted.predict, lambda X: fitted.fit(X, np.arange(20.0)):
        with pytest.raises(ValueError, match=r"blank date \(NaT\) at row 5"):
            call(holder(days))
