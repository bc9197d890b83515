import numpy as np
import pytest


def test_the_house_costs_what_least_squares_says(lesson):
    run = lesson("01_linear_regression/1_house_prices.py")
    assert f"{run.estimate:.1f}" == "357.0"
    assert run.best_cost <= min(run.costs)
    assert min(run.costs[0], run.costs[-1]) > 5 * run.best_cost


def test_autograd_takes_the_path_that_was_worked_by_hand(lesson):
    run = lesson("01_linear_regression/2_gradient_descent.py")
    np.testing.assert_allclose(run.by_autograd, run.by_hand, atol=1e-3)
    distance = np.linalg.norm(run.by_autograd - run.best, axis=1)
    assert distance[-1] < distance[0] / 50


def test_a_small_rate_crawls_and_a_large_one_diverges(lesson):
    run = lesson("01_linear_regression/3_learning_rate.py")
    slow, good, wild = run.costs.values()
    assert good[-1] == pytest.approx(run.least_cost, rel=0.01)
    assert slow[0] > slow[-1] > 20 * run.least_cost
    assert wild[-1] > 100 * wild[0]


def test_scaled_features_reach_in_ten_steps_what_raw_ones_never_do(lesson):
    run = lesson("01_linear_regression/4_feature_scaling.py")
    assert run.costs["raw"][-1] > 5 * run.costs["scaled"][10]
    assert run.costs["scaled"][10] < 1.1 * run.costs["scaled"][-1]
    np.testing.assert_allclose(run.tg.datasets.standardize(run.raw), run.scaled, atol=1e-5)
    assert run.ratios["raw"] > 1e6 * run.ratios["scaled"]


def test_indicators_turn_the_slope_round_and_halve_the_error(lesson):
    run = lesson("01_linear_regression/5_indicator_features.py")
    single, heights, slopes = run.errors.values()
    assert single / 2 > heights > slopes

    def slope(values, k):
        return np.polyfit(run.length[run.species == k, 0], values[run.species == k], 1)[0]

    one_line, _, own_lines = run.fitted.values()
    for k in range(3):
        assert slope(one_line, k) < 0 < slope(own_lines, k)
        assert slope(own_lines, k) == pytest.approx(slope(run.width, k), abs=0.01)
