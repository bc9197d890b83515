"""What holds for every optimizer. Each one's numbers are in tests/parity."""

import copy
import io

import numpy as np
import pytest

import tinygrad_edu as tg
from tinygrad_edu import nn, optim

CHOICES = [
    ("SGD", dict(lr=0.1, momentum=0.9)),
    ("Adam", dict(amsgrad=True, weight_decay=0.1)),
    ("AdamW", {}),
    ("Adamax", dict(maximize=True)),
    ("NAdam", {}),
    ("RAdam", dict(lr=0.1)),
    ("Adagrad", dict(lr_decay=0.1, initial_accumulator_value=0.1)),
    ("Adadelta", {}),
    ("RMSprop", dict(momentum=0.5, centered=True)),
]
LBFGS = [
    ("LBFGS", dict(lr=0.1, max_iter=3, history_size=4)),
    ("LBFGS", dict(max_iter=3, line_search_fn="strong_wolfe")),
]


def start(name, options, dtype=tg.float32):
    tg.manual_seed(0)
    model = nn.Sequential(nn.Linear(3, 4), nn.Tanh(), nn.Linear(4, 1)).to(dtype)
    return model, getattr(optim, name)(model.parameters(), **options)


def train(model, optimizer, steps):
    x = tg.linspace(-2, 2, 18, dtype=model[0].weight.dtype).reshape(6, 3)

    def closure():
        optimizer.zero_grad()
        loss = (model(x) - x[:, :1].sin()).square().mean()
        loss.backward()
        return loss

    for _ in range(steps):
        optimizer.step(closure)
    return [parameter.tolist() for parameter in model.parameters()]


@pytest.mark.parametrize("dtype", [tg.float32, tg.float64])
@pytest.mark.parametrize(("name", "options"), CHOICES + LBFGS)
def test_resumes_from_a_file_with_the_same_bits(name, options, dtype):
    model, optimizer = start(name, options, dtype)
    train(model, optimizer, 3)
    file = io.BytesIO()
    tg.save([model.state_dict(), optimizer.state_dict()], file)
    twins = copy.deepcopy((model, optimizer))
    expected = train(model, optimizer, 4)

    model, optimizer = start(name, {}, dtype)
    weights, state = tg.load(io.BytesIO(file.getvalue()))
    model.load_state_dict(weights)
    optimizer.load_state_dict(state)
    assert train(model, optimizer, 4) == expected
    assert train(*twins, 4) == expected


@pytest.mark.parametrize(("name", "options"), CHOICES)
def test_packing_changes_no_bit(name, options):
    model, _ = start(name, options)
    apart = getattr(optim, name)([{"params": [p]} for p in model.parameters()], **options)
    assert train(model, apart, 7) == train(*start(name, options), 7)


@pytest.mark.parametrize(("name", "options"), CHOICES)
def test_an_update_runs_on_tensors_as_on_arrays(name, options):
    """As when it is traced: the learning rate and the step count are tensors too."""
    _, optimizer = start(name, options)
    settings = optimizer.param_groups[0]
    traced = settings | {"lr": tg.tensor(settings["lr"], dtype=tg.float64)}
    array, tensor, array_state, tensor_state = np.ones(3, np.float32), tg.ones(3), {}, {}
    for step in range(8):
        grad = tg.randn(3)
        before = grad.tolist()
        optimizer.update(array, grad.numpy(), array_state, settings)
        optimizer.update(tensor, grad, tensor_state, traced)
        assert grad.tolist() == before
        if step == 0:
            tensor_state = {key: tg.as_tensor(value) for key, value in tensor_state.items()}
    np.testing.assert_allclose(tensor.numpy(), array, rtol=1e-6)


@pytest.mark.parametrize(
    "options",
    [
        dict(lr=0.01, history_size=3),
        dict(line_search_fn="strong_wolfe"),
        dict(line_search_fn="strong_wolfe", lr=30, max_iter=7, history_size=2),
        dict(line_search_fn="strong_wolfe", lr=1e-3, max_iter=5),
        dict(line_search_fn="strong_wolfe", lr=5, max_eval=3),
    ],
)
def test_lbfgs_probes_the_points_that_pytorch_does(torch, options):
    def losses_seen(framework):
        w = framework.tensor([-1.2, 1.0, 0.3], dtype=framework.float64, requires_grad=True)
        lbfgs, seen = framework.optim.LBFGS([w], **options), []

        def rosenbrock():
            lbfgs.zero_grad()
            loss = (100 * (w[1:] - w[:-1] ** 2) ** 2 + (1 - w[:-1]) ** 2).sum()
            loss.backward()
            seen.append(loss.item())
            return loss

        for _ in range(4):
            lbfgs.step(rosenbrock)
        return seen

    np.testing.assert_allclose(losses_seen(tg), losses_seen(torch), rtol=1e-4, atol=1e-9)


@pytest.mark.parametrize("name", ["SGD", "Adam", "RMSprop", "Adagrad"])
@pytest.mark.parametrize("count", [1, 2])
def test_a_setting_may_be_a_tensor(name, count):
    def after_two_steps(number):
        params = [tg.ones(2, requires_grad=True) for _ in range(count)]
        betas = {"betas": (number(0.5), number(0.75))} if name == "Adam" else {}
        optimizer = getattr(optim, name)(params, lr=number(0.25), **betas)
        for _ in range(2):
            sum(param.square().sum() for param in params).backward()
            optimizer.step()
            optimizer.zero_grad()
            optimizer.param_groups[0]["lr"] = number(0.125)
        return params[0].tolist()

    assert after_two_steps(tg.tensor) == after_two_steps(float) != [1, 1]


def stepped_twice(make_optimizer, **settings):
    w = tg.ones(2, requires_grad=True)
    optimizer = make_optimizer([{"params": [w], **settings}])
    for _ in range(2):
        optimizer.zero_grad()
        w.square().sum().backward()
        optimizer.step()
    return w.tolist(), [(value.dtype, value.tolist()) for value in optimizer.state[w].values()]


@pytest.mark.parametrize("number", [tg.tensor, np.float64, np.float32, np.array])
@pytest.mark.parametrize("pair", [list, tuple])
def test_the_type_of_a_setting_changes_neither_weights_nor_state(number, pair):
    def results(number):
        return (
            stepped_twice(optim.Adam, betas=pair([number(0.5), number(0.75)])),
            stepped_twice(optim.SGD, momentum=number(0.5), weight_decay=number(0.125)),
        )

    assert results(number) == results(float)
