"""torchvision's models, by their shapes. tests/compat/test_models.py compares their numbers."""

from tests.parity.table import Raises
from tinygrad_edu.compat.vision import models

_SET_UP = """
import importlib, pathlib, tempfile
from unittest import mock
root = "torchvision" if torch.__name__ == "torch" else "tinygrad_edu.compat.vision"
vision, M = importlib.import_module(root), importlib.import_module(f"{root}.models")

def layers(make, *args):
    '''No weight is drawn, so the large ones take neither time nor memory.'''
    blank = dict.fromkeys(["uniform_", "normal_"], lambda tensor, *args, **kwargs: tensor)
    is_theirs = root == "torchvision"
    with torch.device("meta") if is_theirs else mock.patch.multiple(torch.Tensor, **blank):
        model = make(*args)
    return repr(model), [(key, list(value.shape)) for key, value in model.state_dict().items()]

def facts(weights):
    return repr(weights), weights.url, str(weights.meta["categories"]), repr(weights.transforms())
"""
_TABLE = {
    **{name: f"layers(M.{name})" for name in models.list_models()},
    **{
        name: f"[(key, facts(weights)) for key, weights in M.{name}.__members__.items()]"
        for name in models.__all__
        if name.endswith("_Weights")
    },
    "AlexNet": "layers(M.AlexNet, 3, 0.1)",
    "EfficientNet": "M.EfficientNet.__name__ in layers(M.efficientnet_b0)[0]",
    "ResNet": "layers(M.ResNet, M.resnet.Bottleneck, [1, 2, 1, 1], 3)",
    "VGG": "layers(M.VGG, nn.ReLU(), 3, False)",
    "VisionTransformer": "run(M.VisionTransformer(8, 4, 1, 2, 4, 6, num_classes=3), x(2, 3, 8, 8))",
    "Weights": "M.Weights('a.pth', print, {'size': 1}).meta",
    "WeightsEnum": "isinstance(M.VGG16_Weights.verify('DEFAULT'), M.WeightsEnum)",
    "get_model": "layers(M.get_model, 'ResNet18')",
    "get_model_builder": "M.get_model_builder('vgg11') is M.vgg11",
    "get_model_weights": "M.get_model_weights('vit_b_16') is M.ViT_B_16_Weights",
    "get_weight": "facts(M.get_weight('ResNet50_Weights.DEFAULT'))",
    "list_models": "M.list_models(M, 'resnet*'), M.list_models(M, ['vgg*', 'alex*'], '*_bn')",
}

TABLE = {f"torchvision.models.{name}": [_SET_UP + source] for name, source in _TABLE.items()}
TABLE["torchvision.models.get_model"] += [Raises(ValueError, _SET_UP + "M.get_model('resnet19')")]
TABLE["torchvision.__version__"] = [
    _SET_UP + "[each.__version__.split('+')[0] for each in (vision, vision.version)]"
]
TABLE["torchvision.datasets.utils.download_url"] = [
    _SET_UP
    + """
with tempfile.TemporaryDirectory() as folder:
    (source := pathlib.Path(folder, "a.csv")).write_text("1,2")
    (kept := pathlib.Path(folder, "data", "a.csv")).parent.mkdir()
    kept.write_text("3,4")
    vision.datasets.utils.download_url(source.as_uri(), kept.parent)
    text = kept.read_text()
text
"""
]
