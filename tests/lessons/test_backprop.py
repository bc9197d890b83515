from pathlib import Path

import pytest

import tinygrad_edu as tg


def assert_steps_were_shown(name, steps, capsys):
    assert f"Step {steps} of {steps}" in capsys.readouterr().out
    assert Path(f"{name}.png").read_bytes().startswith(b"\x89PNG")
    assert "<svg" in Path(f"{name}.html").read_text(encoding="utf-8")


def test_a_shared_value_sums_its_contributions(lesson, capsys):
    run = lesson("04_backprop/1_shared_value.py")
    assert run.contributions == [-8, 24]
    assert run.a.grad.item() == 16 == pytest.approx(run.slope, abs=1e-3)
    assert_steps_were_shown("shared_value", 3, capsys)


def test_a_neurons_gradient_is_its_error_times_its_input(lesson, capsys):
    run = lesson("04_backprop/2_logistic_neuron.py")
    gradients = [tensor.grad.item() for tensor in (run.w1, run.w2, run.b)]
    assert gradients == pytest.approx([2 * run.error, -run.error, run.error])
    assert (round(run.p.item(), 2), round(run.p_after, 2)) == (0.27, 0.77)
    assert_steps_were_shown("logistic_neuron", 7, capsys)


def test_the_matrix_rules_give_what_backward_gives(lesson, capsys):
    run = lesson("04_backprop/3_two_layers.py")
    for by_hand, tensor in [(run.grad_W1, run.W1), (run.grad_b1, run.b1), (run.grad_W2, run.W2)]:
        assert by_hand.shape == tensor.shape and by_hand.any()
        assert tg.allclose(by_hand, tensor.grad)
    assert_steps_were_shown("two_layers", 5, capsys)


def test_softmax_and_cross_entropy_cancel_to_a_difference(lesson, capsys):
    run = lesson("04_backprop/4_softmax_cross_entropy.py")
    assert tg.allclose(run.z.grad, run.p - run.y)
    assert tg.allclose(run.step.edges[0].total, run.z.grad)
    assert run.together == 200 and not run.written_out.isfinite()
    assert_steps_were_shown("softmax_cross_entropy", 6, capsys)


def test_xor_needs_a_hidden_layer_with_an_activation(lesson):
    run = lesson("04_backprop/5_xor.py")
    logistic, two_linear_layers, with_tanh = run.accuracy.values()
    assert max(logistic, two_linear_layers) < 0.77  # a line gets three corners at most
    assert with_tanh > 0.98
    assert ((run.sums.amin((0, 1)) < 0) & (run.sums.amax((0, 1)) > 0)).all()  # each line is in view
    sides = run.network.fc1(tg.tensor(run.X_test)) > 0
    assert max(tg.metrics.accuracy(run.y_test == 1, side) for side in [*sides.T, *~sides.T]) < 0.8


def test_an_mlp_reads_held_out_digits(lesson):
    assert lesson("04_backprop/6_digits.py").test_accuracy[-1] > 0.96


def test_gradients_vanish_through_sigmoids(lesson):
    run = lesson("04_backprop/7_vanishing_gradients.py")
    sigmoid, relu = (sizes[0] / sizes[-1] for sizes in run.sizes.values())
    assert sigmoid < 0.01 and 0.2 < relu < 5
    assert run.histories["sigmoid"].train_loss[-1] > 2.2
    assert run.histories["relu"].train_loss[-1] < 0.5
    for activation in run.sizes:
        assert Path(f"gradient_flow_{activation}.png").read_bytes().startswith(b"\x89PNG")


def test_gradcheck_catches_a_forgotten_upstream_gradient(lesson, capsys):
    run = lesson("04_backprop/8_your_own_operation.py")
    assert "Softplus passes: True" in capsys.readouterr().out
    assert "ignores the upstream gradient" in run.complaint
    assert (run.right - run.measured).abs().max() < 1e-6
    assert (run.wrong - run.measured).abs().max() > 1
