"""Files of the real `torch.save` open here, and those of `format="torch"` open in PyTorch."""

import argparse
import io
import pickle
import zipfile
from collections import Counter, OrderedDict

import numpy as np
import pytest

import tinygrad_edu as tg
from tests.compat.scripts import under_alias
from tests.serialization.values import checkpoint, exactly, loaded, saved

DTYPES = "float16 float32 float64 uint8 int8 int16 int32 int64 bool".split()  # noqa: SIM905


@pytest.fixture(params=["zip", "older"])
def theirs(torch, request):
    """The bytes that PyTorch saves for a value, in each of its formats."""

    def save(value, **options):
        file = io.BytesIO()
        torch.save(value, file, _use_new_zipfile_serialization=request.param == "zip", **options)
        return file.getvalue()

    return save


def facts(value):
    """A form that is equal for equal values of the two frameworks."""
    kind = type(value).__name__
    if kind in ("Tensor", "Parameter"):
        own = {name: item for name, item in vars(value).items() if not name.startswith("_")}
        return kind, value.requires_grad, exactly(value.detach().numpy()), facts(own)
    if isinstance(value, dict):
        return kind, [(facts(key), facts(item)) for key, item in value.items()]
    if isinstance(value, list | tuple):
        return kind, list(map(facts, value))
    return (kind, str(value)) if kind in ("dtype", "device") else exactly(value)


def everything(torch):
    tagged, weight = torch.ones(2), torch.nn.Parameter(torch.ones(2), requires_grad=False)
    tagged.unit = weight.unit = "metres"
    return {
        "dtypes": [torch.arange(-3, 3).view(2, 3).to(getattr(torch, name)) for name in DTYPES],
        "odd": [torch.tensor(2.5), torch.zeros(0, 3), torch.ones(1, requires_grad=True)],
        "parameters": (torch.nn.Parameter(torch.arange(6.0).view(2, 3).T), weight, tagged),
        "numbers": [None, True, -1, 70_000, 2**80, -0.0, float("inf"), 1 - 2j],
        "text": ["", '权重 "\\\n', b"\x00\xff", b"", bytearray(b"ab")],
        "theirs": [torch.float16, torch.device("cuda:1"), torch.Size([2, 0])],
        "collections": [{2, 1}, Counter([30, 80, 80]), OrderedDict(z=[], a=()), {(1, "a"): {}}],
    }


@pytest.mark.parametrize("protocol", [2, 4, 5])
def test_we_read_every_kind_of_value(torch, theirs, protocol):
    value = everything(torch)
    value["numpy"] = [np.float64(0.5), np.eye(2, 3, dtype=">i4").T, np.array(["cat", "狗"])]
    assert facts(loaded(theirs(value, pickle_protocol=protocol))) == facts(value)


def test_pytorch_reads_every_kind_of_value(torch):
    data = saved(everything(tg) | {"best": np.float32(0.5)}, format="torch")
    expected = facts(everything(torch) | {"best": 0.5})
    assert facts(torch.load(io.BytesIO(data))) == facts(loaded(data)) == expected
    assert data == saved(loaded(data), format="torch")


def test_views_keep_their_strides_and_share_their_storage(torch, theirs):
    base = torch.arange(24.0).view(2, 3, 4)
    views = [base, base.permute(2, 0, 1), base[1, ::2, 1:], base[0, 1].expand(5, 4), base[1, 1, 1]]
    *ours, again = loaded(theirs([*views, base]))
    assert [view.stride() for view in ours] == [view.stride() for view in views]
    ours[2].neg_(), views[2].neg_()
    assert facts(ours) == facts(views) and again is ours[0]
    loss = (tg.ones(4, requires_grad=True) * ours[3]).sum()
    ours[0].zero_()
    with pytest.raises(RuntimeError, match=r"in.?place"):
        loss.backward()


def test_tied_weights_stay_tied_in_pytorch(torch, tmp_path):
    weight = tg.ones(2)
    tg.save([weight, weight.detach(), tg.ones(2)], tmp_path / "模型.pt", format="torch")
    first, second, other = torch.load(tmp_path / "模型.pt")
    first.zero_()
    assert (second.sum(), other.sum()) == (0, 2)


def test_bfloat16_becomes_float32_with_the_same_values(torch, theirs):
    weights = torch.randn(3, 4).bfloat16()
    assert facts(loaded(theirs([weights, weights.T[1:]]))) == facts(
        [weights.float(), weights.T[1:].float()]
    )


@pytest.mark.parametrize("place", ["cuda:1", "mps"])
def test_tensors_from_a_gpu_land_on_the_cpu(torch, theirs, monkeypatch, place):
    monkeypatch.setattr(torch.serialization, "location_tag", lambda storage: place)
    data = theirs(torch.arange(3))
    assert place.encode() in data
    assert repr(loaded(data)) == repr(loaded(data, map_location="cpu")) == "tensor([0, 1, 2])"


def training(torch, name):
    torch.manual_seed(1)
    model = torch.nn.Sequential(torch.nn.Linear(3, 4), torch.nn.BatchNorm1d(4, affine=False))
    model[0].bias.requires_grad_(False)  # its gradient is rounding noise, which Adam would amplify
    options = {"momentum": 0.9} if name == "SGD" else {}
    optimizer = getattr(torch.optim, name)(model.parameters(), lr=0.1, **options)
    scheduler = torch.optim.lr_scheduler.MultiStepLR(optimizer, [1, 4])
    x, y = torch.rand(5, 3), torch.rand(5, 4)

    def train():
        for _ in range(3):
            optimizer.zero_grad()
            torch.nn.functional.mse_loss(model(x), y).backward()
            optimizer.step()
            scheduler.step()
        return model.eval()(x).detach().numpy(), model.train()

    return train, {"model": model, "optimizer": optimizer, "scheduler": scheduler}


@pytest.mark.parametrize("name", ["SGD", "Adam", "AdamW", "RMSprop"])
@pytest.mark.parametrize("starts_here", [True, False])
def test_a_checkpoint_resumes_in_the_other_framework(torch, theirs, name, starts_here):
    first, second = (tg, torch) if starts_here else (torch, tg)
    (go_on, before), (resume, after) = training(first, name), training(second, name)
    go_on()
    state = {key: part.state_dict() for key, part in before.items()}
    if starts_here:
        state = torch.load(io.BytesIO(saved(state, format="torch")))
    else:
        state = loaded(theirs(state))
    for key, part in after.items():
        part.load_state_dict(state[key])
    np.testing.assert_allclose(resume()[0], go_on()[0], atol=1e-4)


WHOLE_MODELS = [
    "Sequential(nn.Conv1d(2, 3, 3, padding='same'), nn.BatchNorm1d(3), nn.ReLU(), nn.MaxPool1d(2))",
    "Sequential(nn.Flatten(), nn.Linear(8, 2, bias=False), nn.Dropout(), nn.RMSNorm(2))",
    "LSTM(4, 2, 2, bias=False, bidirectional=True)",
    "Sequential(nn.Flatten(), nn.GRUCell(8, 2))",
    "TransformerEncoderLayer(4, 2, 8, activation='gelu', norm_first=True)",
]


@pytest.mark.parametrize("source", WHOLE_MODELS)
def test_a_whole_model_loads_only_when_trusted_and_is_then_ours(torch, theirs, source):
    model, x = eval(f"nn.{source}", {"nn": torch.nn}).eval(), torch.rand(3, 2, 4)
    data = theirs({"model": model, "options": argparse.Namespace(lr=1)})
    with pytest.raises(pickle.UnpicklingError, match=r"torch\.nn\..*weights_only=False"):
        loaded(data)
    random_state = tg.get_rng_state()
    twin, options = loaded(data, weights_only=False).values()
    assert tg.get_rng_state().equal(random_state) and options.lr == 1
    assert isinstance(twin, tg.nn.Module) and facts(twin.state_dict()) == facts(model.state_dict())
    np.testing.assert_allclose(
        twin(tg.tensor(x.numpy()))[0].detach(), model(x)[0].detach(), 0, 1e-5
    )


def test_a_whole_optimizer_goes_on_with_its_model(torch, theirs):
    train, parts = training(torch, "Adam")
    train()
    pair = [parts["model"], parts["optimizer"]]
    twins, results = loaded(theirs(pair), weights_only=False), []
    for framework, (model, adam) in [(torch, pair), (tg, twins)]:
        adam.zero_grad()
        model(framework.eye(3))[0].sum().backward()
        adam.step()
        results.append(model[0].weight.detach().numpy())
    np.testing.assert_allclose(*results, atol=1e-5)


def test_a_whole_model_that_would_compute_otherwise_is_refused(torch, theirs):
    hooked = torch.nn.ReLU()
    hooked.register_forward_hook(print)
    for model, cause in [(hooked, "ReLU has hooks"), (torch.nn.Conv3d(1, 1, 1), "Conv3d")]:
        with pytest.raises(RuntimeError, match=f"Cannot load the file: .*{cause}.*state_dict"):
            loaded(theirs(model), weights_only=False)


def test_a_course_script_opens_its_pth_file_under_the_alias(torch, theirs, tmp_path):
    (tmp_path / "model.pth").write_bytes(theirs({"weight": torch.ones(1, 2)}))
    script = """
        import torch
        model = torch.nn.Linear(2, 1, bias=False)
        print(model.load_state_dict(torch.load(f="model.pth", weights_only=True)))
        print(model(torch.ones(2)).item())
        """
    assert under_alias(tmp_path, script) == ["<All keys matched successfully>", "2.0"]


def test_tensors_and_parameters_as_pytorch_0_3_pickled_them(torch, theirs):
    class Older:
        def __init__(self, kind, *state):
            self.kind, self.state = kind, state

        def __reduce__(self):
            return self.kind, (), self.state

    storage = torch.arange(6.0)._typed_storage()
    tensor = Older(torch.cuda.FloatTensor, storage, 1, (2, 2), (1, 2))
    ours = loaded(theirs(Older(torch.nn.Parameter, tensor, None, None, True, False)))
    assert facts(ours) == facts(tg.nn.Parameter(tg.tensor([[1.0, 3.0], [2.0, 4.0]])))


def test_a_file_with_no_checksums_opens(torch, theirs):
    torch.serialization.set_crc32_options(False)
    try:
        data = theirs(torch.arange(3))
    finally:
        torch.serialization.set_crc32_options(True)
    assert loaded(data).tolist() == [0, 1, 2]


def test_an_archive_that_was_unpacked_and_packed_again_opens():
    """Here also from a big-endian machine, and with the litter of macOS."""
    old = zipfile.ZipFile(io.BytesIO(saved(tg.arange(3), format="torch")))
    changed = {"archive/byteorder": b"big", "archive/data/0": np.arange(3, dtype=">i8").tobytes()}
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as new:
        new.writestr("__MACOSX/archive/._data.pkl", b"")
        for name in old.namelist():
            new.writestr(f"my {name}", changed.get(name) or old.read(name))
    assert loaded(file.getvalue()).tolist() == [0, 1, 2]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("make", ["to_sparse()", "cfloat()", "to(torch.uint16)", "_neg_view()"])
@pytest.mark.parametrize("weights_only", [True, False])
def test_a_kind_of_tensor_that_we_lack_is_named(torch, theirs, make, weights_only):
    data = theirs(eval(f"torch.eye(2).{make}", {"torch": torch}))
    with pytest.raises(RuntimeError, match=r"Cannot load the file: .*(lacks|lazy negation)"):
        loaded(data, weights_only=weights_only)


def test_what_pytorch_would_refuse_is_not_written(tmp_path):
    tg.save("old", path := tmp_path / "model.pt")
    with pytest.raises(TypeError, match=r"found a Linear at \['net'\]\[0\].*state_dict"):
        tg.save({"net": [tg.nn.Linear(1, 1)]}, path, format="torch")
    with pytest.raises(TypeError, match=r"found a ndarray at \['numpy'\]"):
        tg.save(checkpoint(), path, format="torch")
    with pytest.raises(ValueError, match="not 'pt'"):
        tg.save(1, path, format="pt")
    assert tg.load(path) == "old"
