"""ResNet (He et al., 2015): each block adds a correction to its input, ``relu(x + f(x))``."""

from collections.abc import Callable, Sequence
from functools import partial

from tinygrad_edu import nn
from tinygrad_edu._tensor import Tensor
from tinygrad_edu.compat.vision.models.weights import define, published

type Norm = Callable[[int], nn.Module] | None


def conv3x3(
    in_planes: int, out_planes: int, stride: int = 1, groups: int = 1, dilation: int = 1
) -> nn.Conv2d:
    return nn.Conv2d(in_planes, out_planes, 3, stride, dilation, dilation, groups, bias=False)


def conv1x1(in_planes: int, out_planes: int, stride: int = 1) -> nn.Conv2d:
    return nn.Conv2d(in_planes, out_planes, 1, stride, bias=False)


class BasicBlock(nn.Module):
    """Two 3 × 3 convolutions. `downsample` gives the input the shape of their result."""

    expansion = 1

    def __init__(
        self,
        inplanes: int,
        planes: int,
        stride: int = 1,
        downsample: nn.Module | None = None,
        groups: int = 1,
        base_width: int = 64,
        dilation: int = 1,
        norm_layer: Norm = None,
    ) -> None:
        super().__init__()
        if (groups, base_width, dilation) != (1, 64, 1):
            error = NotImplementedError if dilation > 1 else ValueError  # as in torchvision
            raise error("Only a Bottleneck can have groups, another width or dilation.")
        norm = norm_layer or nn.BatchNorm2d
        self.conv1, self.bn1 = conv3x3(inplanes, planes, stride), norm(planes)
        self.relu = nn.ReLU(inplace=True)
        self.conv2, self.bn2 = conv3x3(planes, planes), norm(planes)
        self.downsample, self.stride = downsample, stride

    def forward(self, x: Tensor) -> Tensor:
        correction = self.bn2(self.conv2(self.relu(self.bn1(self.conv1(x)))))
        return self.relu(correction + (x if self.downsample is None else self.downsample(x)))


class Bottleneck(nn.Module):
    """A 3 × 3 convolution on few channels, between two 1 × 1 ones that narrow and widen."""

    expansion = 4

    def __init__(
        self,
        inplanes: int,
        planes: int,
        stride: int = 1,
        downsample: nn.Module | None = None,
        groups: int = 1,
        base_width: int = 64,
        dilation: int = 1,
        norm_layer: Norm = None,
    ) -> None:
        super().__init__()
        norm = norm_layer or nn.BatchNorm2d
        narrow, wide = planes * base_width // 64 * groups, planes * self.expansion
        self.conv1, self.bn1 = conv1x1(inplanes, narrow), norm(narrow)
        self.conv2, self.bn2 = conv3x3(narrow, narrow, stride, groups, dilation), norm(narrow)
        self.conv3, self.bn3 = conv1x1(narrow, wide), norm(wide)
        self.relu = nn.ReLU(inplace=True)
        self.downsample, self.stride = downsample, stride

    def forward(self, x: Tensor) -> Tensor:
        narrow = self.relu(self.bn1(self.conv1(x)))
        correction = self.bn3(self.conv3(self.relu(self.bn2(self.conv2(narrow)))))
        return self.relu(correction + (x if self.downsample is None else self.downsample(x)))


class ResNet(nn.Module):
    """Four stages, of `layers` blocks each. A stage halves the image and doubles the channels."""

    def __init__(
        self,
        block: type[BasicBlock | Bottleneck],
        layers: Sequence[int],
        num_classes: int = 1000,
        zero_init_residual: bool = False,
        groups: int = 1,
        width_per_group: int = 64,
        replace_stride_with_dilation: Sequence[bool] | None = None,
        norm_layer: Norm = None,
    ) -> None:
        super().__init__()
        self._norm_layer = norm_layer or nn.BatchNorm2d
        self.inplanes, self.dilation, self.groups, self.base_width = 64, 1, groups, width_per_group
        second, third, fourth = replace_stride_with_dilation or (False, False, False)
        self.conv1, self.bn1 = nn.Conv2d(3, 64, 7, 2, 3, bias=False), self._norm_layer(64)
        self.relu, self.maxpool = nn.ReLU(inplace=True), nn.MaxPool2d(3, 2, 1)
        self.layer1 = self._make_layer(block, 64, layers[0])
        self.layer2 = self._make_layer(block, 128, layers[1], 2, second)
        self.layer3 = self._make_layer(block, 256, layers[2], 2, third)
        self.layer4 = self._make_layer(block, 512, layers[3], 2, fourth)
        self.avgpool = nn.AdaptiveAvgPool2d((1, 1))
        self.fc = nn.Linear(self.inplanes, num_classes)
        for module in self.modules():
            if isinstance(module, nn.Conv2d):
                nn.init.kaiming_normal_(module.weight, mode="fan_out")
            elif zero_init_residual and isinstance(module, block):
                last_norm = getattr(module, "bn3", module.bn2)
                nn.init.zeros_(last_norm.weight)  # so that the block starts as the identity

    def _make_layer(
        self,
        block: type[BasicBlock | Bottleneck],
        planes: int,
        blocks: int,
        stride: int = 1,
        dilate: bool = False,
    ) -> nn.Sequential:
        inputs, outputs, dilation = self.inplanes, planes * block.expansion, self.dilation
        if dilate:  # the image keeps its size, and the kernels spread out instead
            self.dilation, stride = dilation * stride, 1
        shortcut = None
        if (stride, inputs) != (1, outputs):
            shortcut = nn.Sequential(conv1x1(inputs, outputs, stride), self._norm_layer(outputs))
        self.inplanes = outputs
        make = partial(
            block, groups=self.groups, base_width=self.base_width, norm_layer=self._norm_layer
        )
        first = make(inputs, planes, stride, shortcut, dilation=dilation)
        rest = [make(outputs, planes, dilation=self.dilation) for _ in range(blocks - 1)]
        return nn.Sequential(first, *rest)

    def forward(self, x: Tensor) -> Tensor:
        x = self.maxpool(self.relu(self.bn1(self.conv1(x))))
        x = self.layer4(self.layer3(self.layer2(self.layer1(x))))
        return self.fc(self.avgpool(x).flatten(1))


resnet18, ResNet18_Weights = define(
    "ResNet18", partial(ResNet, BasicBlock, [2, 2, 2, 2]), V1=published("resnet18-f37072fd")
)
resnet34, ResNet34_Weights = define(
    "ResNet34", partial(ResNet, BasicBlock, [3, 4, 6, 3]), V1=published("resnet34-b627a593")
)
resnet50, ResNet50_Weights = define(
    "ResNet50",
    partial(ResNet, Bottleneck, [3, 4, 6, 3]),
    V1=published("resnet50-0676ba61"),
    V2=published("resnet50-11ad3fa6", resize=232),
)
resnet101, ResNet101_Weights = define(
    "ResNet101",
    partial(ResNet, Bottleneck, [3, 4, 23, 3]),
    V1=published("resnet101-63fe2227"),
    V2=published("resnet101-cd907fc2", resize=232),
)
resnet152, ResNet152_Weights = define(
    "ResNet152",
    partial(ResNet, Bottleneck, [3, 8, 36, 3]),
    V1=published("resnet152-394f9c45"),
    V2=published("resnet152-f82ba261", resize=232),
)
