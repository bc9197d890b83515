import numpy as np
import pandas as pd
import pytest
from sklearn import datasets as reference
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier

import tinygrad_edu as tg
from tinygrad_edu import datasets, models, nn


@pytest.mark.parametrize("name", ["iris", "digits"])
def test_the_shipped_sets_are_the_published_ones(name):
    X, y = getattr(datasets, name)()
    expected_X, expected_y = getattr(reference, f"load_{name}")(return_X_y=True)
    assert (X.dtype, y.dtype) == (np.float32, np.int64)
    assert np.array_equal(X, expected_X.astype(np.float32)) and np.array_equal(y, expected_y)


def test_least_squares_prices_2000_square_feet_at_357():
    X, y = datasets.house_prices()
    assert np.polyval(np.polyfit(X[:, 0], y, 1), 2000) == pytest.approx(357.0, abs=0.05)


@pytest.mark.parametrize("name", ["moons", "circles", "spirals", "xor", "blobs"])
def test_generated_classes_can_be_learned_but_only_blobs_by_a_line(name):
    make = getattr(datasets, name)
    train, test = make(400, 0.05, seed=0), make(400, 0.05, seed=1)
    assert np.array_equal(train[0], make(400, 0.05)[0]) and not np.array_equal(train[0], test[0])
    assert KNeighborsClassifier().fit(*train).score(*test) > 0.98
    assert (LogisticRegression().fit(*train).score(*test) > 0.95) == (name == "blobs")


def test_a_polynomial_has_the_coefficients_and_the_noise_asked_for():
    X, y = datasets.polynomial(5000, noise=0.1, coefficients=[1, 2, 3])
    assert np.std(y - (1 + 2 * X[:, 0] + 3 * X[:, 0] ** 2)) == pytest.approx(0.1, abs=0.005)


def test_a_split_keeps_rows_with_their_labels_in_the_form_they_came():
    frame = pd.DataFrame({"x": range(40)}, index=range(100, 140))
    labels = ["a"] * 30 + ["b"] * 10
    train, test, _, y_test = datasets.train_test_split(frame, labels, 0.2, stratify=True)
    assert sorted([*train.x, *test.x]) == list(range(40))
    assert y_test == [labels[row] for row in test.x] == ["a"] * 6 + ["b"] * 2


def test_the_models_have_the_outputs_that_their_losses_need():
    x = tg.ones(5, 4)
    assert models.LinearRegression(4)(x).shape == models.LogisticRegression(4)(x).shape == (5, 1)
    assert models.LogisticRegression(4, 3).bias.shape == (3,)
    assert models.MLP(4, [], 2)(x).shape == models.MLP(4, 7, 2)(x).shape == (5, 2)


@pytest.mark.parametrize("activation", [nn.Tanh, nn.Tanh(), "tanh"])
def test_an_mlp_takes_its_activation_in_any_form(activation):
    model = models.MLP(2, [3, 3], 1, activation=activation)
    assert [type(layer) for layer in model.children()][1::2] == [nn.Tanh, nn.Tanh]


@pytest.mark.parametrize("form", [lambda y: y, lambda y: np.eye(2)[y], pd.Series])
def test_a_split_is_stratified_by_labels_in_any_form(form):
    y = np.array([0] * 30 + [1] * 10)
    for seed in range(5):
        assert datasets.train_test_split(y, y, 0.2, stratify=form(y), seed=seed)[1].sum() == 2
        assert datasets.train_test_split(y, form(y), 0.2, stratify=True, seed=seed)[1].sum() == 2


def test_standardize_gives_one_array_for_one_and_keeps_a_blank_in_its_place():
    for held in ([[1], [np.nan], [3]], pd.DataFrame({"a": [1, None, 3]}, dtype="Int64")):
        np.testing.assert_array_equal(datasets.standardize(held), [[-1], [np.nan], [1]])


def test_standardize_never_scales_a_column_by_the_mean_of_another():
    frame = pd.DataFrame({"a": [1, 3], "b": [30, 10]})
    assert np.array_equal(*datasets.standardize(frame, frame[["b", "a"]]))
    with pytest.raises(ValueError, match="does not have its columns"):
        datasets.standardize(frame, [[1], [2]])
    with pytest.raises(ValueError, match=r"columns \['b'\]"):
        datasets.standardize(frame.assign(b="red"))


def test_a_column_that_varies_only_by_rounding_counts_as_constant():
    _, test = datasets.standardize([[0.3], [0.1 + 0.2]], [[0.31]])
    assert test.item() == pytest.approx(0.01)
