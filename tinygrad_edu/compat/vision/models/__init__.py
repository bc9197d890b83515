"""Image classifiers with torchvision's names, keys and published weights."""

# ruff: noqa: F401  (`__all__` takes most of its names from MODELS)

import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from tinygrad_edu.compat.vision.models.alexnet import AlexNet, AlexNet_Weights, alexnet
from tinygrad_edu.compat.vision.models.efficientnet import (
    EfficientNet,
    EfficientNet_B0_Weights,
    EfficientNet_B1_Weights,
    EfficientNet_B2_Weights,
    efficientnet_b0,
    efficientnet_b1,
    efficientnet_b2,
)
from tinygrad_edu.compat.vision.models.resnet import (
    ResNet,
    ResNet18_Weights,
    ResNet34_Weights,
    ResNet50_Weights,
    ResNet101_Weights,
    ResNet152_Weights,
    resnet18,
    resnet34,
    resnet50,
    resnet101,
    resnet152,
)
from tinygrad_edu.compat.vision.models.vgg import (
    VGG,
    VGG11_BN_Weights,
    VGG11_Weights,
    VGG13_BN_Weights,
    VGG13_Weights,
    VGG16_BN_Weights,
    VGG16_Weights,
    VGG19_BN_Weights,
    VGG19_Weights,
    vgg11,
    vgg11_bn,
    vgg13,
    vgg13_bn,
    vgg16,
    vgg16_bn,
    vgg19,
    vgg19_bn,
)
from tinygrad_edu.compat.vision.models.vision_transformer import (
    VisionTransformer,
    ViT_B_16_Weights,
    vit_b_16,
)
from tinygrad_edu.compat.vision.models.weights import MODELS, Weights, WeightsEnum
from tinygrad_edu.core.messages.missing import explain_missing_names

__all__ = [
    *("AlexNet", "EfficientNet", "ResNet", "VGG", "VisionTransformer", "Weights", "WeightsEnum"),
    *("get_model", "get_model_builder", "get_model_weights", "get_weight", "list_models"),
    *MODELS,
    *(weights.__name__ for _, weights in MODELS.values()),
]

# `alexnet` is a function and a file. A later import of the file under the alias would put it in
# the function's place.
if sys.modules.get("torch") is sys.modules["tinygrad_edu"]:
    sys.modules["torchvision.models.alexnet"] = sys.modules[AlexNet.__module__]


def list_models(module: Any = None) -> list[str]:
    """The names that `get_model` takes. All of them are in this one `module`."""
    return sorted(MODELS)


def get_model_builder(name: str) -> Callable[..., Any]:
    """The function of that name, such as `resnet18`."""
    if name.lower() not in MODELS:
        raise ValueError(f"Unknown model {name}. The models here are {', '.join(list_models())}.")
    return MODELS[name.lower()][0]


def get_model(name: str, **config: Any) -> Any:
    """``get_model("resnet18", weights="DEFAULT")`` is ``resnet18(weights="DEFAULT")``."""
    return get_model_builder(name)(**config)


def get_model_weights(name: str | Callable[..., Any]) -> type[WeightsEnum]:
    """The published weights of a model, given by its name or its function."""
    return MODELS[(get_model_builder(name) if isinstance(name, str) else name).__name__][1]


def get_weight(name: str) -> WeightsEnum:
    """The weights with a full name such as "ResNet18_Weights.DEFAULT"."""
    model, _, member = name.partition("_Weights.")
    return get_model_weights(model)[member]


explain_missing_names(__name__)
