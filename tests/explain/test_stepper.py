import ast
import contextlib
import io
import re
import weakref
from pathlib import Path

import numpy as np
import pytest

import tinygrad_edu as tg
from tests.explain.helpers import boxes, words
from tinygrad_edu import nn, optim
from tinygrad_edu.explain.draw import layout
from tinygrad_edu.explain.step import whiteboard
from tinygrad_edu.nn import functional as F


def leaf(*shape):
    return tg.randn(*shape, requires_grad=True)


def test_a_step_has_the_whole_working_and_a_shared_value_sums():
    a, b = tg.tensor(2.0, requires_grad=True), tg.tensor(-3.0, requires_grad=True)
    product = a * b
    loss = product * a
    first, second = tg.Backprop(loss)
    assert (second.op, second.equation, second.upstream.item()) == ("mul", "product = a · b", 2)
    assert second.line.text.strip() == "product = a * b"
    edge = second.edges[0]
    assert (edge.name, edge.formula, edge.numbers) == ("a", "∂loss/∂product · b", "2 · (-3)")
    assert [edge.local.item(), edge.contribution.item(), edge.total.item()] == [-3, -6, -12]
    assert first.edges[1].total.item() == -6
    assert "∂loss/∂a = -6 + (-6) = -12" in str(second) and "2 × (-3) = -6" in str(second)


def test_moving_about():
    w, unused = tg.tensor(3.0, requires_grad=True), leaf(1)
    h = w * 2
    loss = (h * w).sin()
    walk = tg.Backprop(loss)
    assert (walk.grad(loss), walk.grad(w), walk.back()) == (1, None, None)
    walk.next(), walk.next()
    partial = walk.grad(w)
    assert walk.run_to(h).name == "h" and walk.grad(w) == 2 * partial
    assert walk.next() is None and walk.back().number == 2 and walk.grad("w") == partial
    assert walk.run_to(w) is walk.finish() and walk.grad(unused) is None
    assert [(step.number, walk.position) for step in walk] == [(1, 1), (2, 2), (3, 3)]
    with pytest.raises(ValueError, match="No gradient reaches"):
        walk.run_to(unused)
    assert w.grad is None
    loss.backward()
    assert walk.grad(w) == w.grad


def test_matrix_rules_show_shapes_and_broadcasts_their_sums():
    X, W, b = tg.randn(5, 3), leaf(3, 2), leaf(2)
    _, add, matmul = tg.Backprop((X @ W + b).sum())
    assert "[5×3]ᵀ @ [5×2] = [3×5] @ [5×2] = [3×2]" in str(matmul)
    assert matmul.edges[0].formula == "Xᵀ @ ∂L/∂v₁"
    assert "b was broadcast, so sum over axis 0 ([5×2] → [2])" in str(add)
    assert add.edges[1].local.shape == (5, 2) and add.edges[1].contribution.tolist() == [5, 5]


@pytest.mark.parametrize("function", [lambda x: x.softmax(1), lambda x: x @ tg.ones(3, 4), tg.sum])
def test_the_local_derivative_is_the_jacobian_when_small(function):
    x = leaf(2, 3)
    y = function(x)
    (edge,) = tg.Backprop(y, gradient=tg.randn_like(y)).next().edges
    assert tg.allclose(edge.local, tg.autograd.functional.jacobian(function, x))


def test_a_path_that_starts_with_a_digit_is_bracketed_in_formulas():
    step = tg.Backprop(nn.Sequential(nn.Linear(1, 1))(tg.ones(1, 1))).next()
    assert step.equation == "out = x @ (0.weight)ᵀ + (0.bias)" and "∂out/∂(0.bias)" in str(step)
    assert step.edges[0].name == "0.weight"


@pytest.mark.parametrize(
    "shape, shapes", [((2,), "[4] ⊗ [2] = [4×2]"), ((5, 3, 2), "[4×15] @ [15×2] = [4×2]")]
)
def test_the_rule_of_a_layers_weight_fits_the_shape_of_its_input(shape, shapes):
    assert shapes in str(tg.Backprop(nn.Linear(2, 4)(tg.ones(shape)).sum()).finish())


def test_a_formula_leaves_out_the_weight_that_a_layer_lacks():
    for layer in (nn.BatchNorm1d(2, affine=False), nn.LayerNorm(2, elementwise_affine=False)):
        step = tg.Backprop(layer(leaf(3, 2)).sum()).finish()
        assert "None" not in step.equation + step.edges[0].formula


def test_a_write_says_where_it_went():
    rows = tg.tensor([1])
    y = leaf(2, 2) * 2
    y[rows] = 5
    assert tg.Backprop(y.sum()).steps[1].equation == "y = y₁, with values at [rows]"


def test_a_large_jacobian_is_left_out():
    assert tg.Backprop(leaf(30, 30).softmax(1).sum()).finish().edges[0].local is None


class Everything(nn.Module):
    def __init__(self):
        super().__init__()
        self.embed, self.rnn = nn.Embedding(5, 4), nn.LSTM(4, 4, batch_first=True)
        self.conv = nn.Sequential(nn.Conv2d(1, 2, 2), nn.BatchNorm2d(2), nn.MaxPool2d(2), nn.GELU())
        self.block = nn.TransformerEncoderLayer(4, 2, 4, batch_first=True)

    def forward(self, tokens):
        x = self.block(self.rnn(self.embed(tokens))[0])
        x[:, 0] *= 2
        return self.conv(x[:, None]).flatten(1)


@pytest.mark.parametrize("expand", [False, True])
@pytest.mark.parametrize("after_backward", [False, True])
def test_the_walk_ends_with_the_gradients_of_backward(expand, after_backward):
    model = Everything()
    loss = F.cross_entropy(model(tg.randint(0, 5, (2, 9))), tg.tensor([0, 3]))
    if after_backward:
        loss.backward()
    walk = tg.Backprop(loss, model, expand=expand)
    assert all("{" not in str(step) for step in walk)
    if not after_backward:
        assert all(p.grad is None for p in model.parameters())
        loss.backward()
    for p in model.parameters():
        assert (
            tg.allclose(walk.grad(p), p.grad, atol=1e-5)
            if expand
            else tg.equal(walk.grad(p), p.grad)
        )
    assert ("layer_norm" in [step.op for step in walk]) != expand
    assert "<svg" in walk.html()


def test_hooks_count():
    w = leaf(2)
    h = w * 3
    h.register_hook(lambda grad: grad * 2), w.register_hook(lambda grad: -grad)
    walk = tg.Backprop(h.sum())
    walk.finish()
    assert walk.grad(w).tolist() == [-6, -6]


def test_after_backward_it_says_what_to_do_if_values_are_gone():
    w = leaf(200, 100)
    loss = (w * 2).sin().sum()
    loss.backward(retain_graph=True)
    assert len(tg.Backprop(loss)) == 3
    loss.backward()
    with pytest.raises(RuntimeError, match=r"(?s)Make the walk first.*retain_graph=True"):
        tg.Backprop(loss)
    loss = (w * w).sum()
    w.data.add_(1)
    with pytest.raises(RuntimeError, match=r"(?s)changed since.*Make the walk first"):
        tg.Backprop(loss)


def test_the_record_outlives_an_optimizer_step():
    w = leaf(2, 2)
    loss = (w @ w).sum()
    walk, reference = tg.Backprop(loss), tg.Backprop(loss)
    expected = str(reference.finish()), reference.html()
    walk.finish().edges[0].total.zero_()
    loss.backward()
    optim.SGD([w], lr=1).step()
    assert (str(walk.finish()), walk.html()) == expected


class Cube(tg.autograd.Function):
    formula = "{grad} · 3 · {x}²"

    @staticmethod
    def forward(ctx, x):
        ctx.save_for_backward(x)
        return x**3

    @staticmethod
    def backward(ctx, grad):
        return grad * 3 * ctx.saved_tensors[0] ** 2


def test_an_operation_of_ones_own_draws_and_steps():
    w = tg.tensor([1.0, 2.0], requires_grad=True)
    y = Cube.apply(w)
    loss = y.sum()
    loss.backward()
    (edge,) = tg.Backprop(loss).finish().edges
    assert (edge.formula, edge.local.tolist()) == ("∂loss/∂y · 3 · w²", [3, 12])
    assert boxes(tg.draw(loss))["y"] == ["y = Cube(w)", "[2]", "1", "8", "1", "1"]


def test_an_operation_with_several_results_is_one_step():
    w = leaf(9)
    pieces = w.unbind()
    walk = tg.Backprop(pieces[1] * pieces[4])
    assert [step.op for step in walk] == ["mul", "unbind"]
    assert walk.current.upstream == (pieces[4], pieces[1])
    assert np.flatnonzero(walk.grad(w)).tolist() == [1, 4]


def test_steps_save_as_pictures_with_one_layout(tmp_path):
    w = tg.tensor(0.5, requires_grad=True)
    z = w * 3
    walk = tg.Backprop(z.tanh().exp())
    pictures = [step.draw() for step in walk]
    assert [len(boxes(picture)["w"]) for picture in pictures] == [2, 2, 3]
    assert "∂L/∂w += ∂L/∂z · 3" in words(pictures[2])
    assert len({layout.size_of(picture.svg) for picture in pictures}) == 1
    assert walk.steps[0].save(tmp_path / "1.png").stat().st_size > 1000


@pytest.mark.parametrize("encoding", ["ascii", "cp1252", "cp437"])
def test_a_step_prints_on_a_console_that_is_not_utf8(encoding):
    权重 = leaf(2, 2)
    console = io.TextIOWrapper(io.BytesIO(), encoding)
    with contextlib.redirect_stdout(console):
        print(tg.Backprop((权重 @ 权重).sigmoid().sum()).finish(), flush=True)
    assert rb"dL/dv1 @ \u6743\u91cd.T" in console.buffer.getvalue()


def on_console(encoding, write):
    with contextlib.redirect_stdout(io.TextIOWrapper(io.BytesIO(), encoding)):
        return write()


@pytest.mark.parametrize("encoding", ["utf-8", "ascii", "gbk"])
def test_the_rows_of_a_matrix_stay_under_each_other(encoding):
    权重 = leaf(2, 2)
    text = on_console(encoding, tg.Backprop((权重 @ tg.ones(2, 2)).sum()).finish().__str__)
    lines = text.replace("权重", "four").splitlines()  # each of these letters takes two cells
    for label in ("numbers", "total"):
        at = next(i for i, line in enumerate(lines) if label in line)
        assert lines[at].rindex("[") == lines[at + 1].rindex("[")


def test_every_formula_has_a_plain_spelling():
    package = Path(tg.__file__).parent
    files = [*package.glob("primitives/**/*.py"), *package.glob("optim/*.py")]
    trees = [ast.parse(file.read_text(encoding="utf-8")) for file in files]
    nodes = [node for tree in trees for node in ast.walk(tree)]
    texts = [node.value for node in nodes if isinstance(node, ast.Constant)]
    texts = [text for text in texts if re.search(r"\{\w+\}|where .+ = ", str(text))]
    plain = on_console("ascii", lambda: list(map(whiteboard.for_console, texts)))
    assert len(plain) > 100 and [text for text in plain if "\\" in text] == []


def test_a_walk_keeps_none_of_the_callers_variables_alive():
    unrelated = tg.ones(5)
    watched = weakref.ref(unrelated)
    tg.Backprop(leaf(1) * 2)
    del unrelated
    assert watched() is None


def test_a_page_takes_the_largest_numbers_and_a_name_that_is_no_unicode(tmp_path):
    w = tg.full((9, 9), 1e307, dtype=tg.float64, requires_grad=True)
    loss = w.max()
    page = tg.Backprop(loss, names={loss: "\udce6"}).save(tmp_path / "page.html").read_bytes()
    assert b'"heat":[[99,' in page and rb"<title>Backprop of \udce6<" in page


def test_a_joint_operation_prints_when_only_one_of_its_results_is_used():
    w = leaf(9)
    assert "unbind" in str(tg.Backprop(w.unbind()[0] * 2).finish())
