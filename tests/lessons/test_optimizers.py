import pytest

import tinygrad_edu as tg


def test_single_rows_start_fastest_and_mini_batches_get_closest(lesson):
    batch, mini, single = lesson("05_optimizers/1_batch_size.py").excess.values()
    assert 3 * single[1] < mini[1] < batch[1] / 2
    assert 20 * mini[-1] < min(single[-1], batch[-1])


def test_momentum_and_adam_get_down_the_valley(lesson):
    run = lesson("05_optimizers/2_momentum_and_adam.py")
    assert list(run.agrees.values()) == [True] * 3
    plain, momentum, adam = run.losses.values()
    assert plain[0] > plain[-1] > 1000 * max(momentum[-1], adam[-1])


def test_conjugate_gradients_and_lbfgs_leave_steepest_descent_behind(lesson):
    run = lesson("05_optimizers/3_conjugate_gradients_and_lbfgs.py")
    steepest, conjugate, lbfgs = run.excess.values()
    assert conjugate[25] < 1e-10 and lbfgs[-1] < 1e-7 and steepest[-1] > 1e-4
    assert run.ours == pytest.approx(lbfgs[20], rel=1e-3)


def test_most_runs_end_in_a_local_minimum(lesson):
    run = lesson("05_optimizers/4_local_minima.py")
    assert run.best.item() == pytest.approx(4, abs=0.1)
    assert run.found.sum() < 15
    assert run.costs(run.ends[~run.found]).min() > 5 * run.costs(run.ends[run.found]).max()
    (slopes,) = tg.autograd.grad(run.costs(run.frequencies).sum(), run.frequencies)
    assert slopes.abs().max() < 0.01  # they are stuck, not slow
