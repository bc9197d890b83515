import numpy as np
import pytest


def test_a_penalty_trades_training_error_for_test_error(lesson):
    curve = lesson("07_regularisation/1_structural_risk.py").curve
    assert (np.diff(curve.train_error) > 0).all()
    assert min(curve.test_error[[0, -1]]) > 3 * curve.test_error.min()


def test_ridge_shrinks_and_lasso_zeroes(lesson):
    ran = lesson("07_regularisation/2_ridge_and_lasso.py")
    assert ran.agrees == {"l2": True, "l1": True}
    assert (ran.ridge != 0).all()
    assert np.linalg.norm(ran.ridge[-1]) < 0.2 * np.linalg.norm(ran.ridge[0])
    assert [np.flatnonzero(weights).tolist() for weights in ran.lasso].count([0, 1, 2]) >= 2


def test_only_a_penalised_bias_cares_about_the_units(lesson):
    error = lesson("07_regularisation/3_sparing_the_bias.py").error
    assert error["K", "spared"] == pytest.approx(error["°C", "spared"], rel=0.01)
    assert error["K", "penalised"] > 10 * error["°C", "penalised"]


def test_each_cure_beats_the_run_without_it(lesson):
    ran = lesson("07_regularisation/4_three_regularisers.py")
    assert ran.by_hand == ran.history["early stopping"].best_epoch
    for cure in ("early stopping", "dropout", "augmentation"):
        assert ran.test_error[cure] < ran.test_error["no cure"] - 0.03
        assert ran.history[cure].val_loss[-1] < 0.7 * ran.history["no cure"].val_loss[-1]


def test_eval_mode_matches_the_ensemble(lesson):
    ran = lesson("07_regularisation/5_dropout_as_an_ensemble.py")
    assert np.mean(ran.member_errors) > 2 * ran.ensemble_errors[-1]
    assert ran.whole_error == pytest.approx(ran.ensemble_errors[-1], abs=0.01)
    assert ran.agreement > 0.98
