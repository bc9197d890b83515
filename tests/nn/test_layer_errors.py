"""An error in a layer names the layer, what it expected, what it got, and the likely fix."""

import numpy as np
import pytest

import tinygrad_edu as tg
from tinygrad_edu import nn
from tinygrad_edu.nn import functional as F


class Net(nn.Module):
    def __init__(self, layer):
        super().__init__()
        self.body = nn.ModuleDict({"part": layer})

    def forward(self, *inputs):
        return self.body["part"](*inputs)


def ones(*shape):
    return [tg.ones(shape)]


WRONG_INPUTS = {
    "no flatten": (nn.Linear(784, 10), ones(8, 1, 28, 28), ["784", "[8, 1, 28, 28]", "Flatten"]),
    "no flatten, wrong size": (nn.Linear(9, 2), ones(8, 4, 5, 5), ["Flatten", "in_features=100"]),
    "in_features": (nn.Linear(400, 10), ones(8, 256), ["400", "[8, 256]", "in_features=256"]),
    "one feature": (nn.Linear(1, 1), ones(50), ["unsqueeze(-1)"]),
    "transposed": (nn.Linear(3, 1), ones(3, 50), ["x.T"]),
    "float64": (nn.Linear(3, 1), [tg.tensor(np.ones((2, 3)))], ["float64", "NumPy", ".float()"]),
    "uint8 pixels": (nn.Conv2d(1, 2, 3), [tg.ones(2, 1, 5, 5).byte()], ["uint8", ".float()"]),
    "array": (nn.Conv2d(1, 2, 3), [np.ones((2, 1, 5, 5))], ["ndarray", "tg.tensor"]),
    "in_channels": (nn.Conv2d(1, 2, 3), ones(8, 3, 9, 9), ["in_channels=1", "in_channels=3"]),
    "channels last": (nn.Conv2d(3, 2, 3), ones(8, 9, 9, 3), ["movedim(-1, 1)"]),
    "no channel": (nn.Conv2d(1, 2, 3), ones(8, 9, 9), ["unsqueeze(1)"]),
    "embeddings into a conv": (nn.Conv1d(16, 2, 3), ones(8, 9, 16), ["movedim(-1, 1)"]),
    "flattened images": (nn.Conv2d(1, 2, 3), ones(8, 784), ["height, width]", "[8, 784]", "view"]),
    "shrunk too far": (nn.Conv2d(1, 2, 5), ones(8, 1, 3, 4), ["5×5", "3×4", "padding"]),
    "pooled too far": (nn.MaxPool2d(2), ones(8, 4, 1, 1), ["2×2", "1×1"]),
    "batch of one": (nn.BatchNorm1d(4), ones(1, 4), ["model.eval()", "drop_last=True"]),
    "num_features": (nn.BatchNorm2d(4), ones(2, 6, 3, 3), ["4 channels", "6 as its size"]),
    "normalized_shape": (nn.LayerNorm(4), ones(2, 6), ["[4]", "normalized_shape=[6]"]),
    "id too large": (nn.Embedding(10, 2), [tg.tensor([3, 10])], ["id 10", "0 to 9"]),
    "float ids": (nn.Embedding(10, 2), ones(3), [".long()"]),
    "input_size": (nn.GRU(8, 4), ones(5, 2, 6), ["input_size=8", "input_size=6"]),
    "series with no feature": (nn.LSTM(1, 4), ones(2, 30), ["unsqueeze(-1)"]),
    "batch_first": (nn.GRU(3, 4), ones(8, 5, 3) + ones(1, 8, 4), ["[1, 5, 4]", "batch_first"]),
    "half a state": (nn.LSTM(3, 4), ones(5, 2, 3) + ones(1, 2, 4), ["(h, c)"]),
    "embed_dim": (nn.MultiheadAttention(8, 2), ones(5, 2, 6) * 3, ["embed_dim=8", "[5, 2, 6]"]),
    "mask": (nn.TransformerEncoderLayer(4, 2, 4), ones(2, 5, 4) + ones(5, 5), ["batch_first"]),
}


@pytest.mark.parametrize(("layer", "inputs", "phrases"), WRONG_INPUTS.values(), ids=WRONG_INPUTS)
def test_a_wrong_input_is_explained(layer, inputs, phrases):
    with pytest.raises((RuntimeError, ValueError, TypeError, IndexError, AssertionError)) as raised:
        Net(layer)(*inputs)
    message = str(raised.value)
    assert [phrase for phrase in phrases if phrase not in message] == []
    assert message.count("`body.part") == 1


@pytest.mark.parametrize("layer", [nn.ReLU, nn.Sigmoid, nn.Softmax, nn.Flatten, nn.Dropout])
def test_a_class_in_place_of_a_layer(layer):
    with pytest.raises(TypeError, match=rf"is a class.*{layer.__name__}\(\)"):
        layer(tg.ones(2, 3))
    with pytest.raises(TypeError, match=rf"is a class.*{layer.__name__}\(\.\.\.\)"):
        nn.Sequential(nn.Linear(2, 2), layer)


def test_a_list_or_a_function_in_a_sequential():
    with pytest.raises(TypeError, match=r"\*layers"):
        nn.Sequential([nn.ReLU()])
    with pytest.raises(TypeError, match=r"nn\.ReLU\(\)"):
        nn.Sequential(F.relu)


def test_a_refused_insert_loses_no_layer():
    layers = nn.ModuleList([nn.ReLU(), nn.Tanh()])
    with pytest.raises(TypeError):
        layers.insert(0, nn.ELU)
    assert [type(layer) for layer in layers] == [nn.ReLU, nn.Tanh]


def test_a_forgotten_super_init():
    class Forgetful(nn.Module):
        def __init__(self):
            self.layer = nn.Linear(2, 2)

    with pytest.raises(AttributeError, match=r"super\(\).__init__\(\)"):
        Forgetful()


def test_mismatched_keys_get_the_nearest_names_and_change_nothing():
    model = nn.ModuleDict({"fc1": nn.Linear(2, 2), "out": nn.Linear(2, 2)})
    other = nn.ModuleDict({"fc_1": nn.Linear(2, 2), "out": nn.Linear(2, 2)})
    before = model.out.weight.tolist()
    with pytest.raises(RuntimeError, match=r'"fc_1.weight" in the model is "fc1.weight"'):
        model.load_state_dict(other.state_dict())
    with pytest.raises(RuntimeError, match="saved from a DataParallel"):
        model.load_state_dict(nn.DataParallel(model).state_dict())
    assert model.out.weight.tolist() == before


def test_a_lazy_layer_that_has_had_no_input():
    with pytest.raises(ValueError, match="one batch through the model first"):
        nn.init.xavier_uniform_(nn.LazyLinear(3).weight)


@pytest.mark.parametrize(
    "doubtful",
    [
        lambda: nn.Softmax()(tg.ones(2, 3)),
        lambda: nn.MSELoss(size_average=False),
        lambda: nn.SmoothL1Loss()(tg.ones(3, 2), tg.ones(2)),
        lambda: nn.LSTM(2, 3, dropout=0.5),
    ],
)
def test_a_warning_points_at_the_users_line(doubtful):
    with pytest.warns(UserWarning) as caught:
        doubtful()
    assert {warning.filename for warning in caught} == {__file__}


@pytest.mark.parametrize("namespace", [nn, F, nn.init, nn.utils, nn.utils.rnn, nn.parallel])
def test_a_missing_name_gets_the_nearest(namespace):
    name = namespace.__all__[0]
    with pytest.raises(AttributeError, match=f"nearest name here is `{name}`"):
        getattr(namespace, name + "x")
