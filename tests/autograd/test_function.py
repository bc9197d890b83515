"""What an operation of one's own is told when it goes wrong. Its numbers are in tests/parity."""

import gc
import weakref

import pytest

import tinygrad_edu as tg
from tinygrad_edu.autograd import Function, detect_anomaly


def scale_with(rule):
    class Scale(Function):
        @staticmethod
        def forward(ctx, x, factor):
            result = x * factor
            ctx.save_for_backward(result)
            return result

        backward = staticmethod(lambda ctx, grad: rule(grad))

    return Scale.apply


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        (lambda grad: grad, "Scale.backward returned 1 gradients, but forward took 2"),
        (lambda grad: (grad.T, None), r"shape \[3, 2\] for input 0, which has shape \[2, 3\]"),
        (lambda grad: (grad, grad), "None for input 1: it is no tensor"),
    ],
)
def test_a_wrong_gradient_is_named(rule, message):
    with pytest.raises(RuntimeError, match=message):
        scale_with(rule)(tg.ones(2, 3, requires_grad=True), 2).sum().backward()


def test_a_backward_that_changes_its_gradient_in_place_spoils_no_other():
    x = tg.ones(2, requires_grad=True)
    (x * 1 + scale_with(lambda grad: (grad.mul_(2), None))(x, 2)).sum().backward()
    assert x.grad.tolist() == [3, 3]


def test_a_saved_result_makes_no_reference_cycle():
    gc.disable()
    try:
        node = weakref.ref(scale_with(None)(tg.ones(2, requires_grad=True), 2).grad_fn)
        assert node() is None
    finally:
        gc.enable()


@pytest.mark.parametrize("size", [2, 20_000])
def test_detect_anomaly_names_the_line_that_made_the_nan(size):
    x = tg.zeros(size, requires_grad=True)
    root = (x * 2).sqrt()
    loss = (root * 0 + x).sum()
    with detect_anomaly(), pytest.raises(RuntimeError, match=r"from `sqrt` at .*: root = .*\nLook"):
        loss.backward()


def test_detect_anomaly_names_an_operation_of_ones_own():
    y = scale_with(lambda grad: (grad * float("nan"), None))(tg.ones(1, requires_grad=True), 2)
    with detect_anomaly(), pytest.raises(RuntimeError, match="`Scale`"):
        y.backward()
