import tinygrad_edu as tg


def test_k_means_finds_the_groups_and_their_number(lesson):
    run = lesson("10_few_labels/1_clustering.py")
    assert run.agreement > 0.97
    assert run.costs[3] - run.costs[4] > 10 * (run.costs[4] - run.costs[5])


def test_a_mixture_fills_blanks_best(lesson):
    mean, one, mixture = lesson("10_few_labels/2_gaussian_mixture.py").errors.values()
    assert mixture < min(mean, one) / 2.5
    assert mixture < 0.18  # the noise alone gives 0.12


def test_the_graph_spreads_two_labels_over_both_moons(lesson):
    alone, cross_entropy, hinge = lesson("10_few_labels/3_graph_laplacian.py").accuracy.values()
    assert min(cross_entropy, hinge) > 0.98 and alone < 0.9


def test_frozen_layers_help_most_when_labels_are_few(lesson):
    run = lesson("10_few_labels/4_transfer_learning.py")
    scratch, frozen = run.errors.values()
    assert frozen[1] < 0.65 * scratch[1]
    assert scratch[1] - frozen[1] > scratch[-1] - frozen[-1] + 0.04

    model = run.transferred()
    run.error_of_one_run(lambda: model, run.pool[:30])
    assert tg.equal(model[0].weight, run.pretrained[0].weight)
