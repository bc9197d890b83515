"""Image classifiers with torchvision's names, keys and published weights."""

import sys
from collections.abc import Callable
from fnmatch import fnmatch
from typing import Any

from tinygrad_edu.compat import own_names
from tinygrad_edu.compat.vision.models.alexnet import AlexNet
from tinygrad_edu.compat.vision.models.efficientnet import EfficientNet
from tinygrad_edu.compat.vision.models.resnet import ResNet
from tinygrad_edu.compat.vision.models.vgg import VGG
from tinygrad_edu.compat.vision.models.vision_transformer import VisionTransformer
from tinygrad_edu.compat.vision.models.weights import MODELS, Weights, WeightsEnum
from tinygrad_edu.core.messages.missing import explain_missing_names

globals().update({each.__name__: each for pair in MODELS.values() for each in pair})

# `alexnet` is a function and a file. A later import of the file under the alias would put it in
# the function's place.
if sys.modules.get("torch") is sys.modules["tinygrad_edu"]:
    sys.modules["torchvision.models.alexnet"] = sys.modules[AlexNet.__module__]


def list_models(module: Any = None, include: Any = None, exclude: Any = None) -> list[str]:
    """The names that `get_model` takes, chosen by a pattern such as "resnet*" or a list of them."""

    def fits(name: str, patterns: Any) -> bool:
        return any(fnmatch(name, x) for x in ([patterns] if type(patterns) is str else patterns))

    return sorted(x for x in MODELS if fits(x, include or "*") and not fits(x, exclude or ()))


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


__all__ = own_names(__name__)
explain_missing_names(__name__)
