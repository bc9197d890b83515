import numpy as np
import pytest

import tinygrad_edu as tg


def test_descent_ends_where_the_normal_equations_point(lesson):
    run = lesson("02_closed_forms/1_least_squares.py")
    np.testing.assert_allclose(run.exact, np.linalg.lstsq(run.X.numpy(), run.y.numpy())[0])
    assert run.distance[-1] < 1e-6 and run.distance[0] > 0.1


def test_ridge_and_pca_cure_collinear_features(lesson):
    run = lesson("02_closed_forms/2_collinear_features.py")
    assert run.rank == 1
    for cure in ["Ridge", "PCA"]:
        assert run.errors["Least squares"] > 10 * run.errors[cure]
        assert run.weights["Least squares"].std() > 20 * run.weights[cure].std()


def test_the_likeliest_line_is_the_least_squares_line(lesson):
    run = lesson("02_closed_forms/3_maximum_likelihood.py")
    assert tg.allclose(run.likeliest, run.least_squares, atol=1e-3)
    assert tg.allclose(run.loss, run.ours, atol=1e-5)
    assert run.sigma == pytest.approx(run.typical_error, abs=1e-3)


def test_an_outlier_moves_only_the_squared_loss_line(lesson):
    shifts = lesson("02_closed_forms/4_outliers.py").shifts
    assert shifts["Squared"] > 2 and shifts["Absolute"] < 0.3
