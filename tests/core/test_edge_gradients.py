import pytest

import tinygrad_edu as tg
from tinygrad_edu.nn import functional as F


def test_the_result_of_stack_is_no_view_so_a_write_through_its_view_reaches_it():
    a, w = tg.ones(2, requires_grad=True), tg.tensor(3.0, requires_grad=True)
    y = tg.stack([a, a])
    view = y[:]
    view.mul_(w)
    assert tg.autograd.grad(view.sum(), y, retain_graph=True)[0].tolist() == [[1, 1], [1, 1]]
    assert tg.autograd.grad(y.sum(), a)[0].tolist() == [6, 6]


def test_a_leaf_that_changed_shape_gets_no_gradient_of_the_old_one():
    w = tg.ones(3, 1, requires_grad=True)
    y = w.clone()
    with tg.no_grad():
        w.t_()
    with pytest.raises(RuntimeError, match=r"\[3, 1\].*\[1, 3\]"):
        y.sum().backward()


def test_softshrink_stops_an_infinite_gradient_where_it_is_flat():
    x = tg.tensor([0.2], requires_grad=True)
    F.softshrink(x).sqrt().backward()
    assert x.grad == 0


def test_an_expanded_walk_agrees_with_backward_at_a_saturated_probability():
    z = tg.tensor([-200.0], requires_grad=True)
    loss = F.binary_cross_entropy(z.sigmoid(), tg.ones(1))
    walk = tg.Backprop(loss, expand=True)
    walk.finish()
    loss.backward()
    assert walk.grad(z) == z.grad


def test_cross_entropy_needs_its_logits_only_for_a_second_derivative():
    w = tg.zeros(1, 2, requires_grad=True)
    logits = w * 1
    loss = F.cross_entropy(logits, tg.tensor([0]))
    logits += tg.tensor([5.0, 0.0])
    assert tg.autograd.grad(loss, w, retain_graph=True)[0].tolist() == [[-0.5, 0.5]]
    walk = tg.Backprop(loss)
    walk.finish()
    assert walk.grad(w).tolist() == [[-0.5, 0.5]]
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        tg.autograd.grad(loss, w, create_graph=True)
