import numpy as np


def test_a_line_nearly_separates_two_species(lesson):
    run = lesson("03_classification/1_logistic_regression.py")
    assert run.accuracy >= 0.85 and run.by_hand.allclose(run.ours)
    assert run.boundary.chance[0, 0] < 0.01 and run.boundary.chance[-1, -1] > 0.99


def test_softmax_gives_each_species_a_region(lesson):
    run = lesson("03_classification/2_softmax_regression.py")
    assert run.accuracy >= 0.9 and run.by_hand.allclose(run.ours)
    np.testing.assert_allclose(run.chances.sum(1), 1, atol=1e-5)
    assert run.chances[[0, 100, -1]].argmax(1).tolist() == [0, 1, 2]


def test_only_cross_entropy_finds_the_gap(lesson):
    run = lesson("03_classification/3_three_losses.py")
    np.testing.assert_allclose(run.lines["0-1"], [0.1, 1, 0])
    assert run.errors["cross-entropy"] < 0.03
    assert min(run.errors["0-1"], run.errors["squared"]) > 0.2


def test_accuracy_hides_the_missed_patients(lesson):
    run = lesson("03_classification/4_precision_and_recall.py")
    accuracy, precision, recall, f1 = (s[[run.usual, run.best]] for s in run.scores.values())
    assert accuracy[0] > 0.95 and recall[0] < 0.35
    assert recall[1] > 1.5 * recall[0] and precision[1] < precision[0] - 0.1
    assert np.isclose(f1[0], run.ours)
    assert f1[1] > f1[0] + 0.05 and abs(accuracy[1] - accuracy[0]) < 0.03


def test_ranking_swaps_half_as_many_pairs_as_softmax(lesson):
    softmax, ranking = lesson("03_classification/5_pairwise_ranking.py").swapped.values()
    assert ranking < softmax / 2
