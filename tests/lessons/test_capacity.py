import numpy as np
import pytest


def test_degree_9_fits_best_and_predicts_worst(lesson):
    ran = lesson("06_capacity/1_polynomials.py")
    train, test = ran.train_error, ran.test_error
    assert min(train, key=train.get) == "degree 9"
    assert test["degree 9"] > 5 * test["degree 2"]
    assert test["degree 9"] > test["degree 1"] > 3 * test["degree 2"]
    assert test["degree 9"] > 3 * test["degree 9, 200 steps of descent"]
    assert (np.diff(ran.train_curve) < 0).all()
    assert 2 <= ran.test_curve.argmin() <= 4
    assert min(ran.test_curve[[0, -1]]) > 5 * ran.test_curve.min()


def test_biased_estimates_miss_by_what_theory_says(lesson):
    bias = lesson("06_capacity/2_biased_estimates.py").bias
    assert bias["Σx / n (fitted)"] == pytest.approx(0, abs=0.05)
    assert bias["Σx / (n + 2)"] == pytest.approx(-3 * 2 / 7, abs=0.05)
    assert bias["Σ(x − mean)² / (n − 1)"] == pytest.approx(0, abs=0.15)
    assert bias["Σ(x − mean)² / n (fitted)"] == pytest.approx(-4 / 5, abs=0.15)


def test_the_parts_add_up_and_trade_places(lesson):
    ran = lesson("06_capacity/3_bias_and_variance.py")
    stiff, right, flexible = ran.parts.values()
    assert sum(ran.by_hand.values()) == pytest.approx(ran.error, rel=0.02)
    assert ran.by_hand["variance"] == pytest.approx(right.variance, rel=0.25)
    assert stiff.bias_squared > 10 * stiff.variance
    assert flexible.variance > 10 * flexible.bias_squared
    assert min(stiff.error, flexible.error) > 1.5 * right.error
    for parts in (stiff, right, flexible):
        assert parts.total == pytest.approx(parts.error, rel=0.05)


def test_more_data_cures_only_variance(lesson):
    stiff, flexible = lesson("06_capacity/4_more_data.py").curves.values()
    assert stiff.test_error[0] < 1.4 * stiff.test_error[-1]
    assert flexible.test_error[0] > 5 * flexible.train_error[0]
    assert flexible.test_error[-1] < 1.2 * flexible.train_error[-1]
    assert stiff.test_error[-1] > 3 * flexible.test_error[-1]
