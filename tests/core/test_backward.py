"""Backward's options, `autograd.grad`, and the ways to keep or cut a gradient."""

import pytest

import tinygrad_edu as tg


def leaf(lib, *values):
    return lib.tensor(values, dtype=lib.float32, requires_grad=True)


def test_a_shared_value_waits_for_its_longer_branch(lib):
    x = leaf(lib, 3)
    shared = x * 2
    (shared + ((shared + 1) * 5 + 1) * shared).backward()
    assert x.grad.item() == 2 * (1 + 10 * 6 + 6)


def test_many_outputs_need_a_gradient_of_their_shape(lib):
    x = leaf(lib, 1, 2)
    with pytest.raises(RuntimeError, match="scalar outputs"):
        (x * x).backward()
    with pytest.raises(RuntimeError, match="shape"):
        (x * x).backward(lib.ones(3))
    (x * x).backward(lib.tensor([10, 100]))
    assert (x.grad.tolist(), x.grad.dtype) == ([20, 400], lib.float32)


def test_each_pass_through_a_retained_graph_adds_the_same(lib):
    x = leaf(lib, 2)
    loss = (x * x).exp().log()
    for passes in (1, 2, 3):
        loss.backward(retain_graph=passes < 3)
        assert x.grad.item() == pytest.approx(4 * passes)
    with pytest.raises(RuntimeError, match="second time"):
        loss.backward()


@pytest.mark.filterwarnings("ignore:Using backward")
def test_create_graph_gives_a_grad_with_a_history(lib):
    x = leaf(lib, 2)
    (x**4).backward(create_graph=True)
    slope, x.grad = x.grad, None
    slope.backward()
    assert (slope.item(), x.grad.item()) == (32, 48)


def test_inputs_limits_who_gets_a_grad(lib):
    a, b = leaf(lib, 2), leaf(lib, 3)
    inner = a * b
    (inner * inner).backward(inputs=[b, inner])
    assert (a.grad, b.grad.item(), inner.grad.item()) == (None, 24, 12)


def test_grad_returns_gradients_and_stores_none(lib):
    x, unused = leaf(lib, 2), leaf(lib, 1)
    inner = x * x
    by_x, by_inner = lib.autograd.grad(inner * x, [x, inner], retain_graph=True)
    assert (by_x.item(), by_inner.item(), by_x.requires_grad, x.grad) == (12, 2, False, None)
    with pytest.raises(RuntimeError, match="allow_unused"):
        lib.autograd.grad(inner, unused, retain_graph=True)
    assert lib.autograd.grad(inner, unused, allow_unused=True) == (None,)


def test_grad_adds_up_over_outputs(lib):
    x = leaf(lib, 1, 2)
    (total,) = lib.autograd.grad([x * x, x.sum()], x, [lib.tensor([1.0, 10.0]), None])
    assert total.tolist() == [3, 41]


def test_derivatives_of_any_order(lib):
    x = leaf(lib, 2)
    value, found = x**4, []
    for _ in range(4):
        (value,) = lib.autograd.grad(value, x, create_graph=True)
        found.append(value.item())
    assert (found, x.grad) == ([32, 48, 48, 24], None)


def test_only_leaves_and_those_who_ask_keep_a_grad(lib):
    x, constant, idle = leaf(lib, 2), lib.tensor([5.0]), leaf(lib, 1)
    asks, silent = x * constant, x * x
    asks.retain_grad()
    for _ in range(2):
        (asks * silent).backward(retain_graph=True)
    assert (x.grad.item(), asks.grad.item(), constant.grad, idle.grad) == (120, 8, None, None)
    with pytest.warns(UserWarning, match="retain_grad"):
        assert silent.grad is None


def test_retain_grad_follows_a_write(lib):
    y = leaf(lib, 2) * 1
    y.retain_grad()
    y *= 3
    (y * 5).backward()
    assert y.grad.item() == 5


@pytest.mark.parametrize("cut", ["x.detach()", "x.data", "lib.no_grad()(x.clone)()"])
def test_a_cut_value_is_a_constant(lib, cut):
    x = leaf(lib, 3)
    constant = eval(cut)
    assert (constant.requires_grad, constant.grad_fn) == (False, None)
    with pytest.raises(RuntimeError, match="does not require grad"):
        (constant * 2).backward()
    (x * constant).backward()
    assert x.grad.item() == 3


@pytest.mark.parametrize("size", [2, 20_000])
def test_each_grad_has_memory_of_its_own(lib, size):
    a, b, c = (lib.zeros(size, requires_grad=True) for _ in range(3))
    upstream = lib.ones(size)
    (a + b).backward(upstream)
    c.sum().backward()
    a.grad[0] = c.grad[0] = 7
    (a + b).backward(upstream)
    assert [t[:2].tolist() for t in (a.grad, b.grad, c.grad, upstream)] == [
        [8, 2],
        [2, 2],
        [7, 1],
        [1, 1],
    ]


def test_a_grad_has_its_leafs_dtype(lib):
    single, double = leaf(lib, 2), lib.tensor([3.0], dtype=lib.float64, requires_grad=True)
    (single * double * lib.tensor([2])).float().backward()
    assert (single.grad.dtype, double.grad.dtype) == (lib.float32, lib.float64)
    assert not any(y.requires_grad for y in (single.int(), single < 1, single.argmin()))


def test_a_function_gets_zeros_for_a_result_that_was_not_used(lib):
    class Both(lib.autograd.Function):
        @staticmethod
        def forward(ctx, x):
            assert not lib.is_grad_enabled()
            return x * 2, x * 3

        @staticmethod
        def backward(ctx, of_double, of_triple):
            assert of_double.tolist() == [0]
            return of_triple * 3

    x = leaf(lib, 1)
    Both.apply(x)[1].backward()
    assert x.grad.item() == 3


def test_the_gradient_of_a_singular_determinant_is_its_cofactors():
    """PyTorch's `backward` gives 0 here, although the determinant does change."""
    matrix = tg.tensor([[1.0, 2.0], [3.0, 6.0]], requires_grad=True)
    matrix.det().backward()
    assert matrix.grad.flatten().tolist() == pytest.approx([6, -3, -2, 1])
