"""A failed gradcheck says where, by how much, and what the likely cause is."""

import numpy as np
import pytest

import tinygrad_edu as tg
from tinygrad_edu.autograd import Function, GradcheckError, gradcheck, gradgradcheck


def leaf(data):
    return tg.tensor(data, dtype=tg.float64, requires_grad=True)


def operation(compute, rule):
    """`rule(grad, *inputs)` is the backward."""

    class Own(Function):
        @staticmethod
        def forward(ctx, *inputs):
            ctx.save_for_backward(*inputs)
            return compute(*inputs)

        @staticmethod
        def backward(ctx, *grads):
            return rule(*grads, *ctx.saved_tensors)

    return Own.apply


def complaint(function, *inputs, check=gradcheck):
    with pytest.raises(GradcheckError) as caught:
        check(function, inputs)
    assert check(function, inputs, raise_exception=False) is False
    return str(caught.value)


@pytest.mark.parametrize("point", [3.0, [3.0], [0.5, -2.0, 3.0], [[0.5, 1.0], [-2.0, 3.0]]])
@pytest.mark.parametrize(
    ("rule", "hint"),
    [
        (lambda grad, x: -grad * 2 * x, "wrong sign"),
        (lambda grad, x: grad * x, "0.5 times the true one"),
        (lambda grad, x: 2 * x, "ignores the upstream gradient"),
        (lambda grad, x: None, "only zeros"),
    ],
)
def test_hints(point, rule, hint):
    assert hint in complaint(operation(tg.square, rule), leaf(point))


@pytest.mark.parametrize(
    ("rule", "where"),
    [
        (lambda grad, x, w: (grad @ w, x.T @ grad), "by input 0"),
        (lambda grad, x, w: (grad @ w.T, x @ grad), "by input 1"),
        (lambda grad, x, w: (grad @ w.T, grad.T @ x), "by input 1"),
    ],
)
def test_hints_at_a_missing_transpose(rule, where):
    x, w = (leaf(data) for data in np.random.default_rng(0).normal(size=(2, 3, 3)))
    message = complaint(operation(tg.matmul, rule), x, w)
    assert where in message and "transpose" in message


def test_hints_at_a_reshape_in_place_of_a_transpose():
    flip = operation(lambda x: x.T.clone(), lambda grad, x: grad.reshape(x.shape))
    assert "transpose" in complaint(flip, leaf(np.ones((2, 3))))


def test_names_the_input_and_element_and_gives_both_values():
    def rule(grad, a, b):
        stray = tg.tensor([[0, 0, 0], [0, 0, 1.0]])
        return grad * b, grad * (a + stray)

    a, b = leaf([[1, 2, 3], [4, 5, 6]]), leaf(np.ones((2, 3)))
    assert complaint(operation(tg.mul, rule), a, b) == (
        "Output 0 by input 1: for ∂output[1, 2]/∂input[1, 2] with an upstream gradient of 1, "
        "backward gives 7, but finite differences give 6."
    )


def test_counts_outputs_that_have_no_gradient_too():
    wrong = operation(tg.square, lambda grad, x: grad)
    assert complaint(lambda x: (x.argmax(), x * 2, wrong(x)), leaf([1, 2])).startswith("Output 2")


def test_a_wrong_formula_gets_no_false_hint():
    sine = operation(tg.sin, lambda grad, x: grad * x.sin())
    assert "\n" not in complaint(sine, leaf([0.3, 1.0, 2.0]))


def test_finds_an_upstream_gradient_left_out_of_a_scalar_loss():
    loss = operation(lambda x: x.square().sum(), lambda grad, x: 2 * x)
    message = complaint(loss, leaf([1, 3]))
    assert "upstream gradient of 2.5, backward gives 6, but finite differences give 15" in message


def test_finds_a_cut_graph_a_nan_and_a_backward_that_varies():
    assert "graph cut" in complaint(lambda x: x.detach() * 2, leaf([1, 2]))
    assert "gives nan" in complaint(operation(tg.exp, lambda grad, x: grad / 0 * 0), leaf([1, 2]))
    noisy = operation(tg.clone, lambda grad, x: grad + 1e-7 * tg.rand(2))
    assert "two runs" in complaint(noisy, leaf([1, 2]))
    assert gradcheck(noisy, leaf([1, 2]), nondet_tol=1e-6)


def test_gradgradcheck_finds_what_gradcheck_cannot():
    square = operation(tg.square, lambda grad, x: grad * 2 * x.detach())
    assert gradcheck(square, leaf([1, 2]))
    assert "only zeros" in complaint(square, leaf([1, 2]), check=gradgradcheck)


def test_leaves_the_inputs_as_they_were():
    x = leaf([0.1, 0.2])
    assert gradcheck(tg.sin, x) and gradgradcheck(tg.sin, x)
    assert x.tolist() == [0.1, 0.2] and x.grad is None


def test_checks_a_modules_parameters_and_a_transposed_input():
    layer = tg.nn.Linear(2, 2).double()
    assert gradcheck(lambda x, *_: layer(x), (leaf([1, 2]), *layer.parameters()))
    assert gradcheck(tg.sin, leaf([[1, 2], [3, 4]]).T)


def test_warns_of_float32_and_refuses_forward_mode():
    with pytest.warns(UserWarning, match="Input 0 is not float64"):
        gradcheck(tg.sin, tg.ones(1, requires_grad=True), raise_exception=False)
    with pytest.raises(NotImplementedError, match="forward mode"):
        gradcheck(tg.sin, leaf([1]), check_forward_ad=True)


@pytest.mark.parametrize("point", [3.0, [0.5, -2.0, 3.0]])
@pytest.mark.parametrize(
    "spoil", [tg.relu, tg.abs, tg.sign, tg.square, lambda grad: grad.clamp(-1, 1)]
)
def test_finds_a_backward_that_is_right_only_for_some_upstream_gradients(point, spoil):
    message = complaint(operation(tg.square, lambda grad, x: spoil(grad) * 2 * x), leaf(point))
    assert "right for an upstream gradient of 1" in message and "times the true" not in message


def test_finds_a_backward_that_is_right_only_for_one_element_at_a_time():
    def rule(grad, x):
        return grad.abs() * grad.sum().sign() * 2 * x

    message = complaint(operation(tg.square, rule), leaf([1, 2, 3]))
    assert "input[1] with upstream gradients of mixed signs" in message


@pytest.mark.parametrize("point", [3.0, [0.5, 3.0]])
def test_a_factor_that_prints_as_1_is_not_offered(point):
    nearly = operation(tg.square, lambda grad, x: grad * 2.0001 * x)
    with pytest.raises(GradcheckError, match="constant rounded") as caught:
        gradcheck(nearly, leaf(point), atol=1e-8, rtol=1e-7)
    assert "times the true" not in str(caught.value)


def test_names_the_argument():
    class Scale(Function):
        forward = staticmethod(lambda ctx, x, weight: x * weight)
        backward = staticmethod(lambda ctx, grad: (grad, None))

    class Apart(Scale):
        forward = staticmethod(lambda x, weight: x * weight)
        setup_context = staticmethod(lambda ctx, inputs, output: None)

    class Layer(tg.nn.Module):
        def forward(self, x, weight):
            return x * weight.detach()

    for function in [Scale.apply, Apart.apply, Layer(), lambda x, weight: Scale.apply(x, weight)]:
        assert "by input 1 (`weight`):" in complaint(function, leaf([2]), leaf([1]))
    square = operation(tg.square, lambda grad, x: grad * 2 * x.detach())
    assert "(`base`)" in complaint(lambda base: square(base), leaf([2]), check=gradgradcheck)
