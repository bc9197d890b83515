import subprocess
import sys

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from sklearn import model_selection
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge

import tinygrad_edu as tg
from tinygrad_edu import experiments, nn, optim


@pytest.fixture
def ax():
    figure, axis = plt.subplots()
    yield axis
    figure.canvas.draw()
    plt.close(figure)


def linear(weight, bias):
    layer = nn.Linear(len(weight[0]), len(weight))
    layer.load_state_dict({"weight": tg.tensor(weight), "bias": tg.tensor(bias)})
    return layer


class Squashed(nn.Module):
    def __init__(self):
        super().__init__()
        self.layer = linear([[1.0, 0.0]], [0.0])

    def forward(self, x):
        return tg.sigmoid(self.layer(x))[:, :1].squeeze()


def fit_polynomial(X, y, degree=2):
    return np.polynomial.Polynomial.fit(X[:, 0], y, degree)


POINTS = np.array([[-1.0, 0], [-2, 1], [1, 0], [2, 1]])
SIDES = np.array(["left", "left", "right", "right"])


@pytest.mark.parametrize(
    "make",
    [
        lambda: linear([[1.0, 0.0]], [0.0]),
        lambda: linear([[-1.0, 0.0], [1.0, 0.0]], [0.0, 0.0]),
        lambda: nn.Sequential(linear([[1.0, 0.0]], [0.0]), nn.Dropout(0.9), nn.Sigmoid()),
        lambda: Squashed().requires_grad_(False),
        lambda: LogisticRegression().fit(POINTS, SIDES),
        lambda: lambda X: np.where(X[:, 0] > 0, "right", "left"),
    ],
    ids=["logit", "scores", "probability", "frozen", "estimator", "function"],
)
def test_every_kind_of_model_gives_the_same_boundary_and_matrix(make):
    model = make()
    found = experiments.decision_boundary(model, POINTS, SIDES, resolution=10)
    assert (found.labels == np.where(found.first > 0, "right", "left")).all()
    matrix = experiments.confusion_matrix(model, POINTS, ["left", "right", "right", "right"])
    assert matrix.counts.tolist() == [[1, 0], [1, 2]]
    assert getattr(model, "training", True)


def test_a_trainer_on_a_frame_is_drawn_with_its_names(ax):
    frame = pd.DataFrame(POINTS, columns=["cost in $_$", "size"])
    model = tg.models.LogisticRegression(2)
    sgd = optim.SGD(model.parameters(), lr=1)
    options = {"validation_split": 0, "max_epochs": 20, "progress": False}
    trainer = tg.Trainer(model, nn.BCEWithLogitsLoss(), sgd, **options)
    trainer.fit(frame, SIDES)
    found = experiments.decision_boundary(trainer, frame, SIDES, resolution=10, ax=ax)
    assert found.labels[5, [0, -1]].tolist() == ["left", "right"]
    assert ax.get_xlabel() == "cost in $_$"
    assert [text.get_text() for text in ax.get_legend().get_texts()] == ["left", "right"]


def test_the_matrix_shows_counts_and_the_names_of_the_classes_that_occur(ax):
    names = ["a", "b", "c"]
    experiments.confusion_matrix(
        lambda X: [0, 2, 2, 2], POINTS, [0, 0, 2, 2], class_names=names, ax=ax
    )
    assert [text.get_text() for text in ax.texts] == ["1", "1", "0", "2"]
    assert [text.get_text() for text in ax.get_xticklabels()] == ["a", "c"]


def test_nothing_is_drawn_without_an_axis():
    before = plt.get_fignums()
    experiments.confusion_matrix(lambda X: SIDES, POINTS, SIDES)
    assert plt.get_fignums() == before


def test_the_surface_of_a_module_is_its_loss_and_the_path_is_its_descent(ax):
    X, y = tg.datasets.polynomial(coefficients=(1, 2))
    model, loss = tg.models.LinearRegression(1), nn.MSELoss()
    found = experiments.loss_surface(
        model, X, y, loss=loss, optimizer=lambda p: optim.SGD(p, 0.3), steps=4, resolution=5, ax=ax
    )
    by_hand = ((found.first[3] * X[:, 0] + found.second[1] - y) ** 2).mean()
    assert found.loss[1, 3] == pytest.approx(by_hand, rel=1e-5)
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("weight", "bias")
    assert found.path[0].tolist() == [model.weight.item(), model.bias.item()]
    assert model.weight.grad is None
    options = {"validation_split": 0, "max_epochs": 4, "progress": False}
    trainer = tg.Trainer(model, loss, optim.SGD(model.parameters(), 0.3), **options)
    trainer.fit(X, y)
    assert found.path[-1] == pytest.approx([model.weight.item(), model.bias.item()], rel=1e-5)
    around = experiments.loss_surface(trainer, X, y, resolution=3)
    assert around.loss[1, 1] == pytest.approx(found.path_loss[-1], rel=1e-5)


def test_two_named_parameters_of_a_larger_model():
    model = linear([[1.0, 2.0]], [3.0])
    options = {"loss": nn.L1Loss(), "limits": ((0, 1), (0, 10)), "resolution": 2}
    names = ("weight[0, 1]", "bias")
    found = experiments.loss_surface(model, [[1.0, 5.0]], [0.0], names=names, **options)
    assert found.loss.tolist() == [[1, 6], [11, 16]]
    with pytest.raises(ValueError, match="has 3 parameters"):
        experiments.loss_surface(model, [[1.0, 5.0]], [0.0], **options)
    with pytest.raises(ValueError, match="'weight' is not one number"):
        experiments.loss_surface(model, [[1.0, 5.0]], [0.0], names=("weight", "bias"), **options)


def test_a_recorded_path_may_hold_tensors_and_may_blow_up(ax):
    path = [(tg.tensor([3.0]), tg.tensor(1.0)), (-4, 2), (np.inf, np.nan)]
    limits = ((-2, 2), (-2, 2))
    found = experiments.loss_surface(
        lambda a, b: (a - 1) ** 2 + b**2, path=path, limits=limits, resolution=5, ax=ax
    )
    assert found.path_loss.tolist() == [5, 29]
    assert found.lowest.tolist() == [1, 0]
    assert ax.get_xlim() == (-2, 2)


def test_an_estimators_error_curve_is_scikit_learns(ax):
    X, y = tg.datasets.polynomial()
    alphas = [0, 0.01, 1, 100]
    curve = experiments.error_curve(Ridge(), X, y, "alpha", alphas, seed=3, ax=ax)
    folds = model_selection.KFold(5, shuffle=True, random_state=3)
    scores = model_selection.cross_val_score(
        Ridge(100), X, y, cv=folds, scoring="neg_mean_squared_error"
    )
    assert curve.test_folds[-1] == pytest.approx(-scores, rel=1e-5)
    assert (ax.get_xscale(), ax.get_ylabel()) == ("symlog", "mean squared error")
    assert ax.lines[1].get_ydata() == pytest.approx(curve.test_error)


def test_a_function_is_measured_on_the_test_data(ax):
    (X, y), (X_test, y_test) = tg.datasets.polynomial(), tg.datasets.polynomial(seed=1)
    curve = experiments.error_curve(
        fit_polynomial, X, y, "degree", range(1, 4), test_data=(X_test, y_test), ax=ax
    )
    assert curve.test_error[1] == pytest.approx(
        tg.metrics.mse(y_test, fit_polynomial(X, y)(X_test))
    )
    assert curve.train_error[1] == pytest.approx(tg.metrics.mse(y, fit_polynomial(X, y)(X)))
    assert [text.get_text() for text in ax.get_legend().get_texts()] == ["training", "test"]


def test_values_that_are_no_numbers_label_the_axis_and_frames_stay_frames(ax):
    X, y = pd.DataFrame(POINTS, columns=["a", "b"]), pd.Series(SIDES)

    def fit(X, y, columns):
        model = LogisticRegression().fit(X[list(columns)].to_numpy(), y)
        return lambda rows: model.predict(rows[:, [X.columns.get_loc(c) for c in columns]])

    curve = experiments.error_curve(fit, X, y, "use", [("b",), ("a", "b")], test_data=(X, y), ax=ax)
    assert (curve.test_error.tolist(), curve.best) == ([0.5, 0], ("a", "b"))
    assert ax.get_xticklabels()[1].get_text() == "('a', 'b')"


def test_a_learning_curve_copes_with_rows_sorted_by_class(ax):
    curve = experiments.learning_curve(
        LogisticRegression(max_iter=500), *tg.datasets.iris(), [0.2, 1.0], cv=3, ax=ax
    )
    assert curve.values == [20, 100]
    assert curve.test_error[1] < min(0.06, curve.test_error[0])
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("training rows", "error rate")


def test_the_parts_of_a_line_fit_are_what_theory_says(ax):
    def draw(seed, rows=40):
        return tg.datasets.polynomial(rows, 0.5, seed, coefficients=(1, 2))

    parts = experiments.bias_variance(
        LinearRegression(), draw, lambda X: 1 + 2 * X, draw(0, 4000), draws=200, ax=ax
    )
    assert parts.noise == pytest.approx(0.25, rel=0.05)
    assert parts.variance == pytest.approx(0.25 * 2 / 40, rel=0.2)
    assert parts.bias_squared < 0.001
    assert parts.total == pytest.approx(parts.error, rel=0.01)
    assert sum(bar.get_height() for bar in ax.patches) == pytest.approx(parts.total)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: experiments.decision_boundary(len, *tg.datasets.iris()), "two features"),
        (lambda: experiments.confusion_matrix(lambda X: X / 3, POINTS, SIDES), "gave scores"),
        (lambda: experiments.learning_curve(nn.Linear(2, 1), POINTS, SIDES), "trains a new model"),
        (lambda: experiments.learning_curve(lambda X, y: None, *tg.datasets.iris()), "must return"),
        (lambda: experiments.loss_surface(lambda a, b: a * b), "where to look"),
        (lambda: experiments.loss_surface(nn.Linear(1, 1)), "needs X and y"),
    ],
)
def test_misuse_is_explained(call, message):
    with pytest.raises((TypeError, ValueError), match=message):
        call()


def test_only_the_curves_need_scikit_learn():
    script = """
import sys
sys.modules["sklearn"] = None
import tinygrad_edu as tg
X, y = tg.datasets.xor()
model = tg.models.MLP(2, [2], 2)
tg.experiments.decision_boundary(model, X, y, resolution=5).plot()
tg.experiments.confusion_matrix(model, X, y).plot()
tg.experiments.loss_surface(lambda a, b: a * b, start=(0, 0), resolution=5).plot()
tg.experiments.learning_curve(len, X, y)
"""
    ended = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert ended.stderr.endswith('needs scikit-learn: pip install "tinygrad-edu[sklearn]"\n')


def of_degree(X, y, degree):
    return np.polynomial.Polynomial.fit(X[:, 0], y, degree)


def test_the_best_value_has_the_highest_score():
    X, y = tg.datasets.polynomial()
    assert experiments.error_curve(of_degree, X, y, "degree", [0, 2], error=tg.metrics.r2).best == 2


def test_integers_that_seldom_repeat_are_values():
    X, y = tg.datasets.polynomial()
    curve = experiments.error_curve(of_degree, X, (1000 * y).astype(int), "degree", [0, 2])
    assert (curve.best, curve.error_name) == (2, "mean squared error")


def test_test_rows_may_be_an_array_or_reordered_beside_a_frame():
    X, y = tg.datasets.moons(20)
    frame = pd.DataFrame(X, columns=["a", "b"])
    errors = {
        experiments.error_curve(Ridge(), frame, y, "alpha", [1], test_data=(rows, y)).test_error[0]
        for rows in (frame, frame[["b", "a"]], X)
    }
    assert len(errors) == 1
