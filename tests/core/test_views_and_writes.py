"""A write gets the right gradient or raises. It is never silently wrong."""

import itertools

import numpy as np
import pytest

VIEWS = [
    "{}",
    "{}[1]",
    "{}[:, ::2]",
    "{}.T",
    "{}.view(-1)[2:7]",
    "{}.T[1:].unsqueeze(0)",
    "{}.diagonal()",
    "{}[2, 1]",
]
WRITES = [
    "view.mul_(w)",
    "view.add_(w).tanh_()",
    "view.copy_(w * w)",
    "view.zero_()",
    "view[...] = w",
    "view[view > 0] = w",
    "view.masked_fill_(view < 0, 2)",
    "F.relu(view, inplace=True)",
]


@pytest.mark.parametrize("base", ["x(3, 3)", "x(3, 3).detach()"])
@pytest.mark.parametrize("write", WRITES)
def test_a_write_reaches_the_base_and_every_view(same, base, write):
    for view in VIEWS:
        same(f"""
            base, w = {base}, x()
            view, others = {view.format("base")}, [{", ".join(v.format("base") for v in VIEWS)}]
            {write}
            view, others
        """)


def test_a_running_total_in_a_plain_tensor(lib):
    x, total = lib.ones(3, requires_grad=True), lib.zeros(())
    for place, element in enumerate(x):
        total += element * place
    total.backward()
    assert x.grad.tolist() == [0, 1, 2]


@pytest.mark.parametrize(
    ("saver", "alias"),
    list(itertools.product(["x.exp()", "x.tanh()", "x.softmax(0)"], ["y", "y[0]", "y.detach()"])),
)
def test_overwriting_a_saved_result_raises(lib, saver, alias):
    y = eval(saver, {"x": lib.ones(2, requires_grad=True)})
    eval(alias, {"y": y}).add_(1)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        y.sum().backward()


def test_a_step_before_backward_raises(lib):
    w = lib.ones(1, requires_grad=True)
    w.grad, pending = lib.ones(1), w.sin()
    lib.optim.Adam([w]).step()
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        pending.backward()


def test_backward_does_not_see_a_write_through_data(lib):
    w = lib.tensor([3.0], requires_grad=True)
    loss = w * w
    w.data.add_(1)
    loss.backward()
    assert w.grad.item() == 8


def test_a_leaf_is_written_only_where_nothing_is_recorded(lib):
    w = lib.ones(2, requires_grad=True)
    for target in (w, w[0]):
        with pytest.raises(RuntimeError, match="leaf Variable"):
            target += 1
    name = w
    with lib.no_grad():
        name -= 3
    name.data *= 2
    assert name is w
    assert (w.tolist(), w.is_leaf, w.requires_grad) == ([-4, -4], True, True)


@pytest.mark.parametrize(
    "write",
    [
        "lib.ones(2).mul_(lib.ones(2, 2))",
        "lib.arange(2).div_(2)",
        "lib.ones(1).expand(3).add_(lib.arange(3))",
    ],
)
def test_a_result_that_does_not_fit_is_refused(lib, write):
    with pytest.raises(RuntimeError):
        eval(write)


def test_who_shares_memory(lib):
    array = np.ones((2, 2), np.float32)
    x = lib.from_numpy(array)
    sharing = [x, x.T, x[0], x[0, 0], x.flatten(), x.detach(), x.data, x.float(), x.numpy()]
    copies = [lib.tensor(array), x.clone(), x[[0]], x[x > 0], x * 1, x.T.flatten(), x.double()]
    array[:] = 5
    assert {float(y.max()) for y in sharing} == {5}
    assert {float(y.max()) for y in copies} == {1}


def test_numpy_refuses_a_tensor_in_a_graph(lib):
    with pytest.raises(RuntimeError, match="detach"):
        lib.ones(1, requires_grad=True).numpy()
