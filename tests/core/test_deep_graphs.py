"""A long chain runs backward, and is freed, with no recursion and no cycle collector."""

import gc
import inspect
import sys
import weakref

import pytest

import tinygrad_edu as tg


@pytest.fixture(autouse=True)
def _no_collector_and_a_short_stack():
    limit = sys.getrecursionlimit()
    gc.disable()
    sys.setrecursionlimit(len(inspect.stack(0)) + 150)
    yield
    sys.setrecursionlimit(limit)
    gc.enable()


def test_a_million_operations():
    """The costliest test here: several seconds, and about 1 GB of memory."""
    x = tg.tensor(0.0, dtype=tg.float64, requires_grad=True)
    y = x + x
    oldest = weakref.ref(y.grad_fn)
    for _ in range(999_999):
        y = y + x
    y.backward()
    assert x.grad.item() == 1_000_001
    assert oldest() is not None
    del y
    assert oldest() is None


def written_through_a_view(y):
    y = y.clone()
    y[:1].mul_(1.0)
    return y


def retained(y):
    y = y * 1
    y.retain_grad()
    return y


@pytest.mark.parametrize("backward", [False, True])
@pytest.mark.parametrize(
    "link",
    [
        lambda y: y.view(2),
        lambda y: y.add_(1),
        lambda y: y.repeat(4).split(1)[0].expand(2).mean().expand(2),
        written_through_a_view,
        retained,
    ],
    ids=["views", "writes", "pieces", "writes through views", "retain_grad"],
)
def test_every_kind_of_link(link, backward):
    x = tg.ones(2, requires_grad=True)
    y = x * 1
    oldest = weakref.ref(y.grad_fn)
    for _ in range(500):
        y = link(y)
    if backward:
        y.sum().backward()
        assert x.grad.sum().item() == 2
    del y
    assert oldest() is None


def test_the_graph_of_a_gradient_is_freed():
    x = tg.tensor(0.0, requires_grad=True)
    y = x.tanh()
    oldest = weakref.ref(y.grad_fn)
    for _ in range(500):
        y = y.tanh()
    (slope,) = tg.autograd.grad(y, x, create_graph=True)
    (curvature,) = tg.autograd.grad(slope, x)
    assert (slope.item(), curvature.item()) == (1, 0)
    del y, slope
    assert oldest() is None
