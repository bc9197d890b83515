"""What is kept only for drawings shares one budget."""

import tracemalloc

import pytest

import tinygrad_edu as tg
from tinygrad_edu import nn
from tinygrad_edu.core.observers import keeping

MEGABYTE = 2**20


@pytest.fixture
def peak(monkeypatch):
    monkeypatch.setattr(keeping, "BUDGET", 2 * MEGABYTE)
    monkeypatch.setattr(keeping.budget, "elements_to_next_count", 0)
    tracemalloc.start()
    yield lambda: tracemalloc.get_traced_memory()[1] / MEGABYTE
    tracemalloc.stop()


class Double(tg.autograd.Function):
    forward = staticmethod(lambda ctx, x: x * 2)
    backward = staticmethod(lambda ctx, grad: grad * 2)


def test_kept_losses_lose_their_values_oldest_first(peak):
    model, losses = tg.models.MLP(64, [128, 128], 10), []
    with tg.check_mistakes(False):
        for _ in range(100):
            scores = Double.apply(model(tg.randn(64, 64)))
            losses.append(nn.functional.cross_entropy(scores, tg.randint(0, 10, (64,))))
            losses[-1].backward()
    assert peak() < 8  # with every value kept, 30
    assert len(tg.Backprop(losses[-1])) == 7
    with pytest.raises(RuntimeError, match="newer graphs needed the room"):
        tg.Backprop(losses[0])
    assert "too large to keep" in tg.draw(losses[0]).digraph.source


def test_filling_a_tensor_in_a_loop_takes_linear_memory_and_keeps_what_backward_needs(peak):
    count = 2000
    k, x, out = tg.tensor(1.0, requires_grad=True), tg.ones(300), tg.zeros(count * 4)
    for i in range(count):
        x = x * k
        out[i] = x[0]
    out.sum().backward()
    assert peak() < 16  # with every value kept, 130
    assert k.grad.item() == count * (count + 1) / 2


def test_graphs_that_were_freed_take_no_room_from_one_that_is_kept(peak):
    w = tg.randn(40, 40, requires_grad=True)
    kept = (w * w).tanh().sum()
    kept.backward()
    for _ in range(500):
        (w * w).tanh().sum()
    assert len(tg.Backprop(kept)) == 3
