"""Our torchvision.models beside the real ones.

With TINYGRAD_EDU_ALL_MODELS=1, every model is compared at its full size, which takes minutes.
"""

import hashlib
import os
import pickle
import shutil
from functools import partial
from pathlib import Path

import matplotlib.cbook
import numpy as np
import pytest
from PIL import Image

import tinygrad_edu as tg
from tests.compat.scripts import under_alias
from tinygrad_edu.compat.vision import datasets, models

RESNET_18 = "https://huggingface.co/timm/resnet18.tv_in1k/resolve/main/model.safetensors"
NAMES = models.list_models() if os.environ.get("TINYGRAD_EDU_ALL_MODELS") else ["efficientnet_b0"]


@pytest.fixture
def real(torch):
    return pytest.importorskip("torchvision").models


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    """An empty cache, and a folder in the place of PyTorch's server, which no test may reach."""
    monkeypatch.setenv("TORCH_HOME", str(tmp_path / "home"))
    (tmp_path / "home/hub/checkpoints").mkdir(parents=True)
    for name in models.list_models():
        for weights in models.get_model_weights(name):
            monkeypatch.setattr(weights, "url", (tmp_path / Path(weights.url).name).as_uri())
    return tmp_path / "home/hub/checkpoints"


@pytest.fixture(scope="session")
def real_weights():
    """The path of torchvision's ResNet-18 weights, from Hugging Face, in the user's own cache."""
    name = "resnet18.tv_in1k-694f673d.safetensors"
    try:
        tg.hub.load_state_dict_from_url(RESNET_18, file_name=name, check_hash=True)
    except OSError as error:
        pytest.skip(str(error))
    return Path(tg.hub.get_dir(), "checkpoints", name)


def photo():
    return Image.open(matplotlib.cbook.get_sample_data("grace_hopper.jpg", asfileobj=False))


def assert_close(ours, theirs, share=1e-4, name=""):
    """Within a share of the largest value."""
    ours, theirs = ours.detach().numpy(), theirs.detach().numpy()
    assert ours.shape == theirs.shape and ours.dtype == theirs.dtype, name
    assert np.abs(ours - theirs).max() <= share * np.abs(theirs).max(), name


def assert_same_model(torch, real, make, size=64):
    """The same text and seeded weights, and then the same training step and prediction."""
    tg.manual_seed(1), torch.manual_seed(1)
    ours, theirs = make(models), make(real)
    assert repr(ours) == repr(theirs) and list(ours.state_dict()) == list(theirs.state_dict())
    for (name, mine), other in zip(
        ours.state_dict().items(), theirs.state_dict().values(), strict=True
    ):
        assert_close(mine, other, 1e-5, name)
    assert tg.rand(3).tolist() == torch.rand(3).tolist()

    # In float64, as a deep untrained network makes much of float32's rounding.
    theirs.double()
    for parameter in theirs.parameters():
        if not parameter.any():  # a head of zeros would hide all that comes before it
            torch.nn.init.normal_(parameter, std=0.1)
    ours.double().load_state_dict(
        {k: tg.from_numpy(v.numpy()) for k, v in theirs.state_dict().items()}
    )
    images, results = np.random.default_rng(0).normal(size=(2, 3, size, size)), []
    for framework, model in ((tg, ours), (torch, theirs)):
        framework.manual_seed(2)
        logits = model(x := framework.tensor(images))
        logits.square().mean().backward()
        with framework.no_grad():
            results.append([logits, next(model.parameters()).grad, model.eval()(x)])
    for mine, other in zip(*results, strict=True):
        assert_close(mine, other, 1e-8)


@pytest.mark.parametrize("name", NAMES)
def test_a_model_is_torchvisions(torch, real, name):
    size = 32 if name.startswith("vgg") else 64
    settings = {"image_size": size} if name.startswith("vit") else {}
    assert_same_model(torch, real, lambda models: models.get_model(name, **settings), size)


SMALL_MODELS = [
    "ResNet(resnet.BasicBlock, [2, 1, 1, 1], 3, zero_init_residual=True)",
    "ResNet(resnet.Bottleneck, [1, 1, 2, 1], 3, True, 2, 4, [False, True, False])",
    "VisionTransformer(32, 8, 2, 2, 16, 24, dropout=0.1, num_classes=3)",
]


@pytest.mark.parametrize("source", SMALL_MODELS)
def test_a_small_model_of_the_same_design_is_torchvisions(torch, real, source):
    assert_same_model(torch, real, lambda models: eval(source, dict(vars(models))), size=32)


@pytest.mark.parametrize("name", models.list_models())
def test_weights_are_found_by_name_and_keep_their_identity(name):
    choices = models.get_model_weights(getattr(models, name))
    assert getattr(models, choices.__name__) is choices is models.get_model_weights(name)
    for weights in choices:
        assert models.get_weight(str(weights)) is pickle.loads(pickle.dumps(weights)) is weights


@pytest.mark.parametrize("name", ["ResNet50_Weights.DEFAULT", "EfficientNet_B2_Weights.DEFAULT"])
def test_the_transforms_give_torchvisions_pixels(torch, real, name):
    ours, theirs = models.get_weight(name).transforms(), real.get_weight(name).transforms()
    assert_close(ours(photo()), theirs(photo()), 1e-6)
    batch = np.random.default_rng(0).random((2, 3, 40, 50), np.float32)
    assert_close(ours(tg.tensor(batch)), theirs(torch.tensor(batch)))


def test_resnet_18_gives_pytorchs_logits_on_real_weights(torch, real, real_weights, cache):
    from safetensors.torch import load_file

    torch.save(load_file(real_weights), cache / "resnet18-f37072fd.pth")  # as PyTorch caches it
    weights = models.ResNet18_Weights.DEFAULT
    ours, theirs = models.resnet18(weights=weights).eval(), real.resnet18().eval()
    theirs.load_state_dict(load_file(real_weights))
    with tg.no_grad(), torch.no_grad():
        logits = ours(weights.transforms()(photo())[None])
        expected = theirs(real.ResNet18_Weights.DEFAULT.transforms()(photo())[None])
    np.testing.assert_allclose(logits, expected, rtol=0, atol=1e-4)
    assert weights.meta["categories"][logits.argmax()] == "military uniform"


@pytest.fixture
def tiny(tmp_path, monkeypatch):
    """The function of a model with one small layer, whose weights are published in a folder."""
    monkeypatch.setattr(models.weights, "MODELS", {})
    monkeypatch.setattr(models.weights, "SOURCE", f"{tmp_path.as_uri()}/")
    versions = {}
    for number in (1, 2):
        tg.save({"weight": tg.full((1000, 1), number)}, path := tmp_path / "new", format="torch")
        name = f"tiny-{hashlib.sha256(path.read_bytes()).hexdigest()[:8]}"
        path.rename(tmp_path / f"{name}.pth")
        versions[f"V{number}"] = models.weights.published(name)

    def make(num_classes=1000):
        return tg.nn.Linear(1, num_classes, bias=False)

    return models.weights.define("Tiny", partial(make), **versions)[0]


def test_weights_are_checked_and_downloaded_once(tiny, tmp_path, cache):
    assert tiny(weights="DEFAULT").weight.mean() == 2
    (kept,) = cache.iterdir()
    (tmp_path / kept.name).write_bytes(kept.read_bytes()[:-1])
    assert tiny(weights="Tiny_Weights.IMAGENET1K_V2").weight.mean() == 2
    kept.write_bytes(b"<html>Not found</html>")
    with pytest.raises(RuntimeError, match=rf"(?s)Cannot load .*{kept.name}.*Delete the file"):
        tiny(weights="DEFAULT")
    kept.unlink()
    with pytest.raises(RuntimeError, match=f"checksum.*by hand, save it as .*{kept.name}"):
        tiny(weights="DEFAULT")
    assert list(cache.iterdir()) == []


@pytest.mark.parametrize("dtype", [tg.float32, tg.float64])
def test_published_weights_leave_the_stream_where_drawing_would(tiny, monkeypatch, request, dtype):
    request.addfinalizer(partial(tg.set_default_dtype, tg.float32))
    tg.set_default_dtype(dtype)
    tg.manual_seed(3), tiny()
    after_drawing = tg.rand(3)
    with monkeypatch.context() as patch:
        patch.delattr(tg.Generator, "uniform")  # so that a draw would fail
        tg.manual_seed(3), tiny(weights="DEFAULT")
    assert tg.rand(3).equal(after_drawing) and tiny().weight.std() > 0


def test_the_hub_has_torchvisions_models_and_no_others():
    model = tg.hub.load("pytorch/vision:v0.10.0", "efficientnet_b0", num_classes=3, verbose=False)
    assert model.classifier[1].out_features == 3
    with pytest.raises(NotImplementedError, match="not 'ultralytics/yolov5'"):
        tg.hub.load("ultralytics/yolov5", "yolov5s")


def test_download_url_saves_a_file_under_its_own_name(tmp_path):
    (tmp_path / "a.csv").write_text("1,2")
    datasets.utils.download_url((tmp_path / "a.csv").as_uri(), tmp_path / "data")
    assert (tmp_path / "data/a.csv").read_text() == "1,2"


def test_older_ways_to_ask_for_weights_get_the_first_ones(tiny):
    with pytest.warns(UserWarning, match="weights=Tiny_Weights.IMAGENET1K_V1"):
        made = [tiny(pretrained=True), tiny(True), tiny(weights=True)]
    assert [model.weight.mean() for model in made] == [1, 1, 1]
    with pytest.warns(UserWarning, match="weights=None"):
        assert tiny(pretrained=False, num_classes=3).weight.shape == (3, 1)


def test_mistakes_are_named_before_any_download():
    with pytest.raises(ValueError, match=r"num_classes=1000, not 3.*last layer"):
        models.resnet18(weights="DEFAULT", num_classes=3)
    with pytest.raises(ValueError, match="image_size=384"):
        models.vit_b_16(weights="IMAGENET1K_SWAG_E2E_V1", image_size=224)
    with pytest.raises(TypeError, match=r"such as ResNet18_Weights\.DEFAULT, not ResNet50"):
        models.resnet18(weights=models.ResNet50_Weights.DEFAULT)
    with pytest.raises(KeyError, match="IMAGENET1K_V1, DEFAULT, but no IMAGENET1K_V2"):
        models.resnet18(weights="IMAGENET1K_V2")
    with pytest.raises(ValueError, match="Unknown model resnet19"):
        models.get_model("resnet19")
    with pytest.raises(AssertionError, match=r"\[N, 3, 8, 8\], but got \[3, 8, 8\]"):
        models.VisionTransformer(8, 4, 1, 1, 2, 2)(tg.ones(3, 8, 8))


def test_a_vit_takes_the_older_keys_as_torchvisions_does(torch, real):
    ours, theirs = (kind.VisionTransformer(8, 4, 1, 1, 2, 2) for kind in (models, real))
    older = {
        key.replace("mlp.0", "mlp.linear_1").replace("mlp.3", "mlp.linear_2"): value + 1
        for key, value in theirs.state_dict().items()
    }
    theirs.load_state_dict(older)
    ours.load_state_dict({key: tg.tensor(value.numpy()) for key, value in older.items()})
    for mine, other in zip(ours.parameters(), theirs.parameters(), strict=True):
        assert mine.tolist() == other.tolist()


def test_a_course_script_uses_the_models_under_the_alias(torch, real, tmp_path):
    whole = real.ResNet(real.resnet.BasicBlock, [1] * 4, 2).eval()
    torch.save(whole, tmp_path / "whole.pth")
    with pytest.raises(RuntimeError, match="alias_torch"):
        tg.load(tmp_path / "whole.pth", weights_only=False)
    script = """
        import torch, torchvision
        from torchvision.models.alexnet import AlexNet_Weights
        from torchvision.models.resnet import BasicBlock, ResNet50_Weights
        from torch.hub import load_state_dict_from_url

        model = torch.load("whole.pth", weights_only=False)
        print(callable(torchvision.models.alexnet), isinstance(model.layer1[0], BasicBlock))
        print(model(torch.ones(1, 3, 32, 32))[0, 0].item())
        """
    kinds, logit = under_alias(tmp_path, script)
    assert kinds == "True True"
    assert float(logit) == pytest.approx(whole(torch.ones(1, 3, 32, 32))[0, 0].item(), abs=1e-5)


def test_the_example_learns_the_shapes_and_points_at_them(real_weights, cache, tmp_path):
    shutil.copy(real_weights, cache)
    example = Path(__file__).parents[2] / "examples" / "fine_tune_resnet.py"
    script = f"""
        import runpy, sys
        sys.argv[1:] = ["--count", "6"]
        made = runpy.run_path({str(example)!r})
        shape = (made["picture"].amin(2) > 0.5).nonzero().float().mean(0)
        row, column = divmod(made["regions"].argmax().item(), 224)
        print(made["right"], max(abs(shape[0] - row), abs(shape[1] - column)).item())
        """
    right, pixels_off = under_alias(tmp_path, script)[-1].split()
    assert int(right) >= 4 and float(pixels_off) < 32  # of 5 images; Grad-CAM's cells are 32 wide
    assert all(Image.open(tmp_path / name).width > 500 for name in ("resnet.png", "pixels.png"))
