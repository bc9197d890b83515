import random
import re

import pytest
from PIL import Image

import tinygrad_edu as tg
from tests.explain.helpers import (
    AWKWARD_NAMES,
    SVG,
    boxes,
    crossed_labels,
    frames,
    groups,
    texts,
    words,
)
from tinygrad_edu import nn, optim
from tinygrad_edu.explain.draw import layout
from tinygrad_edu.nn import functional as F


def scalar(value):
    return tg.tensor(value, requires_grad=True)


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.fc1, self.drop, self.fc2 = nn.Linear(2, 3), nn.Dropout(), nn.Linear(3, 2)

    def forward(self, x):
        hidden = self.fc1(x).tanh()
        return self.fc2(self.drop(hidden))


def fits_a_slide(drawing):
    width, height = layout.size_of(drawing.svg)
    return width <= 2400 and height <= 1350


def test_a_scalar_shows_its_name_value_and_gradient():
    x, w = tg.tensor(2.0), scalar(1 / 3)
    z = w * x
    loss = 5 - z.tanh()
    assert boxes(tg.draw(loss))["z"] == ["z = w · x", "mul", "0.6667"]
    loss.backward()
    found = boxes(tg.draw(loss))
    assert found["z"] == ["z = w · x", "mul", "0.6667", "-0.6604"]
    assert (found["w"], found["x"], found["5"]) == (["w", "0.3333", "-1.321"], ["x", "2"], ["5"])
    assert found["loss"][0] == "loss = 5 − v₁" and found["v₁"][0] == "v₁ = tanh(z)"


def test_it_reads_left_to_right_and_a_square_has_two_edges():
    a = scalar(3.0)
    square = a * a
    drawing = tg.draw(square.exp())
    assert len(groups(drawing, "edge")) == 3
    places = {texts(g)[0]: float(g.find(f"{SVG}text").get("x")) for g in groups(drawing, "node")}
    assert sorted(places, key=places.get) == ["a", "square = a · a", "L = exp(square)"]


def test_names_come_from_callers_models_containers_and_finished_functions():
    def show(result, **options):
        return boxes(tg.draw(result, **options))

    net, batch, extras = Net(), tg.ones(1, 2), {"scale": scalar(2.0)}
    cost = net(batch).sum() * extras["scale"]
    assert {"cost", "batch", "hidden", "fc1.weight", "fc2.bias", "extras['scale']"} <= set(
        show(cost)
    )
    assert {"J", "W"} <= set(show(cost, names={cost: "J", "W": net.fc1.weight}))


def test_layers_held_apart_are_named_by_their_variables():
    first, second = nn.Linear(1, 1), nn.Linear(1, 1)
    assert {"first.weight", "second.weight"} <= set(boxes(tg.draw(second(first(tg.ones(1))))))


def test_small_tensors_are_grids_and_large_ones_summaries():
    small, large = scalar([[1.0, 2.0], [3.0, 4.0]]), tg.full((200, 100), 2.0, requires_grad=True)
    loss = small.sum() + (large * 3).sum()
    loss.backward()
    found = boxes(tg.draw(loss))
    assert found["small"] == ["small", "[2×2]", *"1234", *"1111"]
    assert found["large"] == ["large", "[200×100]", "mean 2", "std 0", "mean 3", "std 0"]
    assert found["v₂"][-2:] == ["too large to keep", "size 1"]


def test_a_gradient_is_that_of_this_pass_and_never_a_leftover():
    w = scalar(2.0)
    (w * 10).backward()
    loss = w * 3
    assert boxes(tg.draw(loss))["w"] == ["w", "2"]
    loss.backward()
    assert boxes(tg.draw(loss))["w"] == ["w", "2", "3"]


@pytest.mark.parametrize("how", ["step", "data", "no_grad"])
def test_a_value_that_was_replaced_is_not_shown_as_the_one_used(how):
    w = scalar(2.0)
    loss = w * 3
    loss.backward()
    if how == "step":
        optim.SGD([w], lr=1).step()
    elif how == "data":
        w.data.add_(5)
    else:
        tg.no_grad()(w.add_)(5)
    assert boxes(tg.draw(loss))["w"] == ["w", "changed since", "3"]


def test_a_value_overwritten_in_place_shows_as_it_was_used():
    y = scalar(2.0) * 3
    y += 1
    found = boxes(tg.draw(y))
    assert found["y₁"][-1] == "6" and found["y"][-1] == "7"


def test_modules_are_frames_that_depth_closes():
    loss = Net()(tg.ones(1, 2)).sum()
    assert set(frames(tg.draw(loss))) == {"Net", "fc1: Linear", "drop: Dropout", "fc2: Linear"}
    assert frames(tg.draw(loss, depth=1)) == ["Net"] and "Linear(" in words(tg.draw(loss, depth=1))
    assert len(boxes(tg.draw(loss, depth=0))) == 3


def test_a_composed_function_is_one_box_until_it_is_expanded():
    x, layer, labels = tg.ones(1, 2), nn.Linear(2, 2), tg.tensor([1])
    scores = F.silu(layer(x))
    loss = F.cross_entropy(scores, labels)
    loss.backward()
    closed, opened = tg.draw(loss), tg.draw(loss, expand=True)
    assert len(boxes(closed)) == 7 and "silu(" in words(closed) and "exp(" not in words(closed)
    assert {"linear", "silu", "cross_entropy", "log_softmax"} <= set(frames(opened))
    assert all(word in words(opened) for word in ("matmul", "exp(", "log(", "sum("))
    assert boxes(opened)["scores"][-4:] == boxes(closed)["scores"][-4:]
    assert "?" not in words(opened)


def unrolled(steps):
    W, xs = tg.full((4, 4), 0.1, requires_grad=True), tg.ones(steps, 4)
    h = tg.zeros(4)
    for x in xs:
        h = tg.tanh(h @ W + x)
    return h.sum()


@pytest.mark.parametrize("steps", [30, 33_333])
def test_a_loop_folds(steps):
    drawing = tg.draw(unrolled(steps))
    assert frames(drawing) == [f"× {steps}"] and fits_a_slide(drawing)
    assert {"h₀", f"h{steps}".translate(str.maketrans("03", "₀₃"))} <= set(boxes(drawing))


def test_no_arrow_crosses_the_label_of_a_loop():
    W, U, h = tg.ones(8, 8, requires_grad=True), tg.ones(3, 8, requires_grad=True), tg.zeros(8)
    for x in tg.ones(30, 3):
        h = tg.tanh(h @ W + x @ U)
    drawing = tg.draw(h.sum())
    assert crossed_labels(drawing) == []
    assert boxes(drawing)["h₂₉"] == ["h₂₉", "from the", "round before"]


@pytest.mark.parametrize("layer", [nn.RNN, nn.LSTM])
def test_a_recurrent_layer_folds_whole_and_its_outputs_share_one_arrow(layer):
    drawing = tg.draw(layer(3, 8)(tg.ones(30, 2, 3))[0].sum())
    assert {frame for frame in frames(drawing) if "×" in frame} == {"× 30"}
    assert len(groups(drawing, "edge")) < 30 and crossed_labels(drawing) == []


def test_every_arrow_of_a_loop_within_a_loop_points_to_the_right():
    h = scalar(0.5)
    for _ in range(4):
        for _ in range(4):
            h = h.sin()
        h = h.cos().exp()
    drawing = tg.draw(h, fold=True)
    assert frames(drawing) == ["× 4", "× 4"]
    for arrow in groups(drawing, "edge"):
        xs = re.findall(r"([\d.]+),", arrow.find(f"{SVG}path").get("d"))
        assert float(xs[0]) < float(xs[-1])


def test_no_skip_connection_crosses_the_label_of_its_block():
    class Residual(nn.Module):
        def __init__(self):
            super().__init__()
            self.m = nn.Sequential(nn.GELU(), nn.Linear(8, 8), nn.Linear(8, 8))

        def forward(self, x):
            return x + 0.5 * self.m(x)

    assert crossed_labels(tg.draw(Residual(), tg.ones(5, 8), flow=True)) == []


def test_the_first_operand_stands_above_the_second():
    x, w = tg.tensor(2.0), scalar(1.0)
    found = groups(tg.draw(w * x), "node")
    tops = {texts(group)[0]: float(group.find(f"{SVG}text").get("y")) for group in found}
    assert tops["w"] < tops["x"]


def test_weights_deep_in_the_users_own_objects_take_their_attributes_names():
    class Neuron:
        def __init__(self):
            self.w, self.b = [scalar(1.0), scalar(2.0)], scalar(0.0)

    layers = [[Neuron(), Neuron()]]
    loss = sum(n.w[0] * n.w[1] + n.b for n in layers[0])
    assert {"w₁", "w₄", "b₁", "b₂"} <= set(boxes(tg.draw(loss)))


def test_a_stack_of_like_layers_folds_and_an_mlp_fits():
    deep = tg.draw(tg.models.MLP(5, [8] * 21, 2), tg.ones(3, 5))
    assert "× 20" in frames(deep) and fits_a_slide(deep)
    wide = tg.draw(tg.models.MLP(784, [256, 128, 64], 10, dropout=0.1), tg.ones(3, 784))
    assert fits_a_slide(wide) and "fc4.weight" in boxes(wide)


def test_a_graph_that_cannot_fold_is_refused_with_its_size():
    choose, x = random.Random(0).choice, scalar(0.5)
    for _ in range(5000):
        x = choose([tg.sin, tg.cos, tg.tanh, tg.neg, tg.abs])(x)
    with pytest.raises(ValueError, match=r"5,000 nodes.*detach"):
        tg.draw(x)


def test_shared_weights_do_not_stall_the_layout():
    assert len(boxes(tg.draw(unrolled(100), fold=False, fit=False))) > 300


def test_layout_has_a_time_limit():
    edges = " ".join(f"w{i % 3}->n{i} n{i}->n{i + 1}" for i in range(3000))
    with pytest.raises(TimeoutError):
        layout.render(f"digraph {{ {edges} }}", "svg", seconds=0.3)


def test_the_flow_view_marks_where_gradients_stop():
    w, frozen, other = scalar(1.0), nn.Linear(1, 1).requires_grad_(False), scalar(2.0)
    dead = (-w).relu()
    loss = frozen(dead[None]) + (other * 2).detach() * 3 * w
    found = boxes(tg.draw(loss, flow=True))
    assert found["dead"][-1] == "dead" and found["v₁"][-1] == "no gradient"
    assert found["weight"][-1] == "frozen" and found["x"][-1] == "detached"
    assert w.grad is None


def test_the_flow_view_finds_the_first_nan():
    root = (scalar(1.0) - 2).sqrt()
    assert boxes(tg.draw(root.exp() + 1, flow=True))["root"][-1] == "first NaN"
    root = scalar(0.0).sin().sqrt()
    assert boxes(tg.draw(root * 0, flow=True))["root"][-1] == "first NaN gradient"


def test_the_flow_view_of_a_loop_shows_the_gradient_vanishing():
    shown = words(tg.draw(unrolled(30), flow=True))
    assert "last: 1" in shown and float(shown.split("first: ")[1].split()[0]) < 1e-20


def test_a_worksheet_holds_no_gradient():
    w = scalar(2.0)
    loss = (w * 7).sin()
    loss.backward()
    assert "0.9572" in tg.draw(loss).svg and "0.9572" not in tg.draw(loss, grads=False).svg
    assert "gradient" in words(tg.draw(loss, grads=False))


def test_drawing_a_model_leaves_it_and_the_random_stream_alone():
    model, data = nn.Sequential(nn.Flatten(), nn.BatchNorm1d(2), Net()), tg.randn(4, 2, 1)
    before, stream = str(model.state_dict()), tg.get_rng_state()
    with tg.no_grad():
        found = boxes(tg.draw(model, data))
    assert {"data", "out", "2.fc1.weight"} <= set(found)
    assert str(model.state_dict()) == before and tg.equal(stream, tg.get_rng_state())


def test_it_saves_in_four_formats_without_dot_on_the_path(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "")
    drawing = tg.draw(scalar(1.0).exp())
    starts = {"svg": b"<?xml", "png": b"\x89PNG", "pdf": b"%PDF", "dot": b"digraph"}
    for kind, start in starts.items():
        assert drawing.save(tmp_path / f"图 1.{kind}").read_bytes().startswith(start)
    assert Image.open(tmp_path / "图 1.png").width == pytest.approx(
        2 * layout.size_of(drawing.svg)[0], abs=2
    )
    with pytest.raises(ValueError, match=r"\.svg, \.png"):
        drawing.save(tmp_path / "graph.jpg")
    drawing.digraph.node("extra", "my note")
    assert "my note" in drawing._repr_svg_()


@pytest.mark.parametrize("name", AWKWARD_NAMES)
def test_names_stay_text(name):
    w = scalar(1.0)
    found = boxes(tg.draw(w.exp(), names={w: name}))
    assert found[name] == [name, "1"] and len(found) == 2


def test_what_has_no_graph_says_why():
    cut = (scalar(1.0) * 2).detach()
    with pytest.raises(RuntimeError, match=r"cut by `\.detach\(\)` at test_drawing.py"):
        tg.draw(cut + 1)
    with pytest.raises(TypeError, match="expects a tensor"):
        tg.draw(0.5)
    with pytest.raises(TypeError, match="example"):
        tg.draw(Net())


def test_a_png_follows_the_digraphs_own_dpi(tmp_path):
    drawing = tg.draw(scalar(1.0).exp())
    width, _ = layout.size_of(drawing.svg)
    drawing.digraph.graph_attr["dpi"] = "288"
    assert Image.open(drawing.save(tmp_path / "a.png")).width == pytest.approx(4 * width, abs=4)
    assert layout.size_of(drawing.svg)[0] == width


def test_a_layout_that_runs_out_of_time_says_so(monkeypatch):
    def too_slow(*args, **kwargs):
        raise TimeoutError

    monkeypatch.setattr(layout, "render", too_slow)
    with pytest.raises(ValueError, match=r"within 6 seconds.*machine was busy"):
        tg.draw(scalar(1.0).exp())


def test_a_scalar_nan_that_was_converted_keeps_its_name():
    x = tg.tensor(float("nan"))
    assert boxes(tg.draw(scalar(1.0) * x.data))["x"] == ["x", "NaN"]
