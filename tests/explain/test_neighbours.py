"""Users' own loops, names and containers, and awkward numbers."""

import math
from dataclasses import dataclass

import pytest

import tinygrad_edu as tg
from tests.explain.helpers import boxes, words
from tinygrad_edu import nn, optim
from tinygrad_edu.nn import functional as F


def printed(loss, **options):
    return "\n".join(map(str, tg.Backprop(loss, **options)))


def test_a_frozen_dataclass_with_slots_goes_in_and_out():
    @dataclass(frozen=True, slots=True)
    class Batch:
        features: object

    class Doubler(nn.Module):
        def forward(self, batch):
            return Batch(batch.features * 2)

    assert "6" in boxes(tg.draw(Doubler(), Batch(tg.tensor([3.0]))))["out"]


def test_the_first_state_of_a_users_loop_is_number_0():
    def with_cell(cell):
        state = tg.zeros(1, 2), tg.zeros(1, 2)
        for row in tg.ones(2, 1, 2):
            state = cell(row, state)
        return state[0].sum()

    def by_hand(dense):
        h = tg.zeros(1, 2)
        for row in tg.ones(2, 1, 2):
            h = tg.tanh(dense(h) + row)
        return h.sum()

    text = printed(with_cell(nn.LSTMCell(2, 2)))
    assert "a₁ = h₀ @" in text and "c₁ = f₁ · c₀" in text
    assert "= h₀ @ weightᵀ" in printed(by_hand(nn.Linear(2, 2)))


def test_an_index_does_not_take_the_letter_of_a_value():
    image, k = tg.randn(1, 1, 3, 3), tg.randn(1, 1, 2, 2, requires_grad=True)
    step = tg.Backprop(F.conv2d(image, k).sum()).finish()
    assert "k[k′, c, i, j]" in str(step) and "{k}'" in step.latex


def test_an_optimizers_symbol_does_not_take_a_parameters_name():
    m, b = tg.tensor(1.0, requires_grad=True), tg.tensor(0.0, requires_grad=True)
    update = tg.Backprop(m * 2 + b, optimizer=optim.Adam([m, b])).updates[1]
    assert "m′ = β₁" in str(update)


def test_lbfgs_says_why_it_has_no_update():
    w = tg.tensor(1.0, requires_grad=True)
    with pytest.raises(ValueError, match="runs the model several times"):
        tg.Backprop(w * w, optimizer=optim.LBFGS([w]))


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_nan_gives_no_warning_from_numpy():
    model = nn.Sequential(nn.Linear(2, 2), nn.LayerNorm(2))
    loss = model(tg.tensor([[1.0, math.nan], [math.inf, 2.0]])).square().sum()
    assert "nan" in printed(loss, expand=True, optimizer=optim.Adam(model.parameters())).lower()


def test_an_empty_batch():
    model = nn.Linear(2, 2)
    assert "<0×2: empty>" in printed(model(tg.ones(0, 2)).sum())
    with pytest.raises(ValueError, match="dense layer"):
        tg.draw(model, tg.ones(0, 2), view="neurons")


def test_a_symbol_whose_terms_cancel_reads_0():
    x = tg.tensor([[0.1, 0.7, -1.3, 2.9, 0.33]], requires_grad=True)
    assert "m₂ = mean(g · x̂, dim=1) = [0]" in printed(F.layer_norm(x, [5]).sum())


def test_rms_norm_names_its_values():
    text = printed(nn.RMSNorm(2)(tg.randn(1, 2, requires_grad=True)).sum())
    assert "mean_square = mean(" in text and "= x̂ · weight" in text


def test_attention_on_plain_tensors_has_a_map():
    q, k, v = (tg.randn(2, 3, requires_grad=True) for _ in range(3))
    loss = F.scaled_dot_product_attention(q, k, v).sum()
    assert "cat" in words(tg.draw(loss, labels=["the", "cat"]))


def test_the_layers_view_has_no_block_for_a_users_reshape_and_names_what_it_repeats():
    class Net(nn.Module):
        def __init__(self):
            super().__init__()
            self.layers = nn.ModuleList(nn.Linear(size, size + 1) for size in range(4, 22))

        def forward(self, x):
            x = x.view(1, 4)
            for layer in self.layers:
                x = layer(x)
            return x

    shown = boxes(drawing := tg.draw(Net(), tg.ones(2, 2), view="layers", fold=False))
    echoes = [name for name, texts in shown.items() if len(texts) == 1]
    assert "reshape" not in shown and echoes
    assert all(words(drawing).split().count(name) > 1 for name in echoes)


def test_a_closed_call_has_its_arguments_in_order():
    signal, kernel = tg.randn(1, 1, 3), tg.randn(1, 1, 2, requires_grad=True)
    for x in signal, signal.clone().requires_grad_() * 2:
        drawing = tg.draw(F.conv1d(x, kernel).sum(), names={"x": x})
        assert "conv1d(x, kernel)" in words(drawing).replace("\xa0", " ")


def test_two_arrows_from_one_box_each_carry_their_own_shape():
    x = tg.randn(2, 3, requires_grad=True)
    product = x.view(1, 6) @ x.view(6, 1)
    assert words(tg.draw(product, view="layers")).count("[6×1]") == 1


def test_two_nameless_modules_of_one_class_are_told_apart():
    text = printed(nn.Linear(2, 2)(nn.Linear(2, 2)(tg.ones(1, 2))).sum())
    assert "to Linear₁.weight" in text and "to Linear₂.weight" in text
