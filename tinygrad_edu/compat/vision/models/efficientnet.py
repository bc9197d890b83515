"""EfficientNet (Tan and Le, 2019): one small design, made wider and deeper together."""

import math
from functools import partial

from tinygrad_edu import nn
from tinygrad_edu._tensor import Tensor
from tinygrad_edu.compat.vision.models.weights import define, published
from tinygrad_edu.compat.vision.transforms import InterpolationMode

# For each stage of B0: how much a block widens, its kernel, the stride, the channels, the blocks
_STAGES = [
    *((1, 3, 1, 16, 1), (6, 3, 2, 24, 2), (6, 5, 2, 40, 2), (6, 3, 2, 80, 3)),
    *((6, 5, 1, 112, 3), (6, 5, 2, 192, 4), (6, 3, 1, 320, 1)),
]


class Conv2dNormActivation(nn.Sequential):
    """A convolution, batch norm and, in most places, SiLU."""


def _conv(
    inputs: int, outputs: int, kernel: int, stride: int = 1, groups: int = 1, silu: bool = True
) -> nn.Sequential:
    conv = nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, groups=groups, bias=False)
    activation = [nn.SiLU(inplace=True)] if silu else []
    return Conv2dNormActivation(conv, nn.BatchNorm2d(outputs), *activation)


class SqueezeExcitation(nn.Module):
    """Scales each channel by a gate, which a small network computes from the channels' means."""

    def __init__(self, input_channels: int, squeeze_channels: int) -> None:
        super().__init__()
        self.avgpool = nn.AdaptiveAvgPool2d(1)
        self.fc1 = nn.Conv2d(input_channels, squeeze_channels, 1)
        self.fc2 = nn.Conv2d(squeeze_channels, input_channels, 1)
        self.activation, self.scale_activation = nn.SiLU(inplace=True), nn.Sigmoid()

    def forward(self, input: Tensor) -> Tensor:
        gate = self.scale_activation(self.fc2(self.activation(self.fc1(self.avgpool(input)))))
        return gate * input


class StochasticDepth(nn.Module):
    """Dropout of a whole example at a time, so that some examples skip a residual block."""

    def __init__(self, p: float) -> None:
        super().__init__()
        self.p = p

    def forward(self, input: Tensor) -> Tensor:
        if not self.training or self.p == 0:
            return input
        kept = input.new_empty(len(input), 1, 1, 1).bernoulli_(1 - self.p)
        return input * (kept / (1 - self.p))

    def extra_repr(self) -> str:
        return f"p={self.p}, mode=row"


class MBConv(nn.Module):
    """Widen, convolve each channel by itself, gate the channels, and narrow again."""

    def __init__(
        self, inputs: int, outputs: int, widening: int, kernel: int, stride: int, skip_rate: float
    ) -> None:
        super().__init__()
        wide = inputs * widening
        self.block = nn.Sequential(
            *([_conv(inputs, wide, 1)] if widening > 1 else []),
            _conv(wide, wide, kernel, stride, groups=wide),
            SqueezeExcitation(wide, inputs // 4),
            _conv(wide, outputs, 1, silu=False),
        )
        self.stochastic_depth = StochasticDepth(skip_rate)
        self.use_res_connect, self.out_channels = (stride, inputs) == (1, outputs), outputs

    def forward(self, input: Tensor) -> Tensor:
        result = self.block(input)
        return self.stochastic_depth(result) + input if self.use_res_connect else result


class EfficientNet(nn.Module):
    """Seven stages of `MBConv` blocks, with `width` times B0's channels and `depth` its blocks."""

    def __init__(
        self,
        width: float,
        depth: float,
        dropout: float = 0.2,
        stochastic_depth_prob: float = 0.2,
        num_classes: int = 1000,
    ) -> None:
        super().__init__()
        inputs, made = _scaled(32, width), 0
        total = sum(math.ceil(blocks * depth) for *_, blocks in _STAGES)
        self.features = nn.Sequential(_conv(3, inputs, 3, stride=2))
        for widening, kernel, stride, channels, blocks in _STAGES:
            self.features.append(stage := nn.Sequential())
            for _ in range(math.ceil(blocks * depth)):
                outputs, skip_rate = _scaled(channels, width), stochastic_depth_prob * made / total
                stage.append(MBConv(inputs, outputs, widening, kernel, stride, skip_rate))
                inputs, stride, made = outputs, 1, made + 1
        self.features.append(_conv(inputs, 4 * inputs, 1))
        self.avgpool = nn.AdaptiveAvgPool2d(1)
        head = nn.Linear(4 * inputs, num_classes)
        self.classifier = nn.Sequential(nn.Dropout(dropout, inplace=True), head)
        for layer in self.modules():
            if isinstance(layer, nn.Conv2d):
                nn.init.kaiming_normal_(layer.weight, mode="fan_out")
            if isinstance(layer, nn.Conv2d | nn.Linear) and layer.bias is not None:
                nn.init.zeros_(layer.bias)
        nn.init.uniform_(head.weight, -(num_classes**-0.5), num_classes**-0.5)

    def forward(self, x: Tensor) -> Tensor:
        logits: Tensor = self.classifier(self.avgpool(self.features(x)).flatten(1))
        return logits


def _scaled(channels: int, width: float) -> int:
    """The nearest multiple of 8 that is at most a tenth too small."""
    return 8 * max(round(channels * width / 8), math.ceil(0.9 * channels * width / 8))


_bicubic = partial(published, interpolation=InterpolationMode.BICUBIC)

efficientnet_b0, EfficientNet_B0_Weights = define(
    "EfficientNet_B0",
    partial(EfficientNet, 1.0, 1.0),
    V1=_bicubic("efficientnet_b0_rwightman-7f5810bc"),
)
efficientnet_b1, EfficientNet_B1_Weights = define(
    "EfficientNet_B1",
    partial(EfficientNet, 1.0, 1.1),
    V1=_bicubic("efficientnet_b1_rwightman-bac287d4", crop=240),
    V2=published("efficientnet_b1-c27df63c", crop=240, resize=255),
)
efficientnet_b2, EfficientNet_B2_Weights = define(
    "EfficientNet_B2",
    partial(EfficientNet, 1.1, 1.2, dropout=0.3),
    V1=_bicubic("efficientnet_b2_rwightman-c35c1473", crop=288, resize=288),
)
