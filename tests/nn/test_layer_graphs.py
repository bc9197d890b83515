"""What layers leave in the graph, and what survives a copy."""

import copy
import gc
import pickle
import weakref

import pytest

import tinygrad_edu as tg
from tinygrad_edu import nn
from tinygrad_edu.core.engine import nodes_behind


def operations(output):
    return [node.primitive.name for node in nodes_behind([output.grad_fn])]


def test_each_layer_of_a_cnn_is_one_node():
    model = nn.Sequential(
        nn.Conv2d(1, 2, 3, padding=1), nn.BatchNorm2d(2), nn.MaxPool2d(2), nn.LayerNorm(2)
    )
    expected = ["conv2d", "batch_norm", "max_pool2d", "layer_norm"]
    assert operations(model(tg.randn(3, 1, 4, 4))) == expected


def test_an_lstm_multiplies_all_its_inputs_at_once():
    steps = operations(nn.LSTM(2, 3)(tg.randn(10, 4, 2))[0])
    assert (steps.count("lstm_memory"), steps.count("linear")) == (10, 1 + 10)


LAYERS = {
    "conv": (lambda: nn.Conv1d(2, 2, 2, padding=1, padding_mode="reflect"), (1, 2, 3)),
    "transposed": (lambda: nn.ConvTranspose2d(1, 2, 2, stride=2), (1, 1, 2, 2)),
    "avg_pool": (lambda: nn.AvgPool2d(2, ceil_mode=True), (1, 1, 3, 3)),
    "group_norm": (lambda: nn.GroupNorm(2, 4), (1, 4, 2)),
    "gru": (lambda: nn.GRU(2, 2, bidirectional=True), (3, 1, 2)),
    "lstm": (lambda: nn.LSTM(2, 2), (3, 1, 2)),
    "lazy": (lambda: nn.LazyConv1d(2, 2), (1, 2, 3)),
    "transformer": (lambda: nn.TransformerEncoderLayer(4, 2, 3, 0.0, "gelu"), (2, 1, 4)),
}
each_layer = pytest.mark.parametrize(("make", "shape"), LAYERS.values(), ids=LAYERS)


def first(output):
    return output[0] if isinstance(output, tuple) else output


@each_layer
def test_second_derivatives(make, shape):
    layer, x = make().double(), tg.randn(shape, dtype=tg.float64, requires_grad=True)
    assert tg.autograd.gradgradcheck(lambda x: first(layer(x)) ** 2, [x])


@each_layer
@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda m: pickle.loads(pickle.dumps(m))])
def test_a_copy_computes_the_same_with_parameters_of_its_own(make, shape, duplicate):
    layer, x = make(), tg.randn(shape)
    twin, outputs = duplicate(layer), []
    for module in (layer, twin):
        tg.manual_seed(1)  # for the lazy layer, which draws its weights only now
        outputs.append(first(module(x.clone().requires_grad_())))
    assert outputs[0].equal(outputs[1])
    outputs[1].sum().backward()
    assert all(parameter.grad is not None for parameter in twin.parameters())
    assert all(parameter.grad is None for parameter in layer.parameters())


def test_a_backward_hook_sees_the_gradient_before_an_in_place_relu():
    model, seen = nn.Sequential(nn.Identity(), nn.ReLU(inplace=True)), []
    model[0].register_full_backward_hook(lambda module, into, out: seen.append(out[0].tolist()))
    model(tg.tensor([-1.0, 2.0], requires_grad=True)).sum().backward()
    assert seen == [[0, 1]]


def test_a_graph_with_backward_hooks_is_freed_without_the_collector():
    layer = nn.Linear(2, 2)
    layer.register_full_backward_hook(lambda *_: None)
    gc.disable()
    try:
        output = layer(tg.ones(1, 2, requires_grad=True))
        nodes = [weakref.ref(node) for node in nodes_behind([output.grad_fn])]
        del output
        assert [node() for node in nodes] == [None] * 3
    finally:
        gc.enable()


def test_weights_load_without_batch_norms_counter():
    state = {"weight": tg.ones(2), "bias": tg.ones(2)}
    state |= {"running_mean": tg.ones(2), "running_var": tg.ones(2)}
    assert nn.BatchNorm1d(2).load_state_dict(state) == ([], [])
