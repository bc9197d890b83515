"""Switching the checks off leaves other threads, and what comes afterwards, as they were."""

from concurrent.futures import ThreadPoolExecutor

import pytest

import tinygrad_edu as tg
from tinygrad_edu import nn, optim


def make_a_nan():
    tg.tensor(-1.0, requires_grad=True).sqrt().backward()


def test_another_thread_is_still_checked():
    with tg.check_mistakes(False), ThreadPoolExecutor(1) as pool:
        make_a_nan()
        with pytest.raises(tg.MistakeWarning):
            pool.submit(make_a_nan).result()


def test_an_optimizer_is_still_checked_after_a_block():
    model = nn.Linear(1, 1)
    sgd = optim.SGD(model.parameters())
    with tg.check_mistakes(False):
        pass
    with pytest.warns(tg.MistakeWarning, match="not cleared"):
        for _ in range(3):
            model(tg.ones(1)).backward()
            sgd.step()


@pytest.mark.parametrize("unchecked", range(4))
def test_a_block_around_any_part_of_a_correct_step_brings_no_warning(unchecked):
    model, losses = nn.Linear(1, 1), []
    sgd = optim.SGD(model.parameters())
    parts = [
        sgd.zero_grad,
        lambda: losses.append(model(tg.ones(1))),
        lambda: losses.pop().backward(),
    ]
    before = model.bias.item()
    for _ in range(60):
        for number, part in enumerate([*parts, sgd.step]):
            with tg.check_mistakes(number != unchecked):
                part()
    assert model.bias.item() == pytest.approx(before - 0.06, abs=1e-5)


def test_with_the_checks_off_a_loss_still_warns_where_pytorch_does():
    with tg.check_mistakes(False), pytest.warns(UserWarning, match="will be broadcast"):
        nn.functional.mse_loss(tg.ones(3, 1), tg.ones(3))
