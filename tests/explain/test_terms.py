"""Opening single numbers, and formulas as trees."""

import ast
import re
from pathlib import Path

import numpy as np
import pytest

import tinygrad_edu as tg
from tinygrad_edu import nn, optim
from tinygrad_edu.core.primitive import PRIMITIVES
from tinygrad_edu.nn import functional as F


def last_step(out):
    return tg.Backprop(out, gradient=tg.arange(1.0, out.numel() + 1).reshape(out.shape)).steps[0]


def places(causes):
    return [cause.index for cause in causes]


def test_the_terms_of_a_kernels_element_are_the_pixels_that_it_met():
    image, kernel = tg.arange(1.0, 10).reshape(1, 1, 3, 3), tg.ones(1, 1, 2, 2, requires_grad=True)
    (edge,) = last_step(F.conv2d(image, kernel)).edges
    assert edge.terms((0, 0, 1, -1)) == [
        ((0, 0, 0, 0), 1, 5),
        ((0, 0, 0, 1), 2, 6),
        ((0, 0, 1, 0), 3, 8),
        ((0, 0, 1, 1), 4, 9),
    ]


def test_an_output_is_traced_back_to_a_row_and_a_column_a_patch_a_winner_and_a_looked_up_row():
    a, b = tg.ones(2, 3, requires_grad=True), tg.ones(3, 2)
    found = last_step(a @ b).inputs_of((1, 0))
    assert places(found["a"]) == [(1, 0), (1, 1), (1, 2)]
    assert places(found["b"]) == [(0, 0), (1, 0), (2, 0)]
    image = tg.tensor([[[[1.0, 2, 3], [4, 9, 6], [7, 8, 5]]]], requires_grad=True)
    patch = last_step(F.conv2d(image, tg.ones(1, 1, 2, 2))).inputs_of((0, 0, 1, 0))["image"]
    assert [cause.value for cause in patch] == [4, 9, 7, 8]
    assert last_step(F.max_pool2d(image, 2)).inputs_of((0, 0, 0, 0)) == {
        "image": [((0, 0, 1, 1), 9, 1)]
    }
    table = tg.ones(4, 2, requires_grad=True)
    rows = last_step(F.embedding(tg.tensor([3, 1]), table)).inputs_of((0, 1))
    assert places(rows["table"]) == [(3, 1)]


@pytest.mark.parametrize("index", [0, (0, 2), (0, 0, 0)])
def test_an_index_that_is_no_element_is_refused(index):
    w = tg.ones(2, 2, requires_grad=True)
    with pytest.raises(IndexError, match=r"w has shape \[2, 2\]"):
        last_step(w.exp()).edges[0].terms(index)


class RunningSum(tg.autograd.Function):
    @staticmethod
    def forward(ctx, x):
        return tg.tensor(np.cumsum(x.detach().numpy()))

    @staticmethod
    def backward(ctx, grad):
        return tg.tensor(np.cumsum(grad.numpy()[::-1])[::-1].copy())


class Clipped(tg.autograd.Function):
    @staticmethod
    def forward(ctx, x):
        return x.clone()

    @staticmethod
    def backward(ctx, grad):
        return grad.clamp(-10, 10)


def test_a_backward_in_numpy_has_terms_too():
    (edge,) = last_step(RunningSum.apply(tg.ones(4, requires_grad=True))).edges
    assert edge.terms(2) == [((2,), 3, 1), ((3,), 4, 1)]


def test_a_backward_that_is_not_linear_says_so_and_has_no_terms():
    step = last_step(Clipped.apply(tg.ones(3, requires_grad=True)))
    assert step.edges[0].terms(0) == [] and step.edges[0].local is None
    assert "not linear" in str(step)


@pytest.mark.parametrize("text", ["{grad} · 3 · {x}²", "3 * {x}**2 * {grad}", "3 {x}: 100% \\"])
def test_a_users_formula_is_shown_whether_or_not_it_is_arithmetic(text):
    class Cube(tg.autograd.Function):
        formula = text
        forward = staticmethod(lambda ctx, x: x**3)
        backward = staticmethod(lambda ctx, grad: grad * 12)

    w = tg.tensor(2.0, requires_grad=True)
    (edge,) = tg.Backprop(Cube.apply(w)).next().edges
    assert re.search(r"\bw", edge.formula) and "2" in edge.numbers and "{" not in edge.formula


def test_a_gradient_that_is_only_rounding_reads_0_and_a_tiny_one_does_not():
    tg.manual_seed(0)
    model = nn.Sequential(nn.Linear(3, 2), nn.BatchNorm1d(2))
    loss = (model(tg.randn(5, 3)) * tg.randn(5, 2)).sum() * 1e-20
    walk = tg.Backprop(loss)
    text = str(walk.finish())
    assert walk.grad(model[0].bias).abs().max() > 0
    assert re.search(r"total +∂loss/∂\(0.bias\) = \[0  0\]", text)
    assert "e-2" in text.split("to 0.weight")[1].split("total")[1]
    assert "no gradient" not in tg.draw(loss, flow=True).svg


OPTIMIZERS = [
    (optim.SGD, {}),
    (optim.SGD, {"momentum": 0.9, "dampening": 0.1, "weight_decay": 0.1}),
    (optim.SGD, {"momentum": 0.9, "nesterov": True, "maximize": True}),
    (optim.Adam, {"weight_decay": 0.1, "amsgrad": True}),
    (optim.AdamW, {}),
    (optim.Adamax, {}),
    (optim.NAdam, {}),
    (optim.RAdam, {}),
    (optim.RMSprop, {}),
    (optim.RMSprop, {"momentum": 0.5, "centered": True}),
    (optim.Adagrad, {"lr_decay": 0.1, "initial_accumulator_value": 0.3}),
    (optim.Adadelta, {}),
]


@pytest.mark.parametrize("kind, options", OPTIMIZERS)
def test_an_optimizer_shows_a_rule_that_gives_its_step(kind, options):
    w = tg.tensor([1.0, -2.0], requires_grad=True)
    optimizer = kind([w], lr=0.1, **options)
    for _ in range(8):
        loss = (w.sin() + w * w).sum()
        (update,) = tg.Backprop(loss, optimizer=optimizer).updates
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        assert "w ← " in str(update) and "lr = 0.1" in str(update)  # only if it gives that value
        np.testing.assert_array_equal(update.new, w.detach())


def test_a_subclass_with_another_step_does_not_show_its_parents_rule():
    class Signed(optim.SGD):
        def step(self):
            for param in self.param_groups[0]["params"]:
                param.data -= param.grad.sign()

    w = tg.tensor([3.0], requires_grad=True)
    (update,) = tg.Backprop((w * w).sum(), optimizer=Signed([w], lr=0.1)).updates
    assert "←" not in str(update) and "[3] + [-1] = [2]" in str(update)


def test_the_explaining_code_names_no_primitive():
    names = {primitive.name for primitive in PRIMITIVES if primitive.rules}
    for path in (Path(tg.__file__).parent / "explain").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            is_about_one = isinstance(node, ast.Compare) and re.search(
                r"primitive\b|\.op\b|\.operation\b", ast.unparse(node.left)
            )
            if is_about_one:
                texts = {x.value for x in ast.walk(node) if isinstance(x, ast.Constant)}
                assert not texts & names, f"{path.name}, line {node.lineno}"
