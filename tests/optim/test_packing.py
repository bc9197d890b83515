"""Updating small parameters together must notice whatever happens between two steps."""

import pytest

import tinygrad_edu as tg


def skip_a_gradient(params, optimizer):
    params[1].grad = None


def forget_the_state(params, optimizer):
    optimizer.state.clear()


def replace_a_moment(params, optimizer):
    optimizer.state[params[0]]["exp_avg"] = params[0].detach() * 5


def set_the_step_back(params, optimizer):
    optimizer.state[params[2]]["step"].zero_()


@pytest.mark.parametrize(
    "meddle", [skip_a_gradient, forget_the_state, replace_a_moment, set_the_step_back]
)
def test_meddling_between_steps_acts_as_in_pytorch(torch, meddle):
    def run(framework):
        framework.manual_seed(0)
        params = [framework.randn(size, requires_grad=True) for size in (2, 3, 1)]
        adam = framework.optim.Adam(params, lr=0.1)
        for step in range(6):
            for param in params:
                param.grad = framework.randn(len(param))
            if step == 3:
                meddle(params, adam)
            adam.step()
        return framework.cat(params).tolist()

    assert run(tg) == pytest.approx(run(torch), abs=1e-5)


@pytest.mark.parametrize("meddle", [skip_a_gradient, set_the_step_back])
@pytest.mark.parametrize("first_steps", [1, 4])
def test_a_view_of_the_state_reads_and_writes_as_in_pytorch(torch, meddle, first_steps):
    def run(framework):
        framework.manual_seed(0)
        params = [framework.randn(size, requires_grad=True) for size in (2, 3, 1)]
        adam, view = framework.optim.Adam(params, lr=0.1), None
        for step in range(8):
            for param in params:
                param.grad = framework.randn(len(param))
            if step == first_steps:
                view = adam.state[params[0]]["exp_avg"].detach()[:1]
            if step == 5:
                meddle(params, adam)
            if step == 7:
                view.fill_(9)
            adam.step()
        return framework.cat([*params, view]).tolist()

    assert run(tg) == pytest.approx(run(torch), abs=1e-5)
