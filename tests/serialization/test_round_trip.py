"""What is saved comes back exactly, here and in PyTorch."""

import argparse
import pickle
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

import tinygrad_edu as tg
from tests.serialization.values import checkpoint, exactly, loaded, saved
from tinygrad_edu import nn

FORMAT_1 = Path(__file__).with_name("format_1.safetensors")
SHAPES = arrays.array_shapes(min_dims=0, min_side=0, max_side=3)
TENSOR_DTYPES = st.sampled_from(["f2", "f4", "f8", "i1", "i2", "i4", "i8", "u1", "?"])
NUMPY_DTYPES = arrays.scalar_dtypes() | arrays.unicode_string_dtypes(endianness="=")
LEAVES = st.one_of(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text() | st.binary(),
    arrays.arrays(TENSOR_DTYPES, SHAPES).map(lambda array: tg.from_numpy(array.T)),
    arrays.arrays(NUMPY_DTYPES, SHAPES).map(np.transpose),
    arrays.arrays(arrays.scalar_dtypes(), ()).map(lambda array: array[()]),
)
KEYS = st.integers(0, 2) | st.sampled_from(["0", "0.0", "", "__metadata__", "\udc80", "value"])
VALUES = st.recursive(
    LEAVES,
    lambda inner: st.lists(inner) | st.tuples(inner, inner) | st.dictionaries(KEYS, inner),
    max_leaves=8,
)


@given(VALUES)
def test_any_plain_value_comes_back_exactly(value):
    data = saved(value)
    assert exactly(loaded(data)) == exactly(value)
    assert saved(loaded(data)) == data


def test_keys_that_spell_the_same_name_stay_apart():
    value = {"a.0": tg.ones(1), "a": {0: tg.ones(2), "0": tg.ones(3)}, "__metadata__": tg.ones(4)}
    assert exactly(loaded(saved(value))) == exactly(value)


def test_format_1_opens():
    assert exactly(tg.load(FORMAT_1)) == exactly(checkpoint())


def test_the_same_input_gives_the_same_bytes_in_any_process():
    assert saved(checkpoint()) == FORMAT_1.read_bytes()


def test_tied_weights_stay_tied_and_equal_ones_stay_apart():
    value = loaded(saved(checkpoint() | {"equal": [tg.ones(2), tg.ones(2)]}))
    value["model"]["z"].zero_()
    value["equal"][0].zero_()
    assert value["model"]["a"].sum() == value["parameters"][0].sum() == 0
    assert value["equal"][1].sum() == 2
    assert value["twice"][0] is value["twice"][1]


def test_views_keep_their_own_values():
    base = tg.arange(9.0).reshape(3, 3)
    views = [base, base.T, base[0], base[:, 0], base[:1].expand(3, 3), base[1, 1]]
    assert exactly(loaded(saved(views))) == exactly(views)


def test_a_path_may_be_text_or_a_path_with_any_letters(tmp_path):
    path = tmp_path / "my 模型.pt"
    tg.save([1], path)
    tg.save([2], str(path))
    with open(path, "rb") as file:
        assert tg.load(path) == tg.load(str(path)) == tg.load(file) == [2]
    assert list(tmp_path.iterdir()) == [path]


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


@pytest.mark.parametrize("options", [{}, {"weights_only": True}, {"pickle_module": pickle}])
def test_a_pickle_runs_only_when_asked(tmp_path, options):
    data = saved({"w": tg.ones(1), "extra": Trap(tmp_path / "ran")})
    with pytest.raises(pickle.UnpicklingError, match=r"Trap.*weights_only=False"):
        loaded(data, **options)
    assert not (tmp_path / "ran").exists()
    loaded(data, weights_only=False)
    assert (tmp_path / "ran").exists()


def test_a_whole_module_comes_back_joined_to_its_optimizer():
    model = nn.Linear(2, 1)
    whole = [model, tg.optim.SGD(model.parameters(), lr=1), argparse.Namespace(lr=1)]
    twin, optimizer, args = loaded(saved(whole), weights_only=False)
    twin(tg.ones(2)).backward()
    optimizer.step()
    assert twin.weight.allclose(model.weight - 1) and args.lr == 1


def test_pytorch_reads_our_state_dict(torch, tmp_path):
    from safetensors.torch import load_file

    model = nn.Sequential(nn.Linear(3, 3), nn.Linear(3, 3))
    model[1].weight = model[0].weight
    state = model.state_dict() | {"turned": model[0].weight.detach().T, "count": tg.tensor(3)}
    tg.save(state, tmp_path / "model.pt")
    theirs = load_file(tmp_path / "model.pt")
    assert {k: v.tolist() for k, v in theirs.items()} == {k: v.tolist() for k, v in state.items()}


def test_we_read_pytorchs_safetensors(torch, tmp_path):
    from safetensors.torch import save_file

    kinds = [torch.float16, torch.float64, torch.int8, torch.bool, torch.bfloat16]
    theirs = {str(kind): (torch.randn(2, 3) * 3).to(kind) for kind in kinds}
    save_file(theirs, tmp_path / "file", metadata={"format": "pt"})
    ours = tg.load(tmp_path / "file")
    assert {k: v.tolist() for k, v in ours.items()} == {k: v.tolist() for k, v in theirs.items()}
    assert {k: str(v.dtype) for k, v in ours.items() if k != str(v.dtype)} == {
        "torch.bfloat16": "torch.float32"
    }


@pytest.mark.parametrize("dtype", ["uint16", "float8_e4m3fn"])
def test_a_dtype_that_we_lack_is_named(torch, dtype):
    from safetensors.torch import save

    with pytest.raises(RuntimeError, match=r"'w' has the dtype (uint16|F8_E4M3)"):
        loaded(save({"w": torch.ones(2).to(getattr(torch, dtype))}))


def test_save_takes_pytorchs_own_tensors(torch):
    model = torch.nn.Linear(2, 3)
    ours = loaded(saved({"model": model.state_dict(), "shape": model.bias.shape, "b": model.bias}))
    assert ours["model"]["weight"].tolist() == model.weight.tolist()
    assert (ours["shape"], type(ours["b"])) == ((3,), nn.Parameter)
