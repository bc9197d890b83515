import pytest


def test_temporal_differences_reach_the_exact_values(lesson):
    errors = lesson("11_decisions/1_temporal_difference.py").errors
    assert errors[0] > 0.4 and errors[-1] < 0.05


def test_q_learning_finds_the_shortest_route(lesson):
    run = lesson("11_decisions/2_q_learning.py")
    assert len(run.route) - 1 == 8 and run.reward == 1
    assert run.values[run.START].item() == pytest.approx(run.GAMMA**7, abs=0.005)
    assert run.lengths[:10].mean() > 3 * run.lengths[-10:].mean()
