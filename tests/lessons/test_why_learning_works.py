import pytest


def test_the_gap_closes_and_stays_under_the_pac_bound(lesson):
    run = lesson("09_why_learning_works/1_pac_bound.py")
    assert run.train_error[0] < 0.2 and run.new_error[0] > 0.35
    assert (run.gaps < run.bound).all()
    assert run.gaps[:, 0].mean() > run.bound[0] / 4  # loose, but not absurdly so
    assert run.gaps[:, -1].mean() < 0.02


def test_learners_tie_over_all_targets_but_not_over_simple_ones(lesson):
    run = lesson("09_why_learning_works/2_no_free_lunch.py")
    assert list(run.on_all.values()) == pytest.approx([0.5] * 3)
    assert run.simple.sum() == 8
    assert run.on_simple["a network"] >= 0.7
