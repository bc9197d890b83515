"""Layers in the textbook's terms, the lecture figures and the handouts."""

import shutil
import subprocess
from dataclasses import dataclass

import numpy as np
import pytest
from pypdf import PdfReader

import tinygrad_edu as tg
from tests.explain.helpers import AWKWARD_NAMES, boxes, frames, words
from tinygrad_edu import nn, optim
from tinygrad_edu.nn import functional as F


def recurrent_loss(layer, steps=3):
    return layer(tg.randn(steps, 1, 2))[0].sum()


def equations(loss, **options):
    return [step.equation for step in tg.Backprop(loss, **options)]


def test_an_rnn_names_its_states_and_says_the_time():
    walk = tg.Backprop(recurrent_loss(nn.RNN(2, 2)))
    steps = {step.equation: step.context for step in walk}
    assert steps["h₂ = tanh(a₂)"] == "in RNN, t = 2"
    assert "a₁ = h₀ @ weight_hh_l0ᵀ + u₁" in steps


@pytest.mark.parametrize(
    "kind, equation, gates",
    [(nn.LSTM, "c₂ = f₂ · c₁ + i₂ · g₂", "fig"), (nn.GRU, "h₂ = (1 − z₂) · n₂ + z₂ · h₁", "zrn")],
)
def test_gates_are_defined_with_their_values(kind, equation, gates):
    (step,) = (s for s in tg.Backprop(recurrent_loss(kind(2, 2))) if s.equation == equation)
    for gate in gates:
        (line,) = (line for line in str(step).splitlines() if f" {gate}₂ = " in line)
        assert line.endswith("]") and line.count(" = ") == 2


def test_a_stack_is_drawn_with_a_box_for_each_step_of_each_layer_and_direction():
    loss = recurrent_loss(nn.LSTM(2, 2, 2, bidirectional=True))
    loss.backward()
    drawing = tg.draw(loss)
    assert {"layer 1", "layer 1 reversed", "layer 2", "layer 2 reversed"} <= set(frames(drawing))
    assert words(drawing).count("cell(") == 12 and "gradient size at h₁⁽²⁾" in words(drawing)


def test_a_layers_name_for_a_value_gives_way_to_the_users():
    h = tg.ones(1, 2)
    found = equations(nn.RNNCell(2, 2)(tg.ones(1, 2), h).sum())
    assert "h′ = tanh(a)" in found and any(line.startswith("a = h @") for line in found)


def attention_loss():
    tokens = tg.randn(1, 3, 4)
    return nn.MultiheadAttention(4, 2, batch_first=True)(tokens, tokens, tokens)[0].sum()


def test_attention_has_its_own_steps_and_no_reshapes_unless_expanded():
    loss = attention_loss()
    names = [step.name for step in tg.Backprop(loss)]
    assert names[2:] == ["heads", "weights", "scores", "V", "K", "Q"]
    assert "reshape" in {step.op for step in tg.Backprop(loss, expand=True)}
    drawing = tg.draw(loss, fold=True)
    assert "× 3" not in frames(drawing) and "head 1" in boxes(drawing)["weights"]


def test_attention_is_shown_as_maps_whose_labels_stay_text():
    loss = attention_loss()
    shown = words(tg.draw(loss, labels=AWKWARD_NAMES[:3]))
    assert all(shown.count(token) == 4 for token in AWKWARD_NAMES[:3])
    with pytest.raises(ValueError, match=r"2 tokens.* over 3"):
        tg.draw(loss, labels=["a", "b"])


def test_one_tensor_given_three_times_is_one_input():
    x = tg.ones(2, 2)
    assert "V = x @" in words(tg.draw(nn.MultiheadAttention(2, 1), x, x, x))


def test_kernels_are_shown_apart_and_a_norm_defines_its_symbols():
    model = nn.Sequential(nn.Conv2d(1, 2, 2), nn.BatchNorm2d(2))
    found = boxes(tg.draw(model, tg.randn(2, 1, 3, 3)))
    assert {"kernel 0", "kernel 1"} <= set(found["0.weight"])
    assert "μ = mean(v₁, dim=(0, 2, 3))" in found["out"]


def test_transposed_convolution_and_average_pooling_are_steps_over_pixels():
    out = nn.Sequential(nn.ConvTranspose2d(1, 1, 2, bias=False), nn.AvgPool2d(3))(
        tg.ones(1, 1, 2, 2)
    )
    walk = tg.Backprop(out)
    assert [step.op for step in walk] == ["div", "window_sums", "conv_transpose2d"]
    assert "Σ[i < 3, j < 3] v₁[n, c, 3 · r + i, 3 · s + j]" in str(walk.steps[1])


def test_a_frozen_model_is_drawn_whole_with_its_buffers_inside():
    model = nn.Sequential(nn.Linear(2, 2), nn.BatchNorm1d(2), nn.ReLU(), nn.Linear(2, 1))
    model.requires_grad_(False).eval()
    for _ in range(2):
        shown = boxes(tg.draw(model, np.ones((3, 2)), depth=1))
        assert len(shown) == 5 and not any("running" in name for name in shown)
        model[3].requires_grad_()


@dataclass
class Batch:
    left: tg.Tensor
    more: dict


class Pair(nn.Module):
    def forward(self, batch):
        return {"sum": batch.left + batch.more["right"][0], "parts": [batch.left.exp()]}


def test_inputs_and_outputs_may_be_nested():
    batch = Batch(tg.ones(2), {"right": [np.ones(2)]})
    shown = words(tg.draw(Pair(), batch))
    assert "batch.more['right'][0]" in shown and "exp(batch.left)" in shown


class Counting(nn.Module):
    def __init__(self):
        super().__init__()
        self.register_buffer("count", tg.tensor(2.0))

    def forward(self, x):
        first = x + self.count
        self.count += 5
        return first * self.count


def test_a_buffer_that_changes_shows_each_value_that_was_used():
    model = Counting()
    shown = boxes(tg.draw(model, tg.tensor(1.0)))
    assert (
        "2" in shown["count (before)"]
        and "21" in shown["L"]
        and "7" in words(tg.draw(model, tg.tensor(1.0)))
    )
    assert model.count == 2


def two_layers():
    w, v = tg.tensor([[2.0, -3.0]], requires_grad=True), tg.tensor([5.0, 7.0], requires_grad=True)
    loss = (((tg.tensor([[1.5]]) @ w).relu() @ v - 4) ** 2).sum()
    return loss, [w, v]


def test_neurons_show_weights_activations_and_gradients_also_of_hand_written_layers():
    shown = words(tg.draw(two_layers()[0], view="neurons")).split()
    assert {"1.5", "-3", "3", "165", "66"} <= set(shown)
    with pytest.raises(ValueError, match='view="layers"'):
        tg.draw(nn.Conv1d(1, 1, 2), tg.ones(1, 1, 3), view="neurons")


def test_the_layers_view_has_shapes_and_counts():
    model = nn.Sequential(nn.Conv2d(1, 6, 5), nn.Flatten(), nn.Linear(24, 3))
    shown = words(tg.draw(model, tg.ones(1, 1, 6, 6), view="layers"))
    assert "[1×6×2×2] 156 parameters" in shown and "231 parameters in all" in shown


def test_a_worksheet_can_blank_the_computed_values():
    w = tg.tensor(3.0, requires_grad=True)
    loss = w * w
    shown = boxes(tg.draw(loss, values=False, grads=False))
    assert "3" in shown["w"] and "9" not in shown["loss"] and "9" in boxes(tg.draw(loss))["loss"]


def test_slides_have_a_page_of_one_size_for_each_forward_backward_and_update_step(tmp_path):
    loss, weights = two_layers()
    walk = tg.Backprop(loss, optimizer=optim.Adam(weights))
    pages = PdfReader(walk.save(tmp_path / "slides.pdf")).pages
    assert len(pages) == 2 * len(walk) + 2
    assert len({tuple(page.mediabox) for page in pages}) == 1
    assert "Forward 1" in pages[0].extract_text() and "Adam" in pages[-1].extract_text()


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs LaTeX")
def test_the_derivation_compiles(tmp_path):
    layers = nn.Conv2d(1, 2, 2), nn.BatchNorm2d(2), nn.MaxPool2d(2), nn.Flatten(), nn.Dropout()
    model = nn.Sequential(*layers, nn.GELU(), nn.Linear(2, 2))
    loss = F.cross_entropy(model(tg.randn(2, 1, 3, 3)), tg.tensor([0, 1])) + attention_loss()
    odd = {name: tg.ones((), requires_grad=True) for name in [*AWKWARD_NAMES, "a_b^$%#~"]}
    loss = loss + recurrent_loss(nn.GRU(2, 1, bidirectional=True), 2) + sum(odd.values())
    walk = tg.Backprop(loss, names=odd, optimizer=optim.AdamW(model.parameters()))
    walk.save(tmp_path / "working.tex")
    command = ["pdflatex", "-halt-on-error", "-no-shell-escape", "working.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout[-1500:]
    assert "The update" in "".join(
        p.extract_text() for p in PdfReader(tmp_path / "working.pdf").pages
    )
