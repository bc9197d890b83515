import pytest


def test_the_gap_closes_as_the_sample_grows(lesson):
    run = lesson("09_why_learning_works/1_generalisation_gap.py")
    assert run.train_error[0] < 0.02 and run.gap[0] > 0.25
    assert run.gap[0] > 2 * run.gap[2] and abs(run.gap[-1]) < 0.02


def test_every_gap_is_under_the_pac_bound(lesson):
    run = lesson("09_why_learning_works/2_pac_bound.py")
    assert (run.gaps < run.bound).all()
    assert run.gaps[:, 0].mean() > run.bound[0] / 4  # loose, but not absurdly so
    assert run.gaps[:, -1].mean() < 0.02


def test_learners_tie_over_all_targets_but_not_over_simple_ones(lesson):
    run = lesson("09_why_learning_works/3_no_free_lunch.py")
    assert list(run.on_all.values()) == pytest.approx([0.5] * 3)
    assert run.simple.sum() == 8
    assert run.on_simple["a network"] >= 0.7
