"""VGG (Simonyan and Zisserman, 2014): a deep stack of nothing but 3 × 3 convolutions."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from tinygrad_edu import nn
from tinygrad_edu._tensor import Tensor
from tinygrad_edu.compat.vision.models.weights import Weights, define, published


class VGG(nn.Module):
    """The convolutions in `features`, and then three linear layers."""

    def __init__(
        self,
        features: nn.Module,
        num_classes: int = 1000,
        init_weights: bool = True,
        dropout: float = 0.5,
    ) -> None:
        super().__init__()
        self.features, self.avgpool = features, nn.AdaptiveAvgPool2d((7, 7))
        self.classifier = nn.Sequential(
            *(nn.Linear(512 * 7 * 7, 4096), nn.ReLU(inplace=True), nn.Dropout(dropout)),
            *(nn.Linear(4096, 4096), nn.ReLU(inplace=True), nn.Dropout(dropout)),
            nn.Linear(4096, num_classes),
        )
        for layer in self.modules() if init_weights else ():
            if isinstance(layer, nn.Conv2d):
                nn.init.kaiming_normal_(layer.weight, mode="fan_out")
            elif isinstance(layer, nn.Linear):
                nn.init.normal_(layer.weight, std=0.01)
            if isinstance(layer, nn.Conv2d | nn.Linear) and layer.bias is not None:
                nn.init.zeros_(layer.bias)

    def forward(self, x: Tensor) -> Tensor:
        logits: Tensor = self.classifier(self.avgpool(self.features(x)).flatten(1))
        return logits


def _vgg(depths: Sequence[int], batch_norm: bool, **settings: Any) -> VGG:
    features, inputs = nn.Sequential(), 3
    for depth, channels in zip(depths, (64, 128, 256, 512, 512), strict=True):
        for _ in range(depth):
            features.append(nn.Conv2d(inputs, channels, 3, padding=1))
            features.extend([nn.BatchNorm2d(channels)] if batch_norm else [])
            features.append(nn.ReLU(inplace=True))
            inputs = channels
        features.append(nn.MaxPool2d(2, 2))
    return VGG(features, **settings)


def _define(title: str, checksum: str, **others: Weights) -> tuple[Any, Any]:
    number, _, suffix = title.removeprefix("VGG").partition("_")
    return define(
        title,
        partial(_vgg, _DEPTHS[number], suffix == "BN"),
        lambda weights: {"init_weights": False},
        V1=published(f"{title.lower()}-{checksum}"),
        **others,
    )


# How many convolutions stand before each of the five poolings
_DEPTHS = {"11": (1, 1, 2, 2, 2), "13": (2,) * 5, "16": (2, 2, 3, 3, 3), "19": (2, 2, 4, 4, 4)}
_FEATURES_ONLY = published(
    "vgg16_features-amdegroot-88682ab5", mean=(0.48235, 0.45882, 0.40784), std=(1 / 255,) * 3
)
_FEATURES_ONLY.meta["categories"] = None

vgg11, VGG11_Weights = _define("VGG11", "8a719046")
vgg13, VGG13_Weights = _define("VGG13", "19584684")
vgg16, VGG16_Weights = _define("VGG16", "397923af", FEATURES=_FEATURES_ONLY)
vgg19, VGG19_Weights = _define("VGG19", "dcbb9e9d")
vgg11_bn, VGG11_BN_Weights = _define("VGG11_BN", "6002323d")
vgg13_bn, VGG13_BN_Weights = _define("VGG13_BN", "abd245e5")
vgg16_bn, VGG16_BN_Weights = _define("VGG16_BN", "6c64b313")
vgg19_bn, VGG19_BN_Weights = _define("VGG19_BN", "c79401a0")
